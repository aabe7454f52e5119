#include "backend/vendor.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "core/environment.hpp"
#include "core/log.hpp"

namespace numcore {
namespace {

thread_local UseVendors current_policy = UseVendors::when_faster;

bool is_switched_off() {
  static const bool off = environment_choice("NUMCORE_VENDOR", {"auto", "off"}) == 1;
  return off;
}

std::vector<std::string> candidates_of(const VendorRow& row) {
  if (const auto chosen = environment(row.variable)) return {*chosen};
  std::vector<std::string> candidates;
  for (const std::string& file : row.files) {
    candidates.push_back(file);
    for (const std::string& folder : row.folders) {
      std::error_code ignored;
      const std::filesystem::path path = std::filesystem::path(folder) / file;
      if (std::filesystem::exists(path, ignored)) candidates.push_back(path);
    }
  }
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange
  std::stable_partition(candidates.begin(), candidates.end(), SharedLibrary::is_loaded);
  return candidates;
}

/// Binds the row's symbols to this library, and returns its version.
std::string adopt(const VendorRow& row, const SharedLibrary& library, Origin origin) {
  for (const VendorSymbol& symbol : row.required) symbol.bind(library, true);
  for (const VendorSymbol& symbol : row.optional) symbol.bind(library, false);
  try {
    return row.accept(origin);
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", library.path(), error.what());
  }
}

}  // namespace

UseVendors vendor_policy() { return is_switched_off() ? UseVendors::never : current_policy; }

VendorScope::VendorScope(UseVendors policy) : outer_(std::exchange(current_policy, policy)) {}
VendorScope::~VendorScope() { current_policy = outer_; }

VendorState::VendorState(const VendorRow& row) : found_{row.name, row.backend} {
  if (is_switched_off()) {
    found_.problem = "NUMCORE_VENDOR is off";
    return;
  }
  std::optional<std::string> refusal;
  for (const std::string& candidate : candidates_of(row)) {
    try {
      const Origin origin = SharedLibrary::is_loaded(candidate) ? Origin::shared : Origin::opened_here;
      const SharedLibrary library({candidate});
      found_.version = adopt(row, library, origin);
      found_.path = library.path();
      log(LogLevel::info, "{}: using {}, {}", row.name, found_.version, found_.path);
      return;
    } catch (const Error& error) {
      // A bare name that does not load is simply not installed. Anything else is there, and broken.
      const bool exists =
          candidate.find('/') != std::string::npos || SharedLibrary::is_loaded(candidate) || environment(row.variable);
      if (exists && !refusal) refusal = error.what();
    }
  }
  std::string files;
  for (const std::string& file : row.files) files += (files.empty() ? "" : " or ") + file;
  found_.problem = refusal.value_or(format("no {} was found; install one, or set {} to its path", files, row.variable));
  log(refusal ? LogLevel::warn : LogLevel::info, "{}: using {}: {}", row.name, row.substitute, found_.problem);
}

VendorLibrary VendorState::describe() const {
  VendorLibrary library = found_;
  if (has_failed_) library.problem = "it failed at its work, as the log says";
  return library;
}

void VendorState::give_up(std::string_view reason) {
  if (!has_failed_.exchange(true)) {
    log(LogLevel::warn, "{}: using numcore's own kernels from now on: {}: {}", found_.name, found_.path, reason);
  }
}

}  // namespace numcore

#include "backend/gpu/kernel_library.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>

#include "backend/gpu/embedded.hpp"
#include "backend/gpu/kernels.hpp"
#include "backend/instruments.hpp"
#include "core/environment.hpp"
#include "core/log.hpp"

namespace numcore::gpu {
namespace {

constexpr std::int64_t large_work = std::int64_t{1} << 20;
constexpr int many_uses = 100;

/// A line is appended in one write, so that threads and processes can share the file.
void record(const std::string& key) {
  const auto path = environment("NUMCORE_RECORD_KERNELS");
  if (path && !(std::ofstream(*path, std::ios::app) << key + '\n' << std::flush)) {
    log(LogLevel::warn, "NUMCORE_RECORD_KERNELS: cannot append to {}", *path);
  }
}

}  // namespace

KernelRoute kernel_route() {
  const auto chosen = environment_choice("NUMCORE_KERNELS", {"auto", "embedded", "runtime"});
  // What was built ahead of time does not have the edits in that folder.
  return chosen                              ? static_cast<KernelRoute>(*chosen)
         : environment("NUMCORE_KERNEL_DIR") ? KernelRoute::runtime
                                             : KernelRoute::automatic;
}

Choice KernelLibrary::choose(const Variant& variant, std::int64_t work) {
  using diagnostics::Specialize;
  std::unique_lock lock(mutex_);
  const auto [position, is_new] = cases_.try_emplace(variant);
  Case& entry = position->second;
  if (is_new) entry.listed = is_listed(variant.request(Level::exact).key);
  entry.uses = std::min(entry.uses + 1, many_uses);
  const bool pays = work >= large_work || entry.uses == many_uses;
  lock.unlock();

  const Specialize policy = specialize_policy();
  const bool exact =
      policy != Specialize::never && variant.has_hints() &&
      (entry.exact != nullptr || entry.listed || ((pays || policy == Specialize::always) && may_compile()));
  std::atomic<const Loaded*>& slot = exact ? entry.exact : entry.inexact;
  const Loaded* loaded = slot;
  if (loaded == nullptr) slot = loaded = &load(variant.request(exact ? Level::exact : inexact_level(variant)));
  return {variant.kernel(), *loaded->program, loaded->key, exact};
}

bool KernelLibrary::may_compile() const { return route_ != KernelRoute::embedded && driver_.can_compile(); }

bool KernelLibrary::is_listed(std::string_view key) const {
  const auto listed = listed_variants();
  return std::ranges::find(listed, key) != listed.end();
}

// Vulkan has nothing prebuilt. It honours `embedded` all the same, which lets the variants that CUDA embeds be tested
// without a GPU.
bool KernelLibrary::runs_general(std::string_view key) const {
  return route_ == KernelRoute::embedded || driver_.has_prebuilt(key);
}

Level KernelLibrary::inexact_level(const Variant& variant) const {
  return runs_general(variant.request(Level::general).key) ? Level::general : Level::selected;
}

std::vector<std::string> KernelLibrary::listed_keys() const {
  std::vector<std::string> keys;
  for (const std::string_view key : listed_variants()) {
    // A general map has every scalar function in it, and selected ones stand in for it unless it is prebuilt.
    const bool has_stand_ins = key.starts_with(kernels::map.file) && key.find("ARITY") == std::string_view::npos;
    const auto request = request_named(key);
    if (request && suits(*request, driver_.capabilities()) && (!has_stand_ins || runs_general(key))) {
      keys.emplace_back(key);
    }
  }
  return keys;
}

std::vector<std::string> KernelLibrary::loaded_keys() {
  const std::scoped_lock lock(mutex_);
  return {ready_.begin(), ready_.end()};
}

const KernelLibrary::Loaded& KernelLibrary::load(const ProgramRequest& request) {
  if (route_ == KernelRoute::embedded && !is_listed(request.key)) {
    fail(ErrorKind::compile, "the kernel '{}' is not among the embedded ones; unset NUMCORE_KERNELS", request.key);
  }
  std::unique_lock table_lock(mutex_);
  Loaded& loaded = loaded_[request.key];
  table_lock.unlock();

  const std::scoped_lock lock(loaded.mutex);
  if (loaded.program == nullptr) {
    const auto start = std::chrono::steady_clock::now();
    loaded.key = request.key;
    loaded.program = driver_.load(request);
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    log(LogLevel::debug, "loaded {} in {:.1f} ms", request.key, taken.count());
    record(request.key);
    table_lock.lock();
    ready_.insert(request.key);
  }
  return loaded;
}

}  // namespace numcore::gpu

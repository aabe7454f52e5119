#include "core/format.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <array>

namespace numcore {

std::string format_list(std::string_view pattern, std::initializer_list<FormatArgument> arguments) {
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  for (const FormatArgument& argument : arguments) {
    std::visit([&](const auto& value) { store.push_back(value); }, argument.value());
  }
  return fmt::vformat(pattern, store);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return format("{:.1f} {}", amount, units[unit]);
}

std::string_view to_string(ErrorKind kind) noexcept {
  constexpr std::array names{"shape",   "dtype", "value",  "index",       "device", "memory",
                             "compile", "io",    "linalg", "unsupported", "syntax"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace numcore

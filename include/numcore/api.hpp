// What every public header shares.
#pragma once

#include <string_view>

/// Marks a declaration that the shared library exports.
#define NUMCORE_API __attribute__((visibility("default")))

namespace numcore {

/// The first member of every options struct. No value converts to it, so options must be given by name:
/// `sum(x, {.axis = 0})` compiles and `sum(x, {0, 1})` does not.
struct ByName {};

/// The version of the library in use, as "major.minor.patch".
[[nodiscard]] NUMCORE_API std::string_view version() noexcept;

}  // namespace numcore

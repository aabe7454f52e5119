// What goes between the parentheses of `x(...)`: NumPy's basic indexing.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "numcore/dims.hpp"

namespace numcore {

/// Python's `start:stop:step`. An absent bound is the end of the axis; a bound past the end is clipped.
struct Slice {
  std::optional<Int> start;
  std::optional<Int> stop;
  std::int64_t step = 1;
};

/// `slice()` is `:`, `slice(2, {})` is `2:`, and `slice({}, {}, -1)` is `::-1`.
[[nodiscard]] constexpr Slice slice() noexcept { return {}; }
[[nodiscard]] constexpr Slice slice(std::optional<Int> start, std::optional<Int> stop, Int step = 1) noexcept {
  return {start, stop, step};
}

struct NewAxis {};
struct Ellipsis {};
/// Python's `None`: adds an axis of extent 1.
inline constexpr NewAxis newaxis{};
/// Python's `...`: as many whole axes as are left over.
inline constexpr Ellipsis ellipsis{};

/// One entry of an index. An integer picks one position and drops its axis.
using Subscript = std::variant<Slice, Int, NewAxis, Ellipsis>;

}  // namespace numcore

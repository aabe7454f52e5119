// Integer arithmetic for sizes and launch geometry.
#pragma once

#include <concepts>
#include <type_traits>

namespace numcore {

/// `a / b` rounded up, for `a >= 0` and `b > 0`.
template <std::integral T>
[[nodiscard]] constexpr T ceil_div(T a, std::type_identity_t<T> b) noexcept {
  return a / b + (a % b != 0 ? 1 : 0);
}

/// The least multiple of `step` that is not below `a`.
template <std::integral T>
[[nodiscard]] constexpr T round_up(T a, std::type_identity_t<T> step) noexcept {
  return ceil_div(a, step) * step;
}

}  // namespace numcore

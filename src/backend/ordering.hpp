// The order in which elements sort, as that of unsigned integers.
#pragma once

#include <cstdint>

#include "numcore/dtype.hpp"

namespace numcore {

/// Turns the bits of any dtype but a complex one into a key of the same width. The two zeros get one key, and all
/// NaNs one, which is the greatest unless the order is descending. kernels/portable/keys.h does the same on a GPU.
struct Ordering {
  std::uint64_t sign_bit;  ///< Zero if there is none.
  std::uint64_t greatest;  ///< For a float, the greatest magnitude that is not NaN.
  std::uint64_t flip;      ///< All the bits of a key if the order is descending, else none.
  bool is_float;

  [[nodiscard]] static constexpr Ordering of(DType dtype, bool descending = false) noexcept {
    const std::uint64_t top = std::uint64_t{1} << (8 * size_of(dtype) - 1);
    const bool is_signed = is_signed_integer(dtype) || numcore::is_float(dtype);
    return {is_signed ? top : 0, greatest_of(dtype), descending ? top | (top - 1) : 0, numcore::is_float(dtype)};
  }

  /// `Key` is an unsigned type of at least 32 bits, and no narrower than the dtype.
  template <class Key>
  [[nodiscard, gnu::always_inline]] constexpr Key key_of(Key bits) const noexcept {
    const auto sign = static_cast<Key>(sign_bit);
    const Key magnitude = bits & ~sign;
    const Key number = bits == magnitude ? sign + magnitude : sign - magnitude;
    const Key real = magnitude > static_cast<Key>(greatest) ? sign | (sign - 1) : number;
    return (is_float ? real : bits ^ sign) ^ static_cast<Key>(flip);
  }

  /// The element that has this key; of the zeros and the NaNs, one.
  template <class Key>
  [[nodiscard, gnu::always_inline]] constexpr Key bits_of(Key key) const noexcept {
    const auto sign = static_cast<Key>(sign_bit);
    const Key ascending = key ^ static_cast<Key>(flip);
    const Key negative = is_float ? sign | (sign - ascending) : ascending ^ sign;
    return ascending < sign ? negative : ascending ^ sign;
  }

 private:
  static constexpr std::uint64_t greatest_of(DType dtype) noexcept {
    switch (dtype) {
      case f8e4m3: return 0x7E;
      case f8e5m2: return 0x7C;
      case f16: return 0x7C00;
      case bf16: return 0x7F80;
      case f32: return 0x7F800000;
      case f64: return 0x7FF0000000000000;
      default: return 0;
    }
  }
};

}  // namespace numcore

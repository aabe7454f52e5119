// Plain numbers as elements of a dtype.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "numcore/scalar.hpp"

namespace numcore {

/// The bytes of one element of any dtype, followed by zeros.
struct ElementBits {
  std::array<std::uint64_t, 2> words{};
};

/// `value` as `astype` would convert it, but an integer that does not fit is a `value` error, and a complex number
/// for a real dtype a `dtype` error.
[[nodiscard]] ElementBits encode(std::string_view operation, const Scalar& value, DType dtype);

/// The exact value of an element.
[[nodiscard]] Scalar decode(const ElementBits& bits, DType dtype) noexcept;

/// The nearest value that `dtype` holds; it fails as `encode` does.
[[nodiscard]] inline Scalar round_to(std::string_view operation, const Scalar& value, DType dtype) {
  return decode(encode(operation, value, dtype), dtype);
}

/// Whether `value` is a finite number past the range of an f8 dtype, to whose largest value `encode` would saturate it.
[[nodiscard]] bool saturates(const Scalar& value, DType dtype) noexcept;

/// Whether `value` is not an integer outside the range of an integer `dtype`.
[[nodiscard]] bool in_range(const Scalar& value, DType dtype) noexcept;

[[nodiscard]] std::complex<double> as_complex(const Scalar& value) noexcept;

/// The low 64 bits of a bool or integer.
[[nodiscard]] std::uint64_t integer_bits(const Scalar& value) noexcept;

/// `a < b` for bools and integers of either sign.
[[nodiscard]] bool integer_less(const Scalar& a, const Scalar& b) noexcept;

}  // namespace numcore

// Elements for the reference: exact values of every dtype, rounded and encoded with none of numcore's own code.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "numcore/dtype.hpp"

namespace numcore::tool::smoke {

using Real = long double;
/// Holds an element of any dtype exactly.
using Number = std::complex<Real>;
/// Holds any integer element, and the sum of two.
__extension__ using Wide = __int128;

static_assert(std::numeric_limits<Real>::digits >= 64, "the reference needs a long double that holds 64-bit integers");

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

struct FloatFormat {
  int digits;           ///< Of the significand, the implicit one included.
  int lowest_exponent;  ///< That of the smallest normal number.
  Real largest;

  [[nodiscard]] Real epsilon() const;
  [[nodiscard]] Real smallest_normal() const;
};

/// The format of a float, or of a complex number's parts.
[[nodiscard]] FloatFormat format_of(DType dtype);

[[nodiscard]] constexpr bool is_inexact(DType dtype) { return is_float(dtype) || is_complex(dtype); }
[[nodiscard]] constexpr bool is_narrow(DType dtype) { return is_float(dtype) && size_of(dtype) < 4; }
/// The dtype that the contract has `dtype` compute in.
[[nodiscard]] constexpr DType widened(DType dtype) { return is_narrow(dtype) ? f32 : dtype; }
/// What an integer becomes where it cannot stay one.
[[nodiscard]] constexpr DType as_inexact(DType dtype) {
  return is_inexact(dtype) ? dtype : size_of(dtype) == 8 ? f64 : f32;
}
[[nodiscard]] constexpr DType part_of(DType dtype) { return dtype == c64 ? f32 : dtype == c128 ? f64 : dtype; }

/// The range of an integer or bool dtype.
[[nodiscard]] Wide lowest_of(DType dtype);
[[nodiscard]] Wide highest_of(DType dtype);

/// `value` as the contract converts a float to `dtype`: to nearest even, or to an integer by truncating and saturating.
[[nodiscard]] Number convert(Number value, DType dtype);
/// `value` as the contract converts an integer to an integer or bool `dtype`.
[[nodiscard]] Real wrap(Wide value, DType dtype);
/// The low 128 bits of the product.
[[nodiscard]] Wide times(Wide a, Wide b);
/// The whole part of a value in the range of i64 or u64. Going through those is much faster than a direct conversion.
[[nodiscard]] inline Wide whole(Number value) {
  return value.real() < 0 ? Wide{static_cast<std::int64_t>(value.real())}
                          : Wide{static_cast<std::uint64_t>(value.real())};
}

[[nodiscard]] bool is_finite(Number value);
/// The size of a term in an error bound. One that is not finite counts for nothing: it has to come out exactly.
[[nodiscard]] Real finite_magnitude(Number value);

/// The bytes of values that `dtype` holds exactly, and back.
[[nodiscard]] std::vector<std::byte> encode(std::span<const Number> values, DType dtype);
[[nodiscard]] std::vector<Number> decode(std::span<const std::byte> bytes, DType dtype);

}  // namespace numcore::tool::smoke

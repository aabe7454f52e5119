// Operations on each element. Operands broadcast and promote as in NumPy; docs/semantics.md has the rules.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore {

/// A copy converted to `dtype`. Floats round to nearest even; to an integer they truncate and saturate, and NaN
/// gives 0. Integers wrap. Complex to real is a `dtype` error, except to `bool_`: take `real(x)` or `abs(x)`.
[[nodiscard]] NUMCORE_API Tensor astype(const Tensor& x, DType dtype);

/// `-x`.
[[nodiscard]] NUMCORE_API Tensor negative(const Tensor& x);
/// The magnitude; real for a complex tensor.
[[nodiscard]] NUMCORE_API Tensor abs(const Tensor& x);
/// -1, 0 or 1; NaN for NaN; `x / abs(x)` for a complex number.
[[nodiscard]] NUMCORE_API Tensor sign(const Tensor& x);
/// `x * x`.
[[nodiscard]] NUMCORE_API Tensor square(const Tensor& x);
/// `1 / x`; integers become floats.
[[nodiscard]] NUMCORE_API Tensor reciprocal(const Tensor& x);
/// The square root.
[[nodiscard]] NUMCORE_API Tensor sqrt(const Tensor& x);
/// `1 / sqrt(x)`.
[[nodiscard]] NUMCORE_API Tensor rsqrt(const Tensor& x);
/// The real cube root.
[[nodiscard]] NUMCORE_API Tensor cbrt(const Tensor& x);
/// e to the power `x`.
[[nodiscard]] NUMCORE_API Tensor exp(const Tensor& x);
/// 2 to the power `x`.
[[nodiscard]] NUMCORE_API Tensor exp2(const Tensor& x);
/// `exp(x) - 1`, accurate near 0.
[[nodiscard]] NUMCORE_API Tensor expm1(const Tensor& x);
/// The natural logarithm.
[[nodiscard]] NUMCORE_API Tensor log(const Tensor& x);
/// The logarithm to base 2.
[[nodiscard]] NUMCORE_API Tensor log2(const Tensor& x);
/// The logarithm to base 10.
[[nodiscard]] NUMCORE_API Tensor log10(const Tensor& x);
/// `log(1 + x)`, accurate near 0.
[[nodiscard]] NUMCORE_API Tensor log1p(const Tensor& x);
/// Circular functions of radians, and their inverses.
[[nodiscard]] NUMCORE_API Tensor sin(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor cos(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor tan(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor asin(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor acos(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor atan(const Tensor& x);
/// Hyperbolic functions, and their inverses.
[[nodiscard]] NUMCORE_API Tensor sinh(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor cosh(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor tanh(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor asinh(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor acosh(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor atanh(const Tensor& x);
/// Rounds down; the dtype stays.
[[nodiscard]] NUMCORE_API Tensor floor(const Tensor& x);
/// Rounds up.
[[nodiscard]] NUMCORE_API Tensor ceil(const Tensor& x);
/// Rounds toward zero.
[[nodiscard]] NUMCORE_API Tensor trunc(const Tensor& x);
/// Rounds to the nearest integer, ties to even.
[[nodiscard]] NUMCORE_API Tensor round(const Tensor& x);
/// Tests that give `bool_`.
[[nodiscard]] NUMCORE_API Tensor isnan(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor isinf(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor isfinite(const Tensor& x);
/// Whether the sign bit is set, as it is for -0.0.
[[nodiscard]] NUMCORE_API Tensor signbit(const Tensor& x);
/// Whether `x` is zero.
[[nodiscard]] NUMCORE_API Tensor logical_not(const Tensor& x);
/// `~x` for integers, `!x` for bools.
[[nodiscard]] NUMCORE_API Tensor bitwise_invert(const Tensor& x);
/// The real part, as a view.
[[nodiscard]] NUMCORE_API Tensor real(const Tensor& x);
/// The imaginary part: a view of a complex tensor, zeros for any other.
[[nodiscard]] NUMCORE_API Tensor imag(const Tensor& x);
/// The complex conjugate.
[[nodiscard]] NUMCORE_API Tensor conj(const Tensor& x);
/// The argument, in [-pi, pi].
[[nodiscard]] NUMCORE_API Tensor angle(const Tensor& x);

/// Arithmetic. Integers wrap.
[[nodiscard]] NUMCORE_API Tensor add(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor subtract(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor multiply(const Operand& a, const Operand& b);
/// True division; integers become floats.
[[nodiscard]] NUMCORE_API Tensor divide(const Operand& a, const Operand& b);
/// `floor(a / b)`. An integer over zero gives 0.
[[nodiscard]] NUMCORE_API Tensor floor_divide(const Operand& a, const Operand& b);
/// The remainder of `floor_divide`, with the sign of `b`. An integer over zero gives 0.
[[nodiscard]] NUMCORE_API Tensor remainder(const Operand& a, const Operand& b);
/// `a` to the power `b`. An integer to a negative power is truncated toward zero.
[[nodiscard]] NUMCORE_API Tensor pow(const Operand& a, const Operand& b);
/// The larger or smaller one; NaN if either is.
[[nodiscard]] NUMCORE_API Tensor maximum(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor minimum(const Operand& a, const Operand& b);
/// The angle of the point (x = `b`, y = `a`).
[[nodiscard]] NUMCORE_API Tensor atan2(const Operand& a, const Operand& b);
/// `sqrt(a * a + b * b)`, with no needless overflow or underflow.
[[nodiscard]] NUMCORE_API Tensor hypot(const Operand& a, const Operand& b);
/// The magnitude of `a` with the sign of `b`.
[[nodiscard]] NUMCORE_API Tensor copysign(const Operand& a, const Operand& b);
/// `log(exp(a) + exp(b))`, with no needless overflow.
[[nodiscard]] NUMCORE_API Tensor logaddexp(const Operand& a, const Operand& b);
/// Comparisons. Integers compare exactly, whatever their two dtypes.
[[nodiscard]] NUMCORE_API Tensor equal(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor not_equal(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor less(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor less_equal(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor greater(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor greater_equal(const Operand& a, const Operand& b);
/// Logic on any dtype: nonzero is true.
[[nodiscard]] NUMCORE_API Tensor logical_and(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor logical_or(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor logical_xor(const Operand& a, const Operand& b);
/// Bitwise logic on integers and bools.
[[nodiscard]] NUMCORE_API Tensor bitwise_and(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor bitwise_or(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor bitwise_xor(const Operand& a, const Operand& b);
/// Shifts. A negative count, or one past the width, shifts every bit out.
[[nodiscard]] NUMCORE_API Tensor left_shift(const Operand& a, const Operand& b);
[[nodiscard]] NUMCORE_API Tensor right_shift(const Operand& a, const Operand& b);
/// `a + b i`, from two real operands.
[[nodiscard]] NUMCORE_API Tensor complex(const Operand& a, const Operand& b);

/// `a` where `condition` is nonzero, else `b`.
[[nodiscard]] NUMCORE_API Tensor where(const Tensor& condition, const Operand& a, const Operand& b);
/// `minimum(maximum(x, min), max)`; pass `{}` to leave a side open.
[[nodiscard]] NUMCORE_API Tensor clip(const Tensor& x, const std::optional<Operand>& min,
                                      const std::optional<Operand>& max);
/// `a * b + c` in one pass, rounded once where the device has a fused instruction.
[[nodiscard]] NUMCORE_API Tensor fma(const Operand& a, const Operand& b, const Operand& c);

struct IsCloseOptions {
  ByName by_name = {};
  AnyReal rtol = 1e-5;
  AnyReal atol = 1e-8;
  bool equal_nan = false;
};

/// Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.
[[nodiscard]] NUMCORE_API Tensor isclose(const Operand& a, const Operand& b, const IsCloseOptions& options = {});

}  // namespace numcore

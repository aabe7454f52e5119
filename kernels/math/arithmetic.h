// The real functions that take an instruction or a few.

FUNCTION real nc_add(real a, real b) { return a + b; }
FUNCTION real nc_subtract(real a, real b) { return a - b; }
FUNCTION real nc_multiply(real a, real b) { return a * b; }
FUNCTION real nc_divide(real a, real b) { return a / b; }
FUNCTION real nc_reciprocal(real x) { return real(1) / x; }
FUNCTION real nc_fma(real a, real b, real c) { return multiply_add(a, b, c); }
FUNCTION real nc_conj(real x) { return x; }

FUNCTION real nc_floor(real x) { return native_floor(x); }
FUNCTION real nc_ceil(real x) { return nc_negative(native_floor(nc_negative(x))); }
FUNCTION real nc_trunc(real x) { return native_trunc(x); }
FUNCTION real nc_round(real x) { return native_round(x); }
FUNCTION real nc_sign(real x) { return keep_nan(x, is_nonzero(x) ? times_sign(real(1), x) : real(0)); }

// `accurate_quotient` and `accurate_root` are for moderate operands, inside functions whose error budget has no room
// for what Vulkan allows its division and square root.
#ifdef TARGET_VULKAN
FUNCTION real nc_sqrt(real x) { return x < real(0) ? TYPED(not_a_number)() : native_sqrt(x); }

FUNCTION real accurate_quotient(real a, real b) {
  const real inverse = real(1) / b;
  const real estimate = a * inverse;
  return multiply_add(multiply_add(-estimate, b, a), inverse, estimate);
}

FUNCTION real accurate_root(real x) {
  const real estimate = nc_sqrt(x);
  return estimate > real(0) ? estimate + multiply_add(-estimate, estimate, x) / (estimate + estimate) : estimate;
}

// A Vulkan compiler may assume that no operand of a comparison is NaN.
FUNCTION bool nc_equal(real a, real b) { return a == b && !is_nan(a) && !is_nan(b); }
FUNCTION bool nc_less(real a, real b) { return a < b && !is_nan(a) && !is_nan(b); }
FUNCTION bool nc_less_equal(real a, real b) { return a <= b && !is_nan(a) && !is_nan(b); }
#else
FUNCTION real nc_sqrt(real x) { return native_sqrt(x); }
FUNCTION real accurate_quotient(real a, real b) { return a / b; }
FUNCTION real accurate_root(real x) { return native_sqrt(x); }

FUNCTION bool nc_equal(real a, real b) { return a == b; }
FUNCTION bool nc_less(real a, real b) { return a < b; }
FUNCTION bool nc_less_equal(real a, real b) { return a <= b; }
#endif

FUNCTION real nc_rsqrt(real x) { return real(1) / nc_sqrt(x); }

// The loser's bits are masked out. In a tie both count, which picks the right one of two zeros.
FUNCTION real nc_maximum(real a, real b) {
  const real_bits greatest = (a < b ? ~real_bits(0) : bits_of(a)) & (b < a ? ~real_bits(0) : bits_of(b));
  return either(is_nan(a), is_nan(b)) ? TYPED(not_a_number)() : from_bits(greatest);
}

FUNCTION real nc_minimum(real a, real b) {
  const real_bits least = (b < a ? real_bits(0) : bits_of(a)) | (a < b ? real_bits(0) : bits_of(b));
  return either(is_nan(a), is_nan(b)) ? TYPED(not_a_number)() : from_bits(least);
}

FUNCTION real nc_clip(real x, real low, real high) { return nc_minimum(nc_maximum(x, low), high); }

#define number real
#include "math/generic.h"

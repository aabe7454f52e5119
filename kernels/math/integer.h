// The functions of one type `integer`, of INTEGER_WIDTH bits. Whatever can overflow is done in its unsigned twin
// `natural`, where it wraps; so is division, which Vulkan leaves undefined for negative operands.

FUNCTION bool is_nonzero(integer x) { return x != integer(0); }
// Written so that no compiler warns of an unsigned number compared with zero.
FUNCTION bool nc_signbit(integer x) { return x < integer(1) && is_nonzero(x); }
FUNCTION bool nc_isnan(integer) { return false; }
FUNCTION bool nc_isinf(integer) { return false; }
FUNCTION bool nc_isfinite(integer) { return true; }

FUNCTION integer nc_negative(integer x) { return integer(natural(0) - natural(x)); }
FUNCTION integer nc_abs(integer x) { return nc_signbit(x) ? nc_negative(x) : x; }
// As nested selections, it makes NVIDIA's Vulkan compiler fail (driver 580).
FUNCTION integer nc_sign(integer x) { return integer(x > integer(0) ? 1 : 0) - integer(nc_signbit(x) ? 1 : 0); }
FUNCTION integer nc_conj(integer x) { return x; }
FUNCTION integer nc_floor(integer x) { return x; }
FUNCTION integer nc_ceil(integer x) { return x; }
FUNCTION integer nc_trunc(integer x) { return x; }
FUNCTION integer nc_round(integer x) { return x; }

FUNCTION integer nc_add(integer a, integer b) { return integer(natural(a) + natural(b)); }
FUNCTION integer nc_subtract(integer a, integer b) { return integer(natural(a) - natural(b)); }
FUNCTION integer nc_multiply(integer a, integer b) { return integer(natural(a) * natural(b)); }
FUNCTION integer nc_fma(integer a, integer b, integer c) { return nc_add(nc_multiply(a, b), c); }

FUNCTION integer nc_floor_divide(integer a, integer b) {
  const natural dividend = natural(nc_abs(a));
  const natural divisor = is_nonzero(b) ? natural(nc_abs(b)) : natural(1);
  const natural quotient = dividend / divisor;
  const integer below_zero = quotient * divisor == dividend ? nc_negative(integer(quotient)) : ~integer(quotient);
  return is_nonzero(b) ? (nc_signbit(a) != nc_signbit(b) ? below_zero : integer(quotient)) : integer(0);
}

FUNCTION integer nc_remainder(integer a, integer b) {
  return is_nonzero(b) ? nc_subtract(a, nc_multiply(nc_floor_divide(a, b), b)) : integer(0);
}

// A negative power truncates, which leaves something only of 1 and -1.
FUNCTION integer nc_pow(integer base, integer exponent) {
  if (nc_signbit(exponent) && nc_abs(base) != integer(1)) return integer(0);
  integer power = integer(1);
  integer factor = base;
  for (natural rest = natural(nc_abs(exponent)); rest != natural(0); rest >>= 1) {
    if ((rest & natural(1)) != natural(0)) power = nc_multiply(power, factor);
    factor = nc_multiply(factor, factor);
  }
  return power;
}

FUNCTION integer nc_maximum(integer a, integer b) { return a > b ? a : b; }
FUNCTION integer nc_relu(integer x) { return nc_maximum(x, integer(0)); }
FUNCTION integer nc_minimum(integer a, integer b) { return a < b ? a : b; }
FUNCTION integer nc_clip(integer x, integer low, integer high) { return nc_minimum(nc_maximum(x, low), high); }

FUNCTION bool nc_equal(integer a, integer b) { return a == b; }
FUNCTION bool nc_less(integer a, integer b) { return a < b; }
FUNCTION bool nc_less_equal(integer a, integer b) { return a <= b; }

FUNCTION bool nc_compare_mixed(integer a, integer b, integer accepted) {
  const bool below = (natural(a) >> (INTEGER_WIDTH - 1)) != natural(0) || natural(a) < natural(b);
  return is_nonzero(accepted & (below ? integer(1) : (a == b ? integer(2) : integer(4))));
}

FUNCTION integer nc_bitwise_invert(integer x) { return ~x; }
FUNCTION integer nc_bitwise_and(integer a, integer b) { return a & b; }
FUNCTION integer nc_bitwise_or(integer a, integer b) { return a | b; }
FUNCTION integer nc_bitwise_xor(integer a, integer b) { return a ^ b; }

// A count that is negative, or the width or more, shifts every bit out, as in NumPy.
FUNCTION integer nc_left_shift(integer x, integer count) {
  const integer shifted = integer(natural(x) << (natural(count) & natural(INTEGER_WIDTH - 1)));
  return natural(count) < natural(INTEGER_WIDTH) ? shifted : integer(0);
}

FUNCTION integer nc_right_shift(integer x, integer count) {
  const integer shifted = x >> (natural(count) & natural(INTEGER_WIDTH - 1));
  return natural(count) < natural(INTEGER_WIDTH) ? shifted : (nc_signbit(x) ? ~integer(0) : integer(0));
}

#define number integer
#include "math/generic.h"

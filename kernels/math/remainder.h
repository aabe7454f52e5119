// Floor division and its remainder, as NumPy defines them from C's fmod, which is exact.

// Whether the quotient is too long, or the divisor too extreme, for one exact product.
FUNCTION bool is_rare_remainder(real a, real b) {
  const real divisor = native_abs(b);
  const bool moderate = both(nc_less(TYPED(power_of_two)(-64), divisor), nc_less(divisor, TYPED(power_of_two)(64)));
  return !both(moderate, nc_less(native_abs(a), divisor * TYPED(power_of_two)(MANTISSA_BITS - 3)));
}

FUNCTION real common_fmod(real a, real b) {
  const real dividend = native_abs(a);
  const real divisor = native_abs(b);
  i32 low_bits;
  const real rest = cancel_product(dividend, nearest_integer(dividend / divisor, real(1), low_bits), divisor);
  return nc_copysign(dividend < divisor ? dividend : (rest < real(0) ? rest + divisor : rest), a);
}

// Long division of the significands, as many bits at a time as 64 leave room for.
RARE_FUNCTION real rare_fmod(real a, real b) {
  if (!nc_isfinite(a) || is_nan(b) || b == real(0)) return TYPED(not_a_number)();
  if (magnitude_bits(a) < magnitude_bits(b)) return a;
  i32 dividend_exponent;
  i32 exponent;
  const u64 divisor = integer_significand(b, exponent);
  u64 rest = integer_significand(a, dividend_exponent) % divisor;
  for (i32 left = dividend_exponent - exponent; left > 0; left -= 63 - MANTISSA_BITS) {
    rest = (rest << nc_minimum(left, 63 - MANTISSA_BITS)) % divisor;
  }
  return nc_copysign(scale_by(real(rest), exponent), a);
}

FUNCTION real exact_fmod(real a, real b) { return is_rare_remainder(a, b) ? rare_fmod(a, b) : common_fmod(a, b); }

// Whether truncating the quotient moved it up. A comparison with zero could flush a subnormal rest.
FUNCTION bool truncated_upward(real rest, real b) { return both(is_nonzero(rest), nc_signbit(rest) != nc_signbit(b)); }

FUNCTION real remainder_from(real rest, real b) { return nc_copysign(truncated_upward(rest, b) ? rest + b : rest, b); }

FUNCTION real floor_quotient_from(real rest, real a, real b) {
  // This is a whole number but for rounding errors, which the next two lines take off.
  const real quotient = (a - rest) / b - (truncated_upward(rest, b) ? real(1) : real(0));
  const real below = native_floor(quotient);
  const real whole = quotient - below > real(0.5) ? below + real(1) : below;
  return b == real(0) ? a / b : nc_copysign(whole, times_sign(a, b));
}

FUNCTION real common_remainder(real a, real b) { return remainder_from(common_fmod(a, b), b); }
FUNCTION real nc_remainder(real a, real b) { return remainder_from(exact_fmod(a, b), b); }

FUNCTION bool is_rare_floor_divide(real a, real b) { return is_rare_remainder(a, b); }
FUNCTION real common_floor_divide(real a, real b) { return floor_quotient_from(common_fmod(a, b), a, b); }
FUNCTION real nc_floor_divide(real a, real b) { return floor_quotient_from(exact_fmod(a, b), a, b); }

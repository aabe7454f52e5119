// Powers and roots.

// With the special values of C's pow.
FUNCTION real nc_pow(real base, real exponent) {
  const real magnitude = native_abs(base);
  // From 2^64 on, every exponent is even and takes any base but 1 out of range.
  const real y = limited(exponent, TYPED(power_of_two)(64));
  const real ordinary = extended_exp(extended_product(extended_log(magnitude), y));
  const real extreme = (magnitude == real(0)) == (y < real(0)) ? TYPED(infinity)() : real(0);
  const bool is_extreme = either(magnitude == real(0), nc_isinf(base));
  const real power = is_extreme ? extreme : ordinary;

  const bool whole = native_trunc(y) == y;
  const bool odd = both(whole, native_trunc(real(0.5) * y) * real(2) != y);
  const bool undefined =
      either(either(is_nan(base), is_nan(exponent)), both(base < real(0), !either(whole, is_extreme)));
  const real result = undefined ? TYPED(not_a_number)() : (odd ? times_sign(power, base) : power);
  return either(nc_equal(base, real(1)), nc_equal(exponent, real(0))) ? real(1) : result;
}

// A polynomial's estimate and one Newton step, whose residual is exact so that perfect cubes are.
FUNCTION real nc_cbrt(real x) {
  real k;
  const real f = log_parts(native_abs(x), k);
  i32 exponent;
  const real leftover = k - real(3) * nearest_integer(k, real(0.3333333333333333), exponent);
  const real reduced = (real(1) + f) * (leftover > real(0) ? real(2) : (leftover < real(0) ? real(0.5) : real(1)));
  const real estimate =
      cbrt_polynomial(f) * (leftover > real(0) ? TYPED(cbrt_two) : (leftover < real(0) ? TYPED(cbrt_half) : real(1)));

  const double_word square = exact_product(estimate, estimate);
  const real residual = multiply_add(-square.low, estimate, cancel_product(reduced, square.high, estimate));
  const real root = (estimate + residual / (real(3) * square.high)) * TYPED(power_of_two)(exponent);
  return x != real(0) && nc_isfinite(x) ? times_sign(root, x) : x;
}

// Scaling by a power of two keeps the squares in range.
FUNCTION real nc_hypot(real a, real b) {
  const real greatest = larger(native_abs(a), native_abs(b));
  const real bounded =
      smaller(larger(greatest, TYPED(power_of_two)(1 - EXPONENT_BIAS)), TYPED(power_of_two)(EXPONENT_BIAS - 1));
  const real scale = from_bits(bits_of(bounded) & TYPED(exponent_mask));
  const real inverse = from_bits((real_bits(2 * EXPONENT_BIAS) << MANTISSA_BITS) - bits_of(scale));
  const real x = a * inverse;
  const real y = b * inverse;
  const real distance = accurate_root(x * x + y * y) * scale;
  return nc_isinf(a) || nc_isinf(b) ? TYPED(infinity)() : distance;
}

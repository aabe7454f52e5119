// The logarithms. Each writes its argument as 2^k (1 + f) with 1 + f between sqrt(1/2) and sqrt(2), and takes
// log(1 + f) from a polynomial, with no division.

// The f of a positive normal x, and its k as `exponent`.
FUNCTION real normal_log_parts(real x, OUT(i32) exponent) {
  // This sum carries into the exponent just where the mantissa reaches sqrt(2).
  const real_bits lowest = bits_of(TYPED(sqrt_half));
  const real_bits moved = bits_of(x) + (bits_of(real(1)) - lowest);
  exponent = i32(moved >> MANTISSA_BITS) - EXPONENT_BIAS;
  return from_bits((moved & TYPED(mantissa_mask)) + lowest) - real(1);
}

// The same for any positive finite x. The exponent is a real, since it is about to be multiplied.
FUNCTION real log_parts(real x, OUT(real) k) {
  const bool subnormal = x < TYPED(power_of_two)(1 - EXPONENT_BIAS);
  i32 exponent;
  const real f = normal_log_parts(x * (subnormal ? TYPED(power_of_two)(MANTISSA_BITS) : real(1)), exponent);
  k = real(exponent) - (subnormal ? real(MANTISSA_BITS) : real(0));
  return f;
}

FUNCTION real reduced_log1p(real f) { return multiply_add(f * f, log_polynomial(f), f); }

FUNCTION real log_from_parts(real f, real k) {
  return multiply_add(k, TYPED(ln2_high), multiply_add(k, TYPED(ln2_low), reduced_log1p(f)));
}

// log of a positive normal number.
FUNCTION real normal_log(real x) {
  i32 exponent;
  const real f = normal_log_parts(x, exponent);
  return log_from_parts(f, real(exponent));
}

// `result` if x is positive and finite, and otherwise what any logarithm of x is.
FUNCTION real with_log_limits(real x, real result) {
  const real outside = x == real(0) ? -TYPED(infinity)() : TYPED(not_a_number)();
  const real inside = nc_isinf(x) ? x : result;
  return nc_less(real(0), x) ? inside : outside;
}

FUNCTION real nc_log(real x) {
  real k;
  const real f = log_parts(x, k);
  return with_log_limits(x, log_from_parts(f, k));
}

FUNCTION real nc_log2(real x) {
  real k;
  const real f = log_parts(x, k);
  return with_log_limits(x, multiply_add(reduced_log1p(f), TYPED(log2_e), k));
}

FUNCTION real nc_log10(real x) {
  real k;
  const real f = log_parts(x, k);
  const real small_terms = multiply_add(reduced_log1p(f), TYPED(log10_e), k * TYPED(log10_2_low));
  return with_log_limits(x, multiply_add(k, TYPED(log10_2_high), small_terms));
}

FUNCTION real nc_log1p(real x) {
  const real sum = real(1) + x;
  i32 exponent;
  const real f = normal_log_parts(sum, exponent);
  // What rounding took from the sum goes back into f. Past 2^64 that is far below f's last place, however scaled.
  const real lost = smaller(x, TYPED(power_of_two)(64)) - (smaller(sum, TYPED(power_of_two)(64)) - real(1));
  const real restored = multiply_add(lost, TYPED(power_of_two)(exponent < 64 ? -exponent : -64), f);
  return with_log_limits(sum, nc_copysign(log_from_parts(restored, real(exponent)), x));
}

FUNCTION real nc_logaddexp(real a, real b) {
  // Equal infinities have no difference.
  const real distance = nc_equal(a, b) ? real(0) : native_abs(a - b);
  return keep_nan(distance, larger(a, b) + nc_log1p(nc_exp(-distance)));
}

// log of a positive finite x, with about a dozen digits more than a real has: pow multiplies its error by up to the
// logarithm of the largest real. log(1 + f) is 2 atanh(s) for s = f / (2 + f), whose series falls fast enough that
// only two terms need double words.
FUNCTION double_word extended_log(real x) {
  real k;
  const real f = log_parts(x, k);
  const double_word divisor = ordered_sum(real(2), f);
  const real inverse = real(1) / divisor.high;
  const real estimate = f * inverse;
  const real residual = multiply_add(-estimate, divisor.low, cancel_product(f, estimate, divisor.high));
  const double_word s = make_double_word(estimate, residual * inverse);

  const double_word square = extended_product(s, s);
  const real z = square.high + square.low;
  const double_word series =
      ordered_sum(TYPED(two_thirds_high), multiply_add(z, atanh_polynomial(z), TYPED(two_thirds_low)));
  const double_word tail = extended_product(extended_product(square, s), series);

  const double_word whole = make_double_word(k * TYPED(ln2_high), k * TYPED(ln2_low));
  const double_word sum = extended_sum(extended_sum(whole, make_double_word(s.high + s.high, s.low + s.low)), tail);
  return ordered_sum(sum.high, sum.low);
}

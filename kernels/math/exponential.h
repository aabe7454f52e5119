// The exponentials. Each writes its argument as k log 2 + r with |r| <= log(2) / 2 (Cody and Waite, 1980), takes
// exp(r) from a polynomial, and scales that by 2^k.

// Past this, exp overflows and its reciprocal underflows, with room to spare.
CONSTANT real TYPED(exp_limit) = real(EXPONENT_BIAS);

FUNCTION real reduced_expm1(real r) { return multiply_add(r * r, exp_polynomial(r), r); }

// The m for which exp(x) = (1 + m) 2^exponent.
FUNCTION real exp_parts(real x, OUT(i32) exponent) {
  const real k = nearest_integer(x, TYPED(log2_e), exponent);
  return reduced_expm1(multiply_add(k, -TYPED(ln2_low), multiply_add(k, -TYPED(ln2_high), x)));
}

// exp(x) 2^extra, which may be finite where exp(x) is not.
FUNCTION real scaled_exp(real x, i32 extra) {
  i32 exponent;
  const real m = exp_parts(limited(x, TYPED(exp_limit)), exponent);
  return keep_nan(x, scale_by(real(1) + m, exponent + extra));
}

FUNCTION real nc_exp(real x) { return scaled_exp(x, 0); }

// The same bits as nc_exp for x <= 0, in fewer steps: nothing overflows, so one scaling of the two is a constant.
FUNCTION real decaying_exp(real x) {
  i32 exponent;
  const real m = exp_parts(larger(x, -TYPED(ln2) * real(EXPONENT_BIAS + MANTISSA_BITS + 3)), exponent);
  const real scale = TYPED(power_of_two)(exponent + 64);
  return keep_nan(x, multiply_add(m, scale, scale) * TYPED(power_of_two)(-64));
}

FUNCTION real nc_exp2(real x) {
  const real bounded = limited(x, real(1.5) * TYPED(exp_limit));
  i32 exponent;
  const real fraction = bounded - nearest_integer(bounded, real(1), exponent);
  return keep_nan(x, scale_by(real(1) + reduced_expm1(fraction * TYPED(ln2)), exponent));
}

// expm1 where 2^k is a normal number.
FUNCTION real moderate_expm1(real x) {
  i32 exponent;
  const real m = exp_parts(x, exponent);
  const real scale = TYPED(power_of_two)(exponent);
  return multiply_add(m, scale, scale - real(1));
}

FUNCTION real nc_expm1(real x) {
  i32 exponent;
  const real m = exp_parts(smaller(larger(x, real(-64)), TYPED(exp_limit)), exponent);
  // Beyond 2^64 the 1 is lost anyway, so the rest of the scaling can wait until after the subtraction.
  const i32 early = exponent < 64 ? exponent : 64;
  const real scale = TYPED(power_of_two)(early);
  return keep_nan(x, nc_copysign(scale_by(multiply_add(m, scale, scale - real(1)), exponent - early), x));
}

// exp of a double word. Before its last rounding it is within a quarter of an epsilon, so a result that a real can
// hold comes out exactly.
FUNCTION real extended_exp(double_word x) {
  const real high = limited(x.high, TYPED(exp_limit));
  const real low = high == x.high ? x.low : real(0);
  i32 exponent;
  const real k = nearest_integer(high, TYPED(log2_e), exponent);
  const double_word r = exact_sum(multiply_add(k, -TYPED(ln2_high), high), multiply_add(k, -TYPED(ln2_low), low));
  const double_word linear = ordered_sum(real(1), r.high);
  const real rest = multiply_add(r.high * r.high, exp_polynomial(r.high), multiply_add(r.low, linear.high, linear.low));
  return scale_by(linear.high + rest, exponent);
}

// The complex elementary functions, with the branch cuts and special values of C's Annex G. Most formulas are from
// Kahan, "Branch cuts for complex elementary functions" (1987).

FUNCTION complex nc_sqrt(complex z) {
  if (nc_isinf(z.im)) return make_complex(TYPED(infinity)(), z.im);
  if (!is_nonzero(z)) return make_complex(real(0), z.im);
  i32 exponent;
  const complex scaled = moderated(z, exponent);
  const real major = nc_sqrt(real(0.5) * (native_abs(scaled.re) + nc_abs(scaled))) * TYPED(power_of_two)(exponent >> 1);
  const real minor = native_abs(z.im) / (major + major);
  return z.re < real(0) ? make_complex(minor, nc_copysign(major, z.im)) : make_complex(major, nc_copysign(minor, z.im));
}

// cos(angle) + i sin(angle).
FUNCTION complex unit_at(real angle) {
  i32 quadrant;
  const real r = any_reduction(native_abs(angle), quadrant);
  return make_complex(cos_in_quadrant(r, quadrant), times_sign(sin_in_quadrant(r, quadrant), angle));
}

// z exp(x) 2^extra, where a small part of z may bring a huge exponential back into range. A zero part stays zero.
FUNCTION complex times_exp(complex z, real x, i32 extra) {
  i32 exponent;
  const real growth = keep_nan(x, real(1) + exp_parts(limited(x, real(2) * TYPED(exp_limit)), exponent));
  const i32 before = exponent >> 1;
  const i32 after = exponent - before + extra;
  return make_complex(is_nonzero(z.re) ? scale_by(scale_by(z.re, before) * growth, after) : z.re,
                      is_nonzero(z.im) ? scale_by(scale_by(z.im, before) * growth, after) : z.im);
}

FUNCTION complex nc_exp(complex z) {
  if (nc_isinf(z.re) && !nc_isfinite(z.im)) {
    return z.re < real(0) ? make_complex(real(0), real(0)) : make_complex(z.re, TYPED(not_a_number)());
  }
  return times_exp(unit_at(z.im), z.re, 0);
}

// log |z|, for a finite z that is not zero.
FUNCTION double_word log_of_radius(complex z) {
  i32 exponent;
  const real radius = nc_abs(moderated(z, exponent));
  if (radius > real(0.5) && radius < real(2)) {
    // Near the unit circle, rounding the radius would lose all of a small logarithm.
    const double_word squares = extended_sum(exact_product(z.re, z.re), exact_product(z.im, z.im));
    return make_double_word(real(0.5) * nc_log1p((squares.high - real(1)) + squares.low), real(0));
  }
  const real k = real(exponent);
  const double_word sum = extended_sum(extended_log(radius), make_double_word(k * TYPED(ln2_high), k * TYPED(ln2_low)));
  return ordered_sum(sum.high, sum.low);
}

// The logarithm, and in `lost` what rounding took from its real part.
FUNCTION complex log_with_loss(complex z, OUT(real) lost) {
  const bool ordinary = nc_isfinite(z) && (z.re != real(0) || z.im != real(0));
  const double_word logarithm = log_of_radius(z);
  lost = ordinary ? logarithm.low : real(0);
  return make_complex(ordinary ? logarithm.high : with_log_limits(nc_abs(z), real(0)), nc_angle(z));
}

FUNCTION complex nc_log(complex z) {
  real lost;
  return log_with_loss(z, lost);
}

// a cosh(y) + i b sinh(y), where a and b are the sine and cosine of one angle, in some order.
FUNCTION complex stretched(real a, real b, real y) {
  if (!is_nonzero(y)) return make_complex(a, times_sign(y, b));
  if (nc_less(native_abs(y), TYPED(hyperbolic_limit))) return make_complex(a * nc_cosh(y), b * nc_sinh(y));
  return times_exp(make_complex(a, times_sign(b, y)), native_abs(y), -1);
}

FUNCTION complex nc_sin(complex z) {
  if (nc_isinf(z.im) && !nc_isfinite(z.re)) return make_complex(TYPED(not_a_number)(), z.im);
  const complex unit = unit_at(z.re);
  return stretched(unit.im, unit.re, z.im);
}

FUNCTION complex nc_cos(complex z) {
  if (nc_isinf(z.im) && !nc_isfinite(z.re)) return make_complex(TYPED(infinity)(), TYPED(not_a_number)());
  const complex unit = unit_at(z.re);
  return stretched(unit.re, nc_negative(unit.im), z.im);
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing cancels.
FUNCTION complex nc_tanh(complex z) {
  if (!is_nonzero(z.im)) return make_complex(nc_tanh(z.re), z.im);
  if (nc_isinf(z.re) && !nc_isfinite(z.im)) return make_complex(nc_sign(z.re), real(0));
  const complex unit = unit_at(z.im);
  const real wave = unit.re * unit.im;
  if (nc_less(TYPED(hyperbolic_limit), native_abs(z.re))) {
    return make_complex(keep_nan(wave, nc_sign(z.re)), wave * scaled_exp(real(-2) * native_abs(z.re), 2));
  }
  const real sinh_x = nc_sinh(z.re);
  const real denominator = multiply_add(sinh_x, sinh_x, unit.re * unit.re);
  const real re = accurate_quotient(sinh_x * accurate_root(multiply_add(sinh_x, sinh_x, real(1))), denominator);
  return make_complex(is_nonzero(z.re) ? re : z.re, accurate_quotient(wave, denominator));
}

// By squaring, for an exponent that is not zero.
FUNCTION complex whole_power(complex base, i32 exponent) {
  const complex factor = exponent < 0 ? nc_reciprocal(base) : base;
  const u32 count = u32(nc_abs(exponent));
  complex power = factor;
  for (i32 bit = 30 - leading_zeros(count); bit >= 0; --bit) {
    power = nc_square(power);
    if (((count >> bit) & 1u) != 0u) power = nc_multiply(power, factor);
  }
  return power;
}

// exp(exponent log base). The error grows with the exponent, as the effect of the base's last digit does, but not
// with the logarithm. Small whole exponents multiply instead, as in NumPy, so that i^2 is -1 exactly.
FUNCTION complex nc_pow(complex base, complex exponent) {
  if (!is_nonzero(exponent)) return make_complex(real(1), real(0));
  if (!is_nonzero(base)) {
    const real part = nc_less(real(0), exponent.re) ? real(0) : TYPED(not_a_number)();
    return make_complex(part, part);
  }
  const bool whole = !is_nonzero(exponent.im) && nc_equal(native_trunc(exponent.re), exponent.re);
  if (whole && native_abs(exponent.re) < real(100) && exponent.re != real(0)) {
    return whole_power(base, i32(exponent.re));
  }

  real lost;
  const complex logarithm = log_with_loss(base, lost);
  const double_word log_radius = make_double_word(logarithm.re, lost);
  const double_word growth =
      extended_sum(extended_product(log_radius, exponent.re), exact_product(-logarithm.im, exponent.im));
  const double_word turn =
      extended_sum(extended_product(log_radius, exponent.im), exact_product(logarithm.im, exponent.re));
  const complex power = nc_exp(make_complex(growth.high, turn.high));
  // The low words need no reduction, unless the exponent is so large that no digit of the power is certain.
  const complex rest =
      times_real(make_complex(reduced_cos(turn.low), reduced_sin(turn.low)), real(1) + reduced_expm1(growth.low));
  const bool correctable = nc_isfinite(power) && nc_less(native_abs(growth.low) + native_abs(turn.low), real(0.25));
  return correctable ? nc_multiply(power, rest) : power;
}

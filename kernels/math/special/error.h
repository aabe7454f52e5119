// The error function, the normal distribution, and their inverses.

// For |x| <= 1.
FUNCTION real near_erf(real x) { return multiply_add(x, erf_polynomial(x * x), x); }

// erfc of a >= 0: `normal_tail` of sqrt(2) a, without rounding that product before it is squared.
FUNCTION real erfc_tail(real a) {
  const real bounded = a > real(28) ? real(28) : a;
  const double_word exponent = exact_product(bounded, -bounded);
  const real t = real(2) / multiply_add(bounded, TYPED(sqrt_half), real(2));
  const real scaled = (t + t) * normal_tail_polynomial(multiply_add(real(2), t, real(-1)));
  return multiply_add(scaled, exponent.low, scaled) * decaying_exp(exponent.high);
}

FUNCTION real far_erf(real x) { return times_sign(real(1) - erfc_tail(native_abs(x)), x); }
DEFINE_RANGES(erf, 1)

FUNCTION real near_erfc(real x) { return real(1) - near_erf(x); }
FUNCTION real far_erfc(real x) {
  const real tail = erfc_tail(native_abs(x));
  return x < real(0) ? real(2) - tail : tail;
}
DEFINE_RANGES(erfc, 0.5)

FUNCTION real near_ndtr(real x) { return multiply_add(real(0.5), near_erf(x * TYPED(sqrt_half)), real(0.5)); }
FUNCTION real far_ndtr(real x) {
  const real tail = normal_tail(native_abs(x));
  return x < real(0) ? tail : real(1) - tail;
}
DEFINE_RANGES(ndtr, 0.75)

// erfinv(y) / y, given rest = 1 - y^2 (after Giles, "Approximating the erfinv function", 2011).
FUNCTION real central_erfinv_ratio(real rest) { return erfinv_centre_polynomial(-nc_log(rest)); }

FUNCTION real outer_erfinv_ratio(real rest) {
  const real w = -nc_log(rest);
  const real x = nc_log(w);
  const real nearer = erfinv_tail_polynomial(x);
  const real further = erfinv_far_tail_polynomial(x);
  const real ratio = nc_sqrt(w) * (x < real(3.6) ? nearer : further);
  return rest == real(0) ? TYPED(infinity)() : (rest < real(0) ? TYPED(not_a_number)() : ratio);
}

#define DEFINE_INVERSE(name, y, rest)                                                       \
  FUNCTION bool is_far_##name(real x) { return (rest) < real(0.00194); }                    \
  FUNCTION real near_##name(real x) { return keep_nan(x, (y)*central_erfinv_ratio(rest)); } \
  FUNCTION real far_##name(real x) { return (y)*outer_erfinv_ratio(rest); }                 \
  FUNCTION real nc_##name(real x) {                                                         \
    if (is_far_##name(x)) return far_##name(x);                                             \
    return near_##name(x);                                                                  \
  }
DEFINE_INVERSE(erfinv, x, (real(1) - x) * (real(1) + x))
DEFINE_INVERSE(ndtri, (x - real(0.5)) * (real(4) * TYPED(sqrt_half)), (real(4) * x) * (real(1) - x))
#undef DEFINE_INVERSE

// The Bessel functions of orders 0 and 1: power series near zero, and Hankel's form beyond (DLMF 10.8, 10.17, 10.40).

FUNCTION real near_j0(real x) { return multiply_add(x * x, j0_polynomial(x * x), real(1)); }
FUNCTION real near_j1(real x) { return x * j1_polynomial(x * x); }

FUNCTION real near_y0(real x) { return multiply_add(TYPED(two_over_pi) * nc_log(x), near_j0(x), y0_polynomial(x * x)); }

FUNCTION real near_y1(real x) {
  const real regular = multiply_add(TYPED(two_over_pi) * nc_log(x), near_j1(x), x * y1_polynomial(x * x));
  return x == real(0) ? -TYPED(infinity)() : regular - TYPED(two_over_pi) / x;
}

// sqrt(2) (P cos(a - pi / 4) - Q sin(a - pi / 4)), for the angle a of `quadrant` quarter turns plus r.
FUNCTION real hankel_wave(real in_phase, real quadrature, real r, i32 quadrant) {
  return multiply_add(in_phase + quadrature, cos_in_quadrant(r, quadrant),
                      (in_phase - quadrature) * sin_in_quadrant(r, quadrant));
}

// Each function lags j0 by some quarter turns. `finish` gives its value at x from the `value` at |x|.
#define DEFINE_OSCILLATING(name, order, lag, finish)                                                               \
  FUNCTION real reduced_##name(real x, real r, i32 quadrant) {                                                     \
    const real u = real(1) / native_abs(x);                                                                        \
    const real wave = hankel_wave(hankel##order##_p_polynomial(u * u), u * hankel##order##_q_polynomial(u * u), r, \
                                  (quadrant & 3) + 4 - (lag));                                                     \
    const real value = wave * (TYPED(inverse_sqrt_pi) / native_sqrt(native_abs(x)));                               \
    return finish;                                                                                                 \
  }                                                                                                                \
  FUNCTION bool is_far_##name(real x) { return native_abs(x) > real(5); }                                          \
  FUNCTION bool is_rare_##name(real x) { return is_huge_angle(x); }                                                \
  FUNCTION real far_##name(real x) {                                                                               \
    i32 quadrant;                                                                                                  \
    const real r = common_reduction(native_abs(x), quadrant);                                                      \
    return reduced_##name(x, r, quadrant);                                                                         \
  }                                                                                                                \
  RARE_FUNCTION real any_far_##name(real x) {                                                                      \
    i32 quadrant;                                                                                                  \
    const real r = any_reduction(native_abs(x), quadrant);                                                         \
    return reduced_##name(x, nc_isinf(x) ? real(0) : r, quadrant);                                                 \
  }                                                                                                                \
  FUNCTION real nc_##name(real x) {                                                                                \
    if (is_far_##name(x)) return any_far_##name(x);                                                                \
    return near_##name(x);                                                                                         \
  }
DEFINE_OSCILLATING(j0, 0, 0, value)
DEFINE_OSCILLATING(j1, 1, 1, times_sign(value, x))
DEFINE_OSCILLATING(y0, 0, 1, x < real(0) ? TYPED(not_a_number)() : value)
DEFINE_OSCILLATING(y1, 1, 2, x < real(0) ? TYPED(not_a_number)() : value)
#undef DEFINE_OSCILLATING

// scaled * exp(a) / sqrt(a), which is finite for a while after exp(a) has overflowed.
FUNCTION real growing(real a, real scaled) {
  return scaled_exp(a, -8) * (real(256) * scaled / native_sqrt(smaller(a, TYPED(exp_limit))));
}

FUNCTION real near_i0(real x) { return multiply_add(x * x, i0_polynomial(x * x), real(1)); }
FUNCTION real far_i0(real x) { return growing(native_abs(x), i0_far_polynomial(real(1) / native_abs(x))); }
DEFINE_RANGES(i0, 8)

FUNCTION real near_i1(real x) { return x * i1_polynomial(x * x); }
FUNCTION real far_i1(real x) {
  return times_sign(growing(native_abs(x), i1_far_polynomial(real(1) / native_abs(x))), x);
}
DEFINE_RANGES(i1, 8)

FUNCTION real near_k0(real x) { return multiply_add(-nc_log(x), near_i0(x), k0_polynomial(x * x)); }
FUNCTION real far_k0(real x) { return k0_far_polynomial(real(1) / x) / nc_sqrt(x) * decaying_exp(-native_abs(x)); }
DEFINE_RANGES(k0, 1)

FUNCTION real near_k1(real x) {
  const real regular = multiply_add(nc_log(x), near_i1(x), x * k1_polynomial(x * x));
  return x == real(0) ? TYPED(infinity)() : regular + real(1) / x;
}
FUNCTION real far_k1(real x) { return k1_far_polynomial(real(1) / x) / nc_sqrt(x) * decaying_exp(-native_abs(x)); }
DEFINE_RANGES(k1, 1)

// The circular functions and their inverses. An angle is first reduced to a number of quarter turns, the quadrant,
// and a rest r of about pi / 4 at most.

// Whether three parts of pi / 2 are too few for this angle. NaN counts as huge.
FUNCTION bool is_huge_angle(real x) { return !nc_less(native_abs(x), TYPED(power_of_two)(MANTISSA_BITS * 3 / 4 - 1)); }

// The rest of a non-negative angle that is not huge (Cody and Waite, 1980). The first subtraction is exact, and so
// is the second wherever it cancels.
FUNCTION real common_reduction(real x, OUT(i32) quadrant) {
  const real k = nearest_integer(x, TYPED(two_over_pi), quadrant);
  const double_word middle = exact_product(k, TYPED(half_pi_middle));
  return (cancel_product(x, k, TYPED(half_pi_high)) - middle.high) - multiply_add(k, TYPED(half_pi_low), middle.low);
}

RARE_FUNCTION real rare_reduction(real x, OUT(i32) quadrant) {
  quadrant = 0;
  if (!nc_isfinite(x)) return TYPED(not_a_number)();
  i32 exponent;
  const u64 significand = integer_significand(x, exponent);
  const ReducedAngle angle = reduce_huge_angle(significand, exponent);
  quadrant = i32(angle.quadrant);
  const real rest = scale_by(real(angle.magnitude), angle.exponent);
  return angle.negative ? -rest : rest;
}

FUNCTION real any_reduction(real x, OUT(i32) quadrant) {
  if (!is_huge_angle(x)) return common_reduction(x, quadrant);
  // A variable of its own, since one whose address reaches a call has to live in memory.
  i32 rare_quadrant;
  const real rest = rare_reduction(x, rare_quadrant);
  quadrant = rare_quadrant;
  return rest;
}

FUNCTION real reduced_sin(real r) { return multiply_add(r * (r * r), sin_polynomial(r * r), r); }

FUNCTION real reduced_cos(real r) {
  const real square = r * r;
  return multiply_add(square, multiply_add(square, cos_polynomial(square), real(-0.5)), real(1));
}

FUNCTION real sin_in_quadrant(real r, i32 quadrant) {
  const real sine = reduced_sin(r);
  const real cosine = reduced_cos(r);
  const real value = (quadrant & 1) != 0 ? cosine : sine;
  return (quadrant & 2) != 0 ? -value : value;
}

FUNCTION real cos_in_quadrant(real r, i32 quadrant) { return sin_in_quadrant(r, (quadrant & 3) + 1); }

FUNCTION real tan_in_quadrant(real r, i32 quadrant) {
  const real sine = reduced_sin(r);
  const real cosine = reduced_cos(r);
  const bool odd = (quadrant & 1) != 0;
  return accurate_quotient(odd ? -cosine : sine, odd ? sine : cosine);
}

// The three parts of a circular function. `symmetry` has the sign that the value for |x| is to be multiplied by.
#define DEFINE_CIRCULAR(name, symmetry)                             \
  FUNCTION bool is_rare_##name(real x) { return is_huge_angle(x); } \
  FUNCTION real common_##name(real x) {                             \
    i32 quadrant;                                                   \
    const real r = common_reduction(native_abs(x), quadrant);       \
    return times_sign(name##_in_quadrant(r, quadrant), symmetry);   \
  }                                                                 \
  FUNCTION real nc_##name(real x) {                                 \
    i32 quadrant;                                                   \
    const real r = any_reduction(native_abs(x), quadrant);          \
    return times_sign(name##_in_quadrant(r, quadrant), symmetry);   \
  }
DEFINE_CIRCULAR(sin, x)
DEFINE_CIRCULAR(cos, real(1))
DEFINE_CIRCULAR(tan, x)
#undef DEFINE_CIRCULAR

// `count` quarter turns plus `angle`, for a count of 0, 1 or 2.
FUNCTION real plus_quarter_turns(real count, real angle) {
  return multiply_add(count, TYPED(half_pi_high), multiply_add(count, TYPED(half_pi_middle), angle));
}

// asin |x| up to one half. Beyond, where that has a singularity ahead, acos |x|, which is 2 asin sqrt((1 - |x|) / 2).
FUNCTION real asin_or_acos(real x) {
  const real magnitude = native_abs(x);
  const bool outer = magnitude > real(0.5);
  const real square = outer ? multiply_add(magnitude, real(-0.5), real(0.5)) : x * x;
  const real root = accurate_root(square);
  const real s = outer ? root + root : magnitude;
  return multiply_add(s * square, asin_polynomial(square), s);
}

FUNCTION real nc_asin(real x) {
  const real angle = asin_or_acos(x);
  return times_sign(native_abs(x) > real(0.5) ? plus_quarter_turns(real(1), -angle) : angle, x);
}

FUNCTION real nc_acos(real x) {
  const real angle = times_sign(asin_or_acos(x), x);
  const bool outer = native_abs(x) > real(0.5);
  return plus_quarter_turns(outer ? (x < real(0) ? real(2) : real(0)) : real(1), outer ? angle : -angle);
}

// For s in [0, 1].
FUNCTION real reduced_atan(real s) { return multiply_add(s * (s * s), atan_polynomial(s * s), s); }

FUNCTION real nc_atan(real x) {
  const real magnitude = native_abs(x);
  const real inverse = real(1) / magnitude;
  const bool steep = magnitude > real(1);
  const real angle = reduced_atan(steep ? inverse : magnitude);
  return times_sign(steep ? plus_quarter_turns(real(1), -angle) : angle, x);
}

FUNCTION real nc_atan2(real y, real x) {
  const real rise = native_abs(y);
  const real run = native_abs(x);
  const bool steep = rise > run;
  const real slope = (steep ? run : rise) / (steep ? rise : run);
  // Two zeros, or two infinities, have no quotient.
  const real angle = reduced_atan(nc_equal(rise, run) ? (run == real(0) ? real(0) : real(1)) : slope);
  const real count = steep ? real(1) : real(1) - times_sign(real(1), x);
  return nc_copysign(plus_quarter_turns(count, times_sign(steep ? -angle : angle, x)), y);
}

FUNCTION real nc_angle(real x) { return keep_nan(x, nc_signbit(x) ? real(2) * TYPED(half_pi_high) : real(0)); }

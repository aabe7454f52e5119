// The gamma function, its logarithm, and that logarithm's derivative. Below 1/2 they reflect about it.

// sin(pi r) / pi, for |r| <= 1/2.
FUNCTION real reduced_sin_pi(real r) { return multiply_add(r * (r * r), sin_pi_polynomial(r * r), r); }

// What Stirling's formula lacks of log(gamma(z)), for z >= 7.
FUNCTION real stirling_error(real z) {
  const real inverse = real(1) / z;
  return inverse * stirling_polynomial(inverse * inverse);
}

// t - log(1 + t), given 1 + t as well.
FUNCTION real log_deficit(real t, real ratio) {
  if (t > real(-0.29) && t < real(0.41)) return -(t * t) * log_polynomial(t);
  return nc_isinf(t) ? t : t - nc_log(ratio);
}

FUNCTION real reflected(real x) { return x < real(0.5) ? real(1) - x : x; }

// gammaln(x), given that of `reflected(x)`.
FUNCTION real unreflected_gammaln(real x, real value) {
  real k;
  const real sine = native_abs(reduced_sin_pi(x - native_round(x)));
  const real f = log_parts(sine, k);
  const real mirrored = sine == real(0) ? TYPED(infinity)() : -log_from_parts(f, k) - value;
  return x < real(0.5) ? mirrored : value;
}

FUNCTION real near_gammaln(real x) {
  const real z = reflected(x);
  return unreflected_gammaln(x, multiply_add(z - real(1), z - real(2), real(0)) * gammaln_polynomial(normal_log(z)));
}

FUNCTION real far_gammaln(real x) {
  const real z = reflected(x);
  const real small_terms = stirling_error(z) + (TYPED(log_sqrt_two_pi) - real(0.5));
  const real value = unreflected_gammaln(x, multiply_add(z - real(0.5), normal_log(z) - real(1), small_terms));
  return nc_isinf(x) ? TYPED(infinity)() : value;
}
DEFINE_RANGES(gammaln, 7)

// From gamma(1 + r) by the recurrence, whose factors are exact, and so are the factorials.
FUNCTION real near_gamma(real x) {
  const real whole = native_round(x);
  const real r = x - whole;
  const bool rises = whole > real(0);
  const real factors = rises ? whole - real(1) : -whole;
  const real direction = rises ? real(-1) : real(1);
  real product = rises ? real(1) : x;
  UNROLL
  for (i32 k = 1; k <= 12; ++k) product *= real(k) <= factors ? multiply_add(direction, real(k), x) : real(1);
  const real reciprocal = multiply_add(r, reciprocal_gamma_polynomial(r), real(1));
  const real value = (rises ? product : real(1)) / (rises ? reciprocal : product * reciprocal);
  return both(r == real(0), x < real(0)) ? TYPED(not_a_number)() : value;
}

// Stirling's formula, with the exponent in double words. gamma(-z) = -pi / (z sin(pi z) gamma(z)).
FUNCTION real far_gamma(real x) {
  const real z = smaller(native_abs(x), real(200));
  const double_word power = extended_product(extended_log(z), z - real(0.5));
  const double_word constant = make_double_word(TYPED(log_sqrt_two_pi), TYPED(log_sqrt_two_pi_low));
  const double_word sum = extended_sum(power, extended_sum(exact_sum(-z, stirling_error(z)), constant));
  const real value = extended_exp(ordered_sum(times_sign(sum.high, x), times_sign(sum.low, x)));

  const real whole = native_round(x);
  const real sine = reduced_sin_pi(x - whole);
  const real mirrored = value / (z * (native_round(real(0.5) * whole) * real(2) == whole ? sine : -sine));
  const real factorial = native_round(value);
  return x < real(0) ? (x == whole ? TYPED(not_a_number)() : mirrored) : (x == whole ? factorial : value);
}
DEFINE_RANGES(gamma, 12)

// digamma(x), given that of `reflected(x)`.
FUNCTION real unreflected_digamma(real x, real value) {
  const real r = x == real(0) ? x : x - native_round(x);
  const real cotangent = TYPED(pi) * reduced_sin_pi(real(0.5) - native_abs(r)) / reduced_sin_pi(native_abs(r));
  const real mirrored = both(r == real(0), x < real(0)) ? TYPED(not_a_number)() : value - times_sign(cotangent, r);
  return x < real(0.5) ? mirrored : value;
}

FUNCTION real near_digamma(real x) {
  const real z = reflected(x);
  const real distance = (z - TYPED(digamma_root)) - TYPED(digamma_root_low);
  return unreflected_digamma(x, distance * digamma_polynomial(normal_log(z)));
}

FUNCTION real far_digamma(real x) {
  const real z = reflected(x);
  const real u = real(1) / z;
  return unreflected_digamma(x, nc_log(z) - u * multiply_add(u, digamma_far_polynomial(u * u), real(0.5)));
}
DEFINE_RANGES(digamma, 7)

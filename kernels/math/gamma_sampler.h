// Gamma draws in one precision (Marsaglia and Tsang, "A simple method for generating gamma variables", 2000).
// It consumes the macros `real` and `TYPED`.

// One attempt at `scale` times a draw, or at the logarithm of that. It gives NaN if it fails, and does not branch
// where the shape and `logarithm` are fixed.
FUNCTION real gamma_attempt(real shape, real scale, bool logarithm, real normal, real unit) {
  const bool is_small = shape < real(1);
  const real d = (is_small ? shape + real(1) : shape) - real(0.3333333333333333);
  const real root = multiply_add(normal, real(1) / native_sqrt(real(9) * d), real(1));
  const real w = root - real(1);

  // The test's threshold is 3 d times what log(1 + w) has beyond its first three terms.
  const real square = w * w;
  const real direct = (normal_log(root) - w) + square * multiply_add(w, real(-0.3333333333333333), real(0.5));
  const real series =
      (square * square) * multiply_add(multiply_add(w, real(-0.16666666666666666), real(0.2)), w, real(-0.25));
  const real excess = multiply_add(real(3) * d, native_abs(w) < real(0.002) ? series : direct, -normal_log(unit));

  // A small shape needs a further factor of exp(-e / shape) for an exponential e, and the excess of a success is one.
  real value = (d * scale) * (root * root * root);
  if (logarithm) {
    value = nc_log(value) - (is_small ? excess / shape : real(0));
  } else if (is_small) {
    value *= decaying_exp(-native_abs(excess) / shape);
  }
  return both(root > real(0), excess > real(0)) ? value : TYPED(not_a_number)();
}

// Draws those of a block's two values that are still NaN, from `first_attempt` on.
FUNCTION void gamma_pair(Words origin, u32 first_attempt, real shape_a, real shape_b, real scale, bool logarithm,
                         INOUT(real) a, INOUT(real) b) {
  NO_UNROLL
  for (u32 attempt = first_attempt; attempt < most_attempts && (is_nan(a) || is_nan(b)); ++attempt) {
    real normal_a, normal_b, unit_a, unit_b;
    gamma_candidates(attempt_words(origin, attempt), normal_a, normal_b, unit_a, unit_b);
    if (is_nan(a)) a = gamma_attempt(shape_a, scale, logarithm, normal_a, unit_a);
    if (is_nan(b)) b = gamma_attempt(shape_b, scale, logarithm, normal_b, unit_b);
  }
}

#undef real
#undef TYPED

// The activations of neural networks. Each keeps its relative accuracy in the tail, and has its limit at infinity.

FUNCTION real nc_relu(real x) { return x < real(0) ? real(0) : x; }
FUNCTION real nc_leaky_relu(real x, real slope) { return x < real(0) ? x * slope : x; }

FUNCTION real nc_elu(real x, real alpha) {
  const real negative = alpha * nc_expm1(x);
  return x < real(0) ? negative : x;
}

FUNCTION real nc_sigmoid(real x) {
  const real decay = decaying_exp(-native_abs(x));
  return (x < real(0) ? decay : real(1)) / (real(1) + decay);
}

FUNCTION real nc_softplus(real x) { return nc_relu(x) + nc_log1p(decaying_exp(-native_abs(x))); }

// x times a weight that has underflowed to zero long before x is infinite.
FUNCTION real weighted(real x, real weight) { return (x < -TYPED(exp_limit) ? -TYPED(exp_limit) : x) * weight; }

FUNCTION real nc_silu(real x) { return weighted(x, nc_sigmoid(x)); }

// The chance that a standard normal number exceeds a >= 0. The square is exact, since the exponential would magnify
// its rounding.
FUNCTION real normal_tail(real a) {
  const real bounded = a > real(40) ? real(40) : a;
  const double_word exponent = exact_product(bounded, real(-0.5) * bounded);
  const real t = real(4) / (real(4) + bounded);
  const real scaled = t * normal_tail_polynomial(multiply_add(real(2), t, real(-1)));
  return multiply_add(scaled, exponent.low, scaled) * decaying_exp(exponent.high);
}

FUNCTION real nc_gelu(real x) {
  const real tail = normal_tail(native_abs(x));
  return weighted(x, x < real(0) ? tail : real(1) - tail);
}

// Hendrycks and Gimpel's approximation, with (1 + tanh(y)) / 2 written as sigmoid(2 y).
FUNCTION real gelu_cubic(real x) { return x * multiply_add(real(0.044715) * x, x, real(1)); }
FUNCTION real nc_gelu_tanh(real x) { return weighted(x, nc_sigmoid(TYPED(sqrt_eight_over_pi) * gelu_cubic(x))); }

FUNCTION real activate(i32 activation, real x) {
  if (activation == relu_activation) return nc_relu(x);
  if (activation == gelu_activation) return nc_gelu(x);
  if (activation == gelu_tanh_activation) return nc_gelu_tanh(x);
  if (activation == silu_activation) return nc_silu(x);
  if (activation == sigmoid_activation) return nc_sigmoid(x);
  if (activation == tanh_activation) return nc_tanh(x);
  return x;
}

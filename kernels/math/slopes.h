// The derivatives of the activations, for the kernels that find several gradients at once. They include this file
// after math.h, with `real` defined.

// The slope of x * sigmoid(u), where that of u is `rise`.
FUNCTION real gate_slope(real x, real u, real rise) {
  const real gate = nc_sigmoid(u);
  const real bend = gate * (real(1) - gate);
  return gate + bend * (is_nonzero(bend) ? x * rise : real(0));
}

FUNCTION real gelu_slope(real x) {
  const real tail = normal_tail(native_abs(x));
  const real bounded = native_abs(x) > real(40) ? real(40) : x;
  const real density = decaying_exp(real(-0.5) * bounded * bounded) * real(0.3989422804014326779);
  return (x < real(0) ? tail : real(1) - tail) + bounded * density;
}

FUNCTION real gelu_tanh_slope(real x) {
  const real scale = real(1.5957691216057307118);  // sqrt(8 / pi)
  const real curve = real(0.044715) * x * x;
  return gate_slope(x, scale * (x * (curve + real(1))), scale * multiply_add(real(3), curve, real(1)));
}

// `g` times the slope of `activate` at `x`, where its value is `y`.
FUNCTION real times_slope(i32 activation, real x, real y, real g) {
  if (activation == relu_activation) return nc_less_equal(y, real(0)) ? real(0) : g;
  if (activation == gelu_activation) return g * gelu_slope(x);
  if (activation == gelu_tanh_activation) return g * gelu_tanh_slope(x);
  if (activation == silu_activation) return g * gate_slope(x, x, real(1));
  if (activation == sigmoid_activation) return g * (y * (real(1) - y));
  if (activation == tanh_activation) return g * ((real(1) - y) * (real(1) + y));
  return g;
}

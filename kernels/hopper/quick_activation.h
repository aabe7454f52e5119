// The activations for a result of 16 bits, while the tensor cores wait. They take their reciprocals and exponentials
// from the hardware, so they have no branch and half the instructions. The relative error is under 2^-14, in the tails
// too.

FUNCTION f32 quick_reciprocal(f32 x) {
  f32 result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// exp(-rate x), down to the subnormal numbers.
FUNCTION f32 quick_decay(f32 rate, f32 x) {
  f32 result;
  asm("ex2.approx.f32 %0, %1;" : "=f"(result) : "f"(x * (-rate * log2_e_f32)));
  return result;
}

// The sigmoid of `rate * x`.
FUNCTION f32 quick_sigmoid(f32 rate, f32 x) {
  const f32 decay = quick_decay(rate, native_abs(x));
  return (x < 0 ? decay : 1.0f) * quick_reciprocal(1 + decay);
}

FUNCTION f32 quick_gelu(f32 x) {
  const f32 t = quick_reciprocal(multiply_add(native_abs(x), 0.25f, 1.0f));
  const f32 tail = t * normal_tail_polynomial(multiply_add(2.0f, t, -1.0f)) * quick_decay(0.5f, x * x);
  return weighted(x, x < 0 ? tail : 1 - tail);
}

FUNCTION f32 quick_gelu_tanh(f32 x) { return weighted(x, quick_sigmoid(sqrt_eight_over_pi_f32, gelu_cubic(x))); }

// Near zero, where the quotient cancels, two terms of the series are enough.
FUNCTION f32 quick_tanh(f32 x) {
  const f32 decay = quick_decay(2, native_abs(x));
  const f32 far = times_sign((1 - decay) * quick_reciprocal(1 + decay), x);
  return native_abs(x) < 0.0625f ? x * multiply_add(x * x, -1.0f / 3, 1.0f) : far;
}

FUNCTION f32 quickly_activated(i32 activation, f32 x) {
  switch (activation) {
    case gelu_activation: return quick_gelu(x);
    case gelu_tanh_activation: return quick_gelu_tanh(x);
    case silu_activation: return weighted(x, quick_sigmoid(1, x));
    case sigmoid_activation: return quick_sigmoid(1, x);
    case tanh_activation: return quick_tanh(x);
    default: return activate(activation, x);
  }
}

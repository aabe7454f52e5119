// The rules of softmax and of the norms along rows.

#include "numcore/nn/normalization.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

Tensor wide(const Tensor& x) { return in_dtype("gradient", x, compute_type(x.dtype())); }
Tensor row_sum(const Tensor& x) { return sum(x, {.axis = 1, .keepdims = true}); }
Tensor row_mean(const Tensor& x) { return mean(x, {.axis = 1, .keepdims = true}); }

Pullback norm_pullback(const Normalize& norm, const Inputs& inputs) {
  return [rows = norm.sum != nullptr ? Saved::result(*norm.sum) : Saved(norm.source), weight = Saved(norm.weight),
          weight_slot = inputs[norm.weight], bias_slot = inputs[norm.bias], residual_slot = inputs[norm.residual],
          is_centred = norm.normalizer == Normalizer::layer,
          epsilon = norm.epsilon](std::span<const Tensor> cotangents, Gradients& gradients) {
    Tensor total = cotangents.size() > 1 ? cotangents[1] : Tensor();
    if (cotangents[0].defined()) {
      const Tensor g = wide(cotangents[0]);
      const Tensor x = is_centred ? wide(*rows) - row_mean(wide(*rows)) : wide(*rows);
      const Tensor scale = rsqrt(row_mean(square(x)) + epsilon);
      const Tensor unit = x * scale;
      gradients.set(bias_slot, g);
      if (gradients.wants(weight_slot)) gradients.set(weight_slot, g * unit);
      const Tensor h = weight ? g * *weight : g;
      const Tensor own = ((is_centred ? h - row_mean(h) : h) - unit * row_mean(h * unit)) * scale;
      total = total.defined() ? own + total : own;
    }
    gradients.set(0, total);
    gradients.set(residual_slot, total);
  };
}

}  // namespace

Pullback pullback_of(const Normalize& normalize, const Inputs& inputs) {
  const Normalizer normalizer = normalize.normalizer;
  if (normalizer == Normalizer::layer || normalizer == Normalizer::rms) return norm_pullback(normalize, inputs);
  if (normalizer == Normalizer::softmax_terms) {
    // The maximum is only a shift, which cancels wherever the terms are used; so it counts as a constant.
    return [rows = Saved(normalize.source)](std::span<const Tensor> g, Gradients& gradients) {
      gradients.set(0, nn::softmax(wide(*rows)) * narrow(g[0], 1, 1, 1));
    };
  }
  return [normalizer, result = Saved::result(normalize.out)](std::span<const Tensor> cotangents, Gradients& gradients) {
    const Tensor y = wide(*result);
    const Tensor g = wide(cotangents[0]);
    gradients.set(0, normalizer == Normalizer::softmax ? y * (g - row_sum(g * y)) : g - exp(y) * row_sum(g));
  };
}

}  // namespace numcore

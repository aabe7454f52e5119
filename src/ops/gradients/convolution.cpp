// The rules of convolutions. A convolution, its transpose and the gradient of its weights are each other's gradients.

#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

using Slidings = std::array<Sliding, 2>;

Tensor convolved(const Tensor& source, const Tensor& weights, const Slidings& sliding, bool transposed,
                 const Shape& shape) {
  Tensor out = new_tensor("gradient", shape, source.dtype(), source.device());
  apply(Convolution{source, weights, nullptr, sliding, transposed, out});
  return out;
}

Tensor filter_gradient(const Tensor& at_positions, const Tensor& at_steps, const Slidings& sliding,
                       const Shape& weights) {
  const Shape shape{weights[0], at_steps.shape()[2], at_positions.shape()[2], weights[3], weights[4]};
  Tensor out = new_tensor("gradient", shape, at_steps.dtype(), at_steps.device());
  apply(FilterGradient{at_positions, at_steps, sliding, out});
  return out;
}

}  // namespace

Pullback pullback_of(const Convolution& convolution, const Inputs& inputs) {
  return [source = inputs.save_for(convolution.weights, convolution.source),
          weights = inputs.save_for(convolution.source, convolution.weights), source_shape = convolution.source.shape(),
          weights_shape = convolution.weights.shape(), bias = inputs[convolution.bias], sliding = convolution.sliding,
          transposed = convolution.transposed](std::span<const Tensor> cotangents, Gradients& gradients) {
    const Tensor& g = cotangents[0];
    gradients.set(bias, g);
    if (gradients.wants(0))
      gradients.set(0, convolved(g, swapaxes(*weights, 1, 2), sliding, !transposed, source_shape));
    if (!gradients.wants(1)) return;
    gradients.set(1, transposed ? swapaxes(filter_gradient(g, *source, sliding, weights_shape), 1, 2)
                                : filter_gradient(*source, g, sliding, weights_shape));
  };
}

Pullback pullback_of(const FilterGradient& gradient, const Inputs& inputs) {
  return [at_positions = inputs.save_for(gradient.at_steps, gradient.at_positions),
          at_steps = inputs.save_for(gradient.at_positions, gradient.at_steps),
          positions_shape = gradient.at_positions.shape(), steps_shape = gradient.at_steps.shape(),
          sliding = gradient.sliding](std::span<const Tensor> g, Gradients& gradients) {
    if (gradients.wants(0))
      gradients.set(0, convolved(*at_steps, swapaxes(g[0], 1, 2), sliding, true, positions_shape));
    if (gradients.wants(1)) gradients.set(1, convolved(*at_positions, g[0], sliding, false, steps_shape));
  };
}

}  // namespace numcore

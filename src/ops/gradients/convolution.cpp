// The rule of convolutions: both gradients are convolutions too.

#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

using Slidings = std::array<Sliding, 2>;

/// The images become the channels, and each step of the filter a tap.
Tensor weight_gradient(const Tensor& at_positions, const Tensor& at_steps, Slidings sliding, const Shape& weights) {
  for (Sliding& along : sliding) std::swap(along.stride, along.dilation);
  const Shape shape{at_positions.shape()[2], weights[0], at_steps.shape()[2], weights[3], weights[4]};
  Tensor out = new_tensor("gradient", shape, at_steps.dtype(), at_steps.device());
  apply(Convolution{swapaxes(at_positions, 0, 2), moveaxis(at_steps, 0, 2), nullptr, sliding, false, out});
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
    if (gradients.wants(0)) {
      const Tensor out = new_tensor("gradient", source_shape, g.dtype(), g.device());
      apply(Convolution{g, swapaxes(*weights, 1, 2), nullptr, sliding, !transposed, out});
      gradients.set(0, out);
    }
    if (!gradients.wants(1)) return;
    gradients.set(1, transposed ? swapaxes(weight_gradient(g, *source, sliding, weights_shape), 0, 1)
                                : moveaxis(weight_gradient(*source, g, sliding, weights_shape), 0, 2));
  };
}

}  // namespace numcore

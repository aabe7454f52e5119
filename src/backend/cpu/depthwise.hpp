// Convolutions whose filters each read one channel.
#pragma once

#include "backend/cpu/layer_loops.hpp"
#include "backend/layer_primitives.hpp"

namespace numcore::cpu {

/// Axis 0 or 1 of an ordinary convolution, whose source has the strides of `source`.
[[nodiscard]] inline WindowAxis window_axis(const Convolution& convolution, const Tensor& source, int axis) {
  const Sliding& sliding = convolution.sliding[static_cast<std::size_t>(axis)];
  const Index outputs = convolution.out.shape()[3 + axis];
  const Index taps = convolution.weights.shape()[3 + axis];
  return {source.shape()[3 + axis],         source.strides()[3 + axis],      outputs,        taps,
          outputs > 1 ? sliding.stride : 1, taps > 1 ? sliding.dilation : 1, sliding.padding};
}

/// For an ordinary convolution.
void run_depthwise(const Convolution& convolution);

}  // namespace numcore::cpu

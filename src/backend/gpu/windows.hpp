// What the planners of convolutions and of their gradients share.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "backend/gpu/layer_kernels.hpp"
#include "backend/gpu/products.hpp"
#include "backend/layer_primitives.hpp"
#include "core/format.hpp"

namespace numcore::gpu {

inline std::int32_t checked_count(std::int64_t count, const char* what) {
  if (count >= POSITION_LIMIT) {
    fail(ErrorKind::unsupported, "convolution: a GPU takes fewer than 2^30 {}, not {}; split the input", what, count);
  }
  return static_cast<std::int32_t>(count);
}

/// Axis 0 or 1 of filters like `weights` that join the positions of one tensor to the steps of another. Its
/// `out_stride` is left to the caller.
[[nodiscard]] inline block::WindowAxis window_axis(const std::array<Sliding, 2>& slidings, const Tensor& at_positions,
                                                   const Tensor& at_steps, const Tensor& weights, int axis) {
  const Sliding& sliding = slidings[static_cast<std::size_t>(axis)];
  const std::int64_t extent = at_positions.shape()[3 + axis];
  const std::int64_t outputs = at_steps.shape()[3 + axis];
  const std::int64_t taps = weights.shape()[3 + axis];
  const std::int64_t stride = outputs > 1 ? sliding.stride : 1;
  const std::int64_t dilation = taps > 1 ? sliding.dilation : 1;
  const std::int64_t reach = (outputs - 1) * stride + (taps - 1) * dilation;
  checked_count(std::max(extent, reach + std::abs(sliding.padding)), "positions along a padded axis");
  return {.source_stride = at_positions.strides()[3 + axis] * element_bytes(at_positions.dtype()),
          .out_stride = 0,
          .extent = narrowed(extent),
          .outputs = narrowed(outputs),
          .taps = narrowed(taps),
          .stride = narrowed(stride),
          .dilation = narrowed(dilation),
          .padding = narrowed(sliding.padding)};
}

}  // namespace numcore::gpu

#include "backend/phases.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"

namespace numcore {
namespace {

/// `count` positions along an axis.
struct Selection {
  std::int64_t first;
  std::int64_t count;
  std::int64_t step;
};

/// A phase along one axis.
struct Phase {
  Selection outputs;
  Selection taps;
  Sliding sliding;
};

/// Those that have both outputs and taps.
std::vector<Phase> phases_along(const Convolution& convolution, int axis) {
  const auto [stride, dilation, padding] = convolution.sliding[static_cast<std::size_t>(axis)];
  const std::int64_t outputs = convolution.out.shape()[3 + axis];
  const std::int64_t taps = convolution.weights.shape()[3 + axis];
  // Taps a period apart reach the same outputs, from inputs that are `spacing` apart.
  const std::int64_t period = stride / std::gcd(stride, dilation);
  const std::int64_t spacing = dilation / std::gcd(stride, dilation);

  std::vector<Phase> phases;
  for (std::int64_t tap = 0; tap < std::min(taps, period); ++tap) {
    const std::int64_t shift = tap * dilation - padding;
    const std::int64_t first = (shift % stride + stride) % stride;
    if (first >= outputs) continue;
    // A later tap reads an earlier input, so they are taken backward.
    const std::int64_t later = (taps - 1 - tap) / period;
    phases.push_back({{first, ceil_div(outputs - first, stride), stride},
                      {tap + later * period, later + 1, -period},
                      {1, spacing, later * spacing + (shift - first) / stride}});
  }
  return phases;
}

std::int64_t outputs_of(const std::vector<Phase>& phases) {
  std::int64_t count = 0;
  for (const Phase& phase : phases) count += phase.outputs.count;
  return count;
}

/// A view of some positions along the last two axes.
Tensor select(const Tensor& x, Selection down, Selection across) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  const std::int64_t offset = down.first * strides[-2] + across.first * strides[-1];
  shape[-2] = down.count;
  shape[-1] = across.count;
  strides[-2] *= down.count > 1 ? down.step : 1;
  strides[-1] *= across.count > 1 ? across.step : 1;
  return strided_view(x, shape, strides, offset);
}

}  // namespace

void for_each_phase(const Convolution& convolution, FunctionRef<void(const Convolution&)> convolve,
                    FunctionRef<void(const Map&)> fill) {
  if (!convolution.transposed) return convolve(convolution);
  const Tensor& out = convolution.out;
  const std::vector<Phase> rows = phases_along(convolution, 0);
  const std::vector<Phase> columns = phases_along(convolution, 1);
  if (outputs_of(rows) < out.shape()[-2] || outputs_of(columns) < out.shape()[-1]) {
    const MapInput unreached = convolution.bias != nullptr ? MapInput(convolution.bias) : MapInput(ElementBits{});
    fill({Function::identity, compute_type(out.dtype()), {unreached}, out});
  }
  for (const Phase& down : rows) {
    for (const Phase& across : columns) {
      convolve({convolution.source,
                select(convolution.weights, down.taps, across.taps),
                convolution.bias,
                {down.sliding, across.sliding},
                false,
                select(out, down.outputs, across.outputs)});
    }
  }
}

}  // namespace numcore

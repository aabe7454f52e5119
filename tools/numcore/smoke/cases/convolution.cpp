// Convolutions and the gradients of their weights, over dtypes, the edges of tiles and images, strides, dilations,
// groups, views and long filters.

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

// In epsilons of the sum of the terms' sizes. Tensor cores truncate as they accumulate.
constexpr double sum_epsilons = 8;
constexpr double tensor_core_epsilons = 32;

/// Down, and across.
using Pair = std::array<std::int64_t, 2>;

struct Layer {
  Shape x;
  Shape w;
  Pair stride = {1, 1};
  Pair padding = {0, 0};
  Pair dilation = {1, 1};
  std::int64_t groups = 1;
  bool transposed = false;
  Pair output_padding = {0, 0};
  bool has_bias = true;

  [[nodiscard]] std::int64_t filters() const { return transposed ? w[1] * groups : w[0]; }

  [[nodiscard]] std::int64_t outputs(std::size_t axis) const {
    const int at = 2 + static_cast<int>(axis);
    const std::int64_t reach = (w[at] - 1) * dilation[axis] + 1;
    return transposed ? (x[at] - 1) * stride[axis] + reach + output_padding[axis] - 2 * padding[axis]
                      : (x[at] + 2 * padding[axis] - reach) / stride[axis] + 1;
  }

  /// For each tap along an axis, the pairs of an input and an output that it joins.
  [[nodiscard]] std::vector<std::vector<Pair>> links(std::size_t axis) const {
    const int at = 2 + static_cast<int>(axis);
    std::vector<std::vector<Pair>> by_tap(w[at]);
    for (std::int64_t tap = 0; tap < w[at]; ++tap) {
      for (std::int64_t step = 0; step < (transposed ? x[at] : outputs(axis)); ++step) {
        const std::int64_t position = step * stride[axis] + tap * dilation[axis] - padding[axis];
        if (position < 0 || position >= (transposed ? outputs(axis) : x[at])) continue;
        by_tap[tap].push_back(transposed ? Pair{step, position} : Pair{position, step});
      }
    }
    return by_tap;
  }
};

Expected evaluate(const Layer& layer, Arrays arrays) {
  const Shape shape{layer.x[0], layer.filters(), layer.outputs(0), layer.outputs(1)};
  const std::int64_t channels = layer.x[1] / layer.groups;
  const std::int64_t filters = layer.filters() / layer.groups;
  const std::int64_t pixels = shape[2] * shape[3];
  const std::int64_t in_width = layer.x[3];
  const std::int64_t out_width = shape[3];
  const auto rows = layer.links(0);
  const auto columns = layer.links(1);

  std::vector<Real> sums;
  std::vector<Real> scales;
  for (std::int64_t plane = 0; plane < shape[0] * shape[1]; ++plane) {
    const std::int64_t filter = plane % shape[1];
    const Real bias = layer.has_bias ? arrays[2].values[filter].real() : 0;
    sums.resize(sums.size() + pixels, bias);
    scales.resize(sums.size(), std::abs(bias) + 1e-30L);
    for (std::int64_t within = 0; within < channels; ++within) {
      const std::int64_t channel = filter / filters * channels + within;
      const Number* image = &arrays[0].values[(plane / shape[1] * layer.x[1] + channel) * layer.x[2] * in_width];
      const std::int64_t pair = layer.transposed ? channel * filters + filter % filters : filter * channels + within;
      const Number* weight = &arrays[1].values[pair * layer.w[2] * layer.w[3]];
      for (const auto& down : rows) {
        for (const auto& across : columns) {
          const Real factor = (weight++)->real();
          for (const auto& [in_y, out_y] : down) {
            for (const auto& [in_x, out_x] : across) {
              const Real term = factor * image[in_y * in_width + in_x].real();
              sums[plane * pixels + out_y * out_width + out_x] += term;
              scales[plane * pixels + out_y * out_width + out_x] += std::isfinite(term) ? std::abs(term) : 0;
            }
          }
        }
      }
    }
  }
  return {{shape, {sums.begin(), sums.end()}}, scales};
}

Case layer_case(DType dtype, const Layer& layer, View x_view = View::dense, View w_view = View::dense,
                const Values& values = uniform(-2, 2)) {
  const auto pair = [](Pair both) { return text('[', both[0], ", ", both[1], ']'); };
  std::vector<Input> inputs{{dtype, layer.x, x_view, values}, {dtype, layer.w, w_view, uniform(-2, 2)}};
  if (layer.has_bias) inputs.push_back({dtype, {layer.filters()}, View::dense, uniform(-2, 2)});
  return {.expression = text(layer.transposed ? "nn.conv_transpose2d" : "nn.conv2d", "(a, b, ",
                             layer.has_bias ? "c" : "None", ", ", pair(layer.stride), ", ", pair(layer.padding),
                             ", dilation=", pair(layer.dilation), ", groups=", layer.groups,
                             layer.transposed ? ", output_padding=" + pair(layer.output_padding) : "", ')'),
          .inputs = std::move(inputs),
          .result = dtype,
          .reference = [layer](Arrays arrays) { return evaluate(layer, arrays); },
          .epsilons = is_narrow(dtype) ? tensor_core_epsilons : sum_epsilons};
}

/// The gradient of the weights, for the cotangent that is the third array.
Expected evaluate_gradient(const Layer& layer, Arrays arrays) {
  const Shape& out = arrays[2].shape;
  const std::int64_t channels = layer.x[1] / layer.groups;
  const std::int64_t filters = out[1] / layer.groups;
  const auto rows = layer.links(0);
  const auto columns = layer.links(1);
  Expected expected{{layer.w, {}}};
  for (std::int64_t pair = 0; pair < layer.w[0] * layer.w[1]; ++pair) {
    const std::int64_t outer = pair / layer.w[1];
    const std::int64_t channel = layer.transposed ? outer : outer / filters * channels + pair % channels;
    const std::int64_t filter = layer.transposed ? outer / channels * filters + pair % filters : outer;
    for (const auto& down : rows) {
      for (const auto& across : columns) {
        Real sum = 0;
        Real scale = 1e-30L;
        for (std::int64_t image = 0; image < out[0]; ++image) {
          const Number* x = &arrays[0].values[(image * layer.x[1] + channel) * layer.x[2] * layer.x[3]];
          const Number* g = &arrays[2].values[(image * out[1] + filter) * out[2] * out[3]];
          for (const auto& [in_y, out_y] : down) {
            for (const auto& [in_x, out_x] : across) {
              const Real term = x[in_y * layer.x[3] + in_x].real() * g[out_y * out[3] + out_x].real();
              sum += term;
              scale += std::isfinite(term) ? std::abs(term) : 0;
            }
          }
        }
        expected.array.values.emplace_back(sum);
        expected.scales.push_back(scale);
      }
    }
  }
  return expected;
}

Case gradient_case(DType dtype, Layer layer, View view = View::dense, const Values& values = uniform(-2, 2)) {
  layer.has_bias = false;
  Case test = layer_case(dtype, layer, view, View::dense, values);
  test.expression = text("grad(sum(", test.expression, " * c), b)");
  test.inputs.push_back(
      {dtype, {layer.x[0], layer.filters(), layer.outputs(0), layer.outputs(1)}, View::dense, uniform(-2, 2)});
  test.reference = [layer](Arrays arrays) { return evaluate_gradient(layer, arrays); };
  return test;
}

void add_gradients(Cases& cases, DType dtype) {
  const Layer tiled{{3, 7, 9, 10}, {13, 7, 3, 3}, {1, 1}, {1, 1}};
  const Layer depthwise{{3, 4, 19, 23}, {4, 1, 3, 3}, {1, 1}, {1, 1}, {1, 1}, 4};
  for (const Layer& layer : {tiled, depthwise}) {
    cases.add(gradient_case(dtype, layer), /*also_specialized=*/dtype == f32);
    cases.add(gradient_case(dtype, layer, View::cropped, sprinkled(uniform(-2, 2), not_finite(), 2000)));
    if (dtype != f32) continue;
    for (const View view : {View::misaligned, View::reversed, View::transposed})
      cases.add(gradient_case(dtype, layer, view));
  }
  if (dtype != f32 && dtype != bf16) return;
  for (const Layer& layer : std::vector<Layer>{
           {{1, 33, 5, 4}, {65, 33, 3, 3}},
           {{2, 3, 2, 3}, {193, 3, 1, 1}},
           {{70, 5, 3, 3}, {9, 5, 3, 3}},
           {{2, 6, 20, 23}, {9, 2, 3, 2}, {2, 3}, {1, 4}, {3, 2}, 3},
           {{2, 16, 20, 23}, {12, 8, 3, 2}, {2, 3}, {1, 4}, {3, 2}, 2},
           {{1, 2, 4, 4}, {2, 2, 2, 2}, {1, 1}, {9, 40}, {11, 37}},
           {{2, 2, 131, 9}, {4, 1, 5, 3}, {2, 2}, {2, 0}, {1, 1}, 2},
           {{2, 1, 1, 1100}, {1, 1, 1, 4}, {1, 1}, {0, 3}},
           {{2, 17, 7, 9}, {17, 5, 4, 4}, {2, 2}, {1, 1}, {1, 1}, 1, true},
           {{2, 6, 5, 8}, {6, 4, 3, 2}, {2, 3}, {1, 2}, {3, 2}, 3, true, {1, 2}},
           // Both sides of the most weights that a GPU takes as dot products, and of the fewest for its matrix units.
           {{2, 16, 5, 5}, {16, 16, 1, 1}},
           {{2, 1, 5, 5}, {257, 1, 1, 1}},
           {{3, 64, 6, 5}, {128, 32, 2, 2}, {2, 1}, {1, 0}, {1, 2}, 2},
           {{4, 64, 6, 5}, {128, 32, 2, 2}, {2, 1}, {1, 0}, {1, 2}, 2},
       }) {
    cases.add(gradient_case(dtype, layer));
  }
}

void add_products(Cases& cases, DType dtype) {
  cases.add(layer_case(dtype, {{2, 16, 8, 9}, {20, 16, 3, 3}, {1, 1}, {1, 1}}), /*also_specialized=*/true);
  for (const Layer& layer : std::vector<Layer>{
           {{2, 3, 17, 19}, {5, 3, 7, 7}, {2, 2}, {3, 3}},
           {{3, 67, 5, 7}, {65, 67, 1, 1}},
           {{1, 8, 8, 8}, {64, 8, 1, 1}},
           {.x = {2, 18, 16, 32}, .w = {10, 9, 1, 1}, .groups = 2, .has_bias = false},
           {.x = {2, 18, 21, 24}, .w = {10, 9, 1, 1}, .groups = 2, .has_bias = false},
           {.x = {1, 40, 13, 5}, .w = {63, 40, 3, 3}, .padding = {1, 1}, .has_bias = false},
           {{2, 6, 20, 23}, {9, 2, 3, 2}, {2, 3}, {1, 4}, {3, 2}, 3},
           {{2, 32, 1, 70}, {6, 16, 1, 5}, {1, 1}, {0, 2}, {1, 1}, 2},
           {{1, 2, 4, 4}, {3, 2, 2, 2}, {1, 1}, {9, 40}, {11, 37}},
           // Filters that are long enough to be split, or to take several spans.
           {{1, 120, 6, 6}, {7, 120, 3, 3}, {1, 1}, {1, 1}},
           {{1, 113, 6, 6}, {7, 113, 3, 3}},
           {{1, 2, 1, 40003}, {2, 2, 1, 40000}},
           {{1, 2, 35, 34}, {2, 1, 33, 32}, {1, 1}, {0, 0}, {1, 1}, 2},
           {{2, 1, 9, 9}, {16, 1, 3, 3}},
       }) {
    cases.add(layer_case(dtype, layer));
  }
}

void add_depthwise(Cases& cases, DType dtype) {
  cases.add(layer_case(dtype, {{2, 5, 19, 23}, {5, 1, 3, 3}, {1, 1}, {1, 1}, {1, 1}, 5}), /*also_specialized=*/true);
  for (const Layer& layer : std::vector<Layer>{
           {{2, 3, 21, 14}, {6, 1, 5, 3}, {2, 2}, {2, 0}, {1, 1}, 3},
           {{1, 2, 23, 31}, {2, 1, 3, 4}, {3, 2}, {4, 1}, {2, 3}, 2},
           {.x = {2, 2, 1, 4100}, .w = {2, 1, 1, 4}, .padding = {0, 3}, .groups = 2, .has_bias = false},
           {{1, 1, 37, 260}, {15, 1, 2, 2}, {1, 1}, {1, 1}},
           {{1, 2, 5, 5}, {2, 1, 3, 3}, {1, 1}, {30, 30}, {30, 30}, 2},
           {{1, 1, 20, 20}, {1, 1, 16, 16}},
           {{1, 1, 20, 20}, {1, 1, 16, 17}},
           {{1, 1, 33, 33}, {1, 1, 32, 32}},
       }) {
    cases.add(layer_case(dtype, layer), dtype == f32 && layer.stride[0] > 1);
  }
}

void add_transposed(Cases& cases, DType dtype) {
  for (Layer layer : std::vector<Layer>{
           {{2, 17, 7, 9}, {17, 5, 4, 4}, {2, 2}, {1, 1}},
           {{1, 8, 8, 8}, {8, 9, 3, 3}, {1, 1}, {1, 1}},
           {.x = {1, 2, 5, 4}, .w = {2, 3, 2, 1}, .stride = {3, 3}, .output_padding = {2, 1}},
           {.x = {1, 2, 5, 4}, .w = {2, 3, 3, 3}, .stride = {4, 2}, .dilation = {2, 4}, .has_bias = false},
           {{2, 6, 5, 8}, {6, 4, 3, 2}, {2, 3}, {1, 2}, {3, 2}, 3, true, {1, 2}},
           {{2, 4, 9, 6}, {4, 1, 4, 5}, {2, 2}, {5, 1}, {1, 1}, 4},
           {{1, 264, 3, 3}, {264, 2, 4, 4}, {2, 2}},
       }) {
    layer.transposed = true;
    cases.add(layer_case(dtype, layer));
  }
}

void add_views_and_special_values(Cases& cases, DType dtype) {
  for (const Layer& layer : {Layer{{2, 8, 9, 16}, {4, 8, 3, 3}, {1, 1}, {1, 1}},
                             Layer{{2, 4, 9, 16}, {4, 1, 3, 3}, {1, 1}, {1, 1}, {1, 1}, 4}}) {
    for (const View view : awkward_views) cases.add(layer_case(dtype, layer, view, view));
    // Each must reach the windows that hold it, and no others by way of padding.
    cases.add(layer_case(dtype, layer, View::cropped, View::dense, sprinkled(uniform(-2, 2), not_finite(), 200)));
  }
}

/// Enough whole and partial tiles to fill a large GPU, which is when it picks its largest ones.
void add_large_tiles(Cases& cases) {
  const auto add = [&](DType dtype, std::int64_t channels, std::int64_t height, std::int64_t filters) {
    const Layer layer{{1, 32 * channels, height, 17}, {32 * filters, channels, 3, 1}, {1, 1}, {1, 0}, {1, 1}, 32};
    cases.add(layer_case(dtype, layer), /*also_specialized=*/!is_narrow(dtype));
  };
  add(f16, 72, 8, 129);
  add(bf16, 8, 9, 129);
  add(f32, 4, 8, 129);
  add(f32, 4, 61, 3);
  add(f64, 2, 8, 129);
}

}  // namespace

void add_convolution_cases(Cases& cases) {
  for (const DType dtype : {f32, f16, bf16, f64}) {
    add_products(cases, dtype);
    add_depthwise(cases, dtype);
    add_transposed(cases, dtype);
    add_gradients(cases, dtype);
    add_views_and_special_values(cases, dtype);
  }
  add_large_tiles(cases);
  // More than a grid axis holds.
  cases.add(layer_case(f32, {{65537, 2, 1, 2}, {1, 2, 1, 2}}));
}

}  // namespace numcore::tool::smoke

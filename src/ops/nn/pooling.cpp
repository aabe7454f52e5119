// Pooling, over a view whose axes are the windows' places and then their elements.

#include "numcore/nn/pooling.hpp"

#include <limits>

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/program.hpp"

namespace numcore::nn {
namespace {

using Pair = std::array<std::int64_t, 2>;

Pair pair_of(std::string_view operation, const char* name, const Dims& given, std::int64_t least) {
  if (given.empty() || given.size() > 2 || std::min(given[0], given[-1]) < least) {
    fail(ErrorKind::value, "{}: {} must be one or two numbers of at least {}, not {}", operation, name, least, given);
  }
  return {given[0], given[-1]};
}

/// [..., rows, columns, a window's rows, a window's columns]. It is a view unless there is padding.
Tensor windows_of(std::string_view operation, const Tensor& x, const Dims& window, const PoolOptions& options,
                  const Scalar& border) {
  if (x.rank() < 2 || x.rank() > max_rank - 2)
    fail(ErrorKind::shape, "{}: the input must be [..., height, width], not {}", operation, x.shape());
  const Pair size = pair_of(operation, "size", window, 1);
  const Pair stride = options.stride.empty() ? size : pair_of(operation, "stride", options.stride, 1);
  const Pair padding = pair_of(operation, "padding", options.padding, 0);
  std::vector<PadWidth> widths(static_cast<std::size_t>(x.rank() - 2), {0, 0});
  for (int i = 0; i < 2; ++i) {
    if (padding[i] > size[i] / 2)
      fail(ErrorKind::value, "{}: a padding of {} is more than half of a window of {}", operation, padding[i], size[i]);
    if (x.shape()[i - 2] == 0 || size[i] - 2 * padding[i] > x.shape()[i - 2]) {
      fail(ErrorKind::shape, "{}: a window of {} does not fit the input {}, padded by {}", operation, window, x.shape(),
           options.padding);
    }
    widths.push_back({padding[i], padding[i]});
  }
  const Tensor padded = padding == Pair{} ? x : pad(x, widths, {.value = border});
  return sliding_window(sliding_window(padded, size[0], {.step = stride[0], .axis = -2}), size[1],
                        {.step = stride[1], .axis = -2});
}

std::int64_t window_size(const Tensor& windows) { return windows.shape()[-2] * windows.shape()[-1]; }

/// A reduction is slow on a few elements, so each of a small window's is an input of one fused pass.
bool is_small(const Tensor& windows) { return static_cast<std::size_t>(window_size(windows)) <= Fused::most_inputs; }

Program::Value combine(Program& program, Function function, const Tensor& windows) {
  const std::int64_t columns = windows.shape()[-1];
  Program::Value total = program.input(windows(ellipsis, 0, 0));
  for (std::int64_t i = 1; i < window_size(windows); ++i) {
    total = program.step(function, {total, program.input(windows(ellipsis, i / columns, i % columns))});
  }
  return total;
}

Scalar lowest_of(DType dtype) {
  if (is_float(dtype)) return dtype == f8e4m3 ? -448.0 : -std::numeric_limits<double>::infinity();
  return is_signed_integer(dtype) ? std::numeric_limits<std::int64_t>::min() >> (64 - 8 * size_of(dtype)) : 0;
}

Tensor maxima_of(std::string_view operation, const Tensor& windows) {
  if (!is_small(windows)) return max(windows, {.axis = {-2, -1}});
  Program program(operation, compute_type(windows.dtype()));
  return program.run(combine(program, Function::maximum, windows), windows.dtype());
}

/// Its place in each window, counted by rows.
Tensor first_maximum(const Tensor& windows) {
  Shape merged = windows.shape();
  merged.erase(merged.size() - 1);
  merged[-1] = window_size(windows);
  return argmax(reshape(windows, merged), {.axis = -1});
}

/// A window's first maximum takes all of the gradient, which `max` would share among ties. The padding ties
/// with a window of the lowest value, so `inside` has the same windows of an image that is true but for its padding.
Pullback to_first_maximum(const Tensor& windows, const Tensor& inside) {
  return [saved = Saved(windows), inside](std::span<const Tensor> g, Gradients& gradients) {
    Tensor first = first_maximum(reframed(*saved));
    if (inside.defined()) first = maximum(first, first_maximum(inside));
    const Shape& shape = saved->shape();
    const Tensor places = reshape(arange(window_size(*saved), {.device = first.device()}), {shape[-2], shape[-1]});
    gradients.set(0, where(equal(expand_dims(first, {-2, -1}), places), expand_dims(g[0], {-2, -1}), 0));
  };
}

}  // namespace

Tensor max_pool2d(const Tensor& x, const Dims& size, const PoolOptions& options) {
  constexpr std::string_view operation = "nn.max_pool2d";
  static_cast<void>(real_result(operation, {&x}));
  const Tensor windows = windows_of(operation, x, size, options, lowest_of(x.dtype()));
  const auto derive = [&](const Tensors& /*results*/) {
    if (windows.shares_storage(x)) return to_first_maximum(windows, {});
    const Tensor image = ones({x.shape()[-2], x.shape()[-1]}, {.dtype = bool_, .device = x.device()});
    return to_first_maximum(windows, windows_of(operation, image, size, options, false));
  };
  return with_gradient(
      operation, std::span(&windows, 1), [&] { return Tensors{maxima_of(operation, windows)}; }, derive)[0];
}

Tensor avg_pool2d(const Tensor& x, const Dims& size, const PoolOptions& options) {
  constexpr std::string_view operation = "nn.avg_pool2d";
  const DType dtype = real_result(operation, {&x});
  const Tensor windows = windows_of(operation, x, size, options, 0);
  if (!is_small(windows)) return mean(windows, {.axis = {-2, -1}});
  Program program(operation, compute_type(dtype));
  const auto total = combine(program, Function::add, windows);
  return program.run(program.step(Function::divide, {total, program.constant(window_size(windows))}), dtype);
}

}  // namespace numcore::nn

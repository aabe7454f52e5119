// The rearrangements that only change a layout.

#include <algorithm>

#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

Tensor permuted(const Tensor& x, const Dims& order) {
  Shape shape;
  Strides strides;
  for (const std::int64_t axis : order) {
    shape.push_back(x.shape()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  return strided_view(x, shape, strides);
}

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape) {
  const Shape target = infer_shape("reshape", shape, x.size());
  if (const auto strides = reshaped_strides(x.shape(), x.strides(), target)) return strided_view(x, target, *strides);
  return strided_view(converted("reshape", x, x.dtype()), target, row_major_strides(target));
}

Tensor contiguous(const Tensor& x) { return x.is_contiguous() ? x : converted("contiguous", x, x.dtype()); }

Tensor transpose(const Tensor& x, const Axes& axes) {
  Dims order = checked_axes("transpose", axes, x.rank());
  if (axes.is_all()) std::ranges::reverse(order);
  if (order.size() != x.rank()) {
    fail(ErrorKind::value, "transpose: {} must name each of the {} axes once", axes.list(), x.rank());
  }
  return permuted(x, order);
}

Tensor swapaxes(const Tensor& x, Int axis1, Int axis2) {
  Dims order = checked_axes("swapaxes", all_axes, x.rank());
  std::swap(order[checked_axis("swapaxes", axis1, x.rank())], order[checked_axis("swapaxes", axis2, x.rank())]);
  return permuted(x, order);
}

Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination) {
  const Dims from = checked_axes("moveaxis", source, x.rank());
  const Dims to = checked_axes("moveaxis", destination, x.rank());
  if (from.size() != to.size()) fail(ErrorKind::value, "moveaxis: {} and {} differ in length", from, to);
  Dims order = Dims::filled(x.rank(), -1);
  for (int i = 0; i < from.size(); ++i) order[to[i]] = from[i];
  const AxisSet moved = axis_set(from);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!contains(moved, axis)) *std::ranges::find(order, -1) = axis;
  }
  return permuted(x, order);
}

Tensor squeeze(const Tensor& x, const Axes& axis) {
  const AxisSet chosen = axis_set(checked_axes("squeeze", axis, x.rank()));
  Dims kept;
  for (int i = 0; i < x.rank(); ++i) {
    if (contains(chosen, i) && x.shape()[i] != 1 && !axis.is_all()) {
      fail(ErrorKind::shape, "squeeze: axis {} of {} does not have extent 1", i, x.shape());
    }
    if (!contains(chosen, i) || x.shape()[i] != 1) kept.push_back(i);
  }
  return permuted(x, kept);
}

Tensor expand_dims(const Tensor& x, const Axes& axis) {
  if (axis.is_all()) fail(ErrorKind::value, "expand_dims: needs the positions of the new axes");
  const int rank = x.rank() + axis.list().size();
  if (rank > max_rank) fail(ErrorKind::shape, "expand_dims: a tensor has at most {} axes, not {}", max_rank, rank);
  Dims added = checked_axes("expand_dims", axis, rank);
  std::ranges::sort(added);
  Shape shape = x.shape();
  Strides strides = x.strides();
  for (const std::int64_t position : added) {
    shape.insert(static_cast<int>(position), 1);
    strides.insert(static_cast<int>(position), 0);
  }
  return strided_view(x, shape, strides);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  static_cast<void>(checked_size("broadcast_to", shape));
  if (!broadcasts_to(x.shape(), shape)) {
    fail(ErrorKind::shape, "broadcast_to: {} does not broadcast to {}", x.shape(), shape);
  }
  return strided_view(x, shape, broadcast_strides(x.shape(), x.strides(), shape.size()));
}

Tensor flip(const Tensor& x, const Axes& axis) {
  Strides strides = x.strides();
  std::int64_t offset = 0;
  for (const std::int64_t flipped : checked_axes("flip", axis, x.rank())) {
    offset += std::max<std::int64_t>(x.shape()[flipped] - 1, 0) * strides[flipped];
    strides[flipped] = -strides[flipped];
  }
  return strided_view(x, x.shape(), strides, offset);
}

Tensor diagonal(const Tensor& x, Int offset) {
  if (x.rank() < 2) fail(ErrorKind::shape, "diagonal: needs at least two axes, and the shape is {}", x.shape());
  Shape shape = x.shape();
  Strides strides = x.strides();
  const std::int64_t first_row = -std::clamp<std::int64_t>(offset, -shape[-2], 0);
  const std::int64_t first_column = std::clamp<std::int64_t>(offset, 0, shape[-1]);
  const std::int64_t start = first_row * strides[-2] + first_column * strides[-1];
  shape[-2] = std::min(shape[-2] - first_row, shape[-1] - first_column);
  strides[-2] += strides[-1];
  shape.erase(-1);
  strides.erase(-1);
  return strided_view(x, shape, strides, start);
}

Tensor sliding_window(const Tensor& x, Int size, const SlidingWindowOptions& options) {
  const int axis = checked_axis("sliding_window", options.axis, x.rank());
  if (size < 0 || options.step < 1) {
    fail(ErrorKind::value, "sliding_window: needs size >= 0 and step >= 1, not {} and {}", size, options.step);
  }
  Shape shape = x.shape();
  Strides strides = x.strides();
  if (size > shape[axis]) {
    fail(ErrorKind::shape, "sliding_window: a window of {} does not fit axis {} of {}", size, axis, shape);
  }
  shape.push_back(size);
  strides.push_back(strides[axis]);
  shape[axis] = (shape[axis] - size) / options.step + 1;
  if (shape[axis] > 1) strides[axis] *= options.step;
  static_cast<void>(checked_size("sliding_window", shape));
  return strided_view(x, shape, strides);
}

Tensors split(const Tensor& x, Int sections, const AxisOptions& options) {
  const int axis = checked_axis("split", options.axis, x.rank());
  const std::int64_t extent = x.shape()[axis];
  // Each part is a handle on the host, and an empty or broadcast tensor divides into any number of them.
  constexpr std::int64_t most_sections = std::int64_t{1} << 24;
  if (sections < 1 || sections > most_sections) {
    fail(ErrorKind::value, "split: sections must be from 1 to {}, not {}", most_sections, sections);
  }
  if (extent % sections != 0) fail(ErrorKind::shape, "split: {} does not divide into {} equal parts", extent, sections);
  const std::int64_t length = extent / sections;
  Tensors parts;
  for (std::int64_t i = 0; i < sections; ++i) parts.push_back(narrow(x, axis, i * length, length));
  return parts;
}

Tensors split(const Tensor& x, const std::vector<std::int64_t>& indices, const AxisOptions& options) {
  std::vector<Subscript> subscripts(static_cast<std::size_t>(checked_axis("split", options.axis, x.rank())) + 1);
  Tensors parts;
  for (std::size_t i = 0; i <= indices.size(); ++i) {
    subscripts.back() =
        slice(i > 0 ? indices[i - 1] : 0, i < indices.size() ? std::optional<Int>(indices[i]) : std::nullopt);
    parts.push_back(x.view(subscripts));
  }
  return parts;
}

}  // namespace numcore

#include "ops/gather.hpp"

#include "numcore/elementwise.hpp"
#include "numcore/index.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

/// A `Gather` that checks its indices even if they choose empty slices.
void gather_into(const char* operation, const Tensor& out, const Tensor& x, const Tensor& indices, int axis) {
  if (out.size() == 0) return require_in_range(operation, indices, x.shape()[axis]);
  apply(Gather{operation, x, indices, axis, out});
}

}  // namespace

void require_indices(const char* operation, const Tensor& x, const Tensor& indices) {
  require_same_device(operation, x.device(), indices.device());
  if (!is_integer(indices.dtype())) {
    fail(ErrorKind::dtype, "{}: indices must be integers, not {}", operation, indices.dtype());
  }
}

void require_in_range(const char* operation, const Tensor& indices, std::int64_t extent) {
  if (indices.size() == 0) return;
  const Tensor nothing = strided_view(new_filled(operation, {}, 0, u8, indices.device()), {extent}, {0});
  const Tensor out = new_tensor(operation, {indices.size()}, u8, indices.device());
  apply(Gather{operation, nothing, reshape(indices, {-1}), 0, out});
}

Shape shape_along_axis(const char* operation, const Tensor& x, const Tensor& indices, int axis) {
  if (indices.rank() != x.rank()) {
    fail(ErrorKind::shape, "{}: the indices must have as many axes as the tensor: {} and {}", operation,
         indices.shape(), x.shape());
  }
  Shape shape = indices.shape();
  for (int other = 0; other < x.rank(); ++other) {
    const std::int64_t extent = x.shape()[other];
    if (other == axis || extent == 1 || extent == shape[other]) continue;
    if (shape[other] != 1) {
      fail(ErrorKind::shape, "{}: the indices and the tensor must broadcast on all axes but {}: {} and {}", operation,
           axis, indices.shape(), x.shape());
    }
    shape[other] = extent;
  }
  return shape;
}

MergedAxes merge_leading_axes(const char* operation, const Tensor& x, std::span<const Tensor> coordinates) {
  const int count = static_cast<int>(coordinates.size());
  if (count == 0 || count > x.rank()) {
    fail(ErrorKind::shape, "{}: takes indices for at least one axis, and at most for all: {} for the shape {}",
         operation, count, x.shape());
  }
  MergedAxes merged{coordinates.front(), 1, x.shape()};
  Shape common;
  for (const Tensor& indices : coordinates) {
    require_indices(operation, x, indices);
    common = broadcast_shapes(operation, common, indices.shape());
    merged.extent = checked_product(operation, merged.extent, merged.slice[0]);
    merged.slice.erase(0);
  }
  if (count == 1) return merged;

  for (int axis = 0; axis < count; ++axis) {
    const Tensor& indices = coordinates[static_cast<std::size_t>(axis)];
    const std::int64_t extent = x.shape()[axis];
    require_in_range(operation, indices, extent);
    const Tensor position = remainder(indices.dtype() == i64 ? indices : astype(indices, i64), extent);
    merged.indices = axis == 0 ? position : add(multiply(merged.indices, extent), position);
  }
  return merged;
}

Tensor take_as(const char* operation, const Tensor& x, const Tensor& indices, std::int64_t axis) {
  const int along = checked_axis(operation, axis, x.rank());
  require_indices(operation, x, indices);
  if (x.rank() - 1 + indices.rank() > max_rank) {
    fail(ErrorKind::shape, "{}: the result would have more than {} axes: indices {} into {}", operation, max_rank,
         indices.shape(), x.shape());
  }
  Shape shape = x.shape();
  shape.erase(along);
  for (int i = 0; i < indices.rank(); ++i) shape.insert(along + i, indices.shape()[i]);
  Tensor out = new_tensor(operation, shape, x.dtype(), x.device());

  Shape slices = x.shape();
  Shape line = Shape::filled(x.rank(), 1);
  slices[along] = line[along] = indices.size();
  gather_into(operation, reshape(out, slices), x, reshape(indices, line), along);
  return out;
}

Tensor take_along_axis_as(const char* operation, const Tensor& x, const Tensor& indices, std::int64_t axis) {
  const int along = checked_axis(operation, axis, x.rank());
  require_indices(operation, x, indices);
  Tensor out = new_tensor(operation, shape_along_axis(operation, x, indices, along), x.dtype(), x.device());
  gather_into(operation, out, x, indices, along);
  return out;
}

Tensor take(const Tensor& x, const Tensor& indices, const TakeOptions& options) {
  return take_as("take", options.axis ? x : reshape(x, {x.size()}), indices, options.axis.value_or(0));
}

Tensor take_along_axis(const Tensor& x, const Tensor& indices, Int axis) {
  return take_along_axis_as("take_along_axis", x, indices, axis);
}

Tensor gather_nd(const Tensor& x, const Tensor& indices) {
  if (indices.rank() == 0 || indices.shape()[-1] > x.rank()) {
    fail(ErrorKind::shape, "gather_nd: the last axis of the indices holds at most a coordinate an axis: {} into {}",
         indices.shape(), x.shape());
  }
  Tensors coordinates;
  for (std::int64_t axis = 0; axis < indices.shape()[-1]; ++axis) coordinates.push_back(indices(ellipsis, axis));
  const MergedAxes merged = merge_leading_axes("gather_nd", x, coordinates);
  Shape shape = merged.slice;
  shape.insert(0, merged.extent);
  return take_as("gather_nd", reshape(x, shape), merged.indices, 0);
}

}  // namespace numcore

// Copies that join, repeat or rotate tensors along axes.

#include <algorithm>

#include "numcore/create.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

Tensor join(std::string_view operation, const Tensors& xs, Int given_axis) {
  const Tensor& first = xs.front();
  const int axis = checked_axis(operation, given_axis, first.rank());
  Shape shape = first.shape();
  shape[axis] = 0;
  Promotion promotion;
  for (const Tensor& x : xs) {
    require_same_device(operation, first.device(), x.device());
    Shape others = x.shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape) {
      fail(ErrorKind::shape, "{}: shapes may differ only on axis {}: {} and {}", operation, axis, first.shape(),
           x.shape());
    }
    shape[axis] = checked_sum(operation, shape[axis], x.shape()[axis]);
    promotion.add(x.dtype());
  }
  Tensor out = new_tensor(operation, shape, *promotion.result(), first.device());
  std::int64_t start = 0;
  for (const Tensor& x : xs) {
    convert_into(operation, narrow(out, axis, start, x.shape()[axis]), x);
    start += x.shape()[axis];
  }
  return out;
}

/// `x`, seen as rows made of the axes from `row_axis` on, with each row written `times` over, under `shape`.
Tensor repeat_rows(std::string_view operation, const Tensor& x, int row_axis, std::int64_t times, const Shape& shape) {
  Tensor out = new_tensor(operation, shape, x.dtype(), x.device());
  if (out.size() == 0) return out;
  std::int64_t row = 1;
  for (int axis = row_axis; axis < x.rank(); ++axis) row *= x.shape()[axis];
  convert_into(operation, reshape(out, {-1, times, row}), reshape(x, {-1, 1, row}));
  return out;
}

/// The tensor and the axis that `repeat` works on.
std::pair<Tensor, int> repeated_axis(const Tensor& x, const RepeatOptions& options) {
  if (!options.axis) return {reshape(x, {x.size()}), 0};
  return {x, checked_axis("repeat", *options.axis, x.rank())};
}

void require_count(std::string_view operation, std::int64_t count) {
  if (count < 0) fail(ErrorKind::value, "{}: a count cannot be negative: {}", operation, count);
}

/// Each shifted axis from `axis` on splits the copy in two, so every element moves once.
void roll_into(const Tensor& out, const Tensor& x, const Dims& shifts, int axis) {
  while (axis < x.rank() && shifts[axis] == 0) ++axis;
  if (axis == x.rank()) return convert_into("roll", out, x);
  const std::int64_t wrapped = shifts[axis];
  const std::int64_t rest = x.shape()[axis] - wrapped;
  roll_into(narrow(out, axis, wrapped, rest), narrow(x, axis, 0, rest), shifts, axis + 1);
  roll_into(narrow(out, axis, 0, wrapped), narrow(x, axis, rest, wrapped), shifts, axis + 1);
}

}  // namespace

Tensor concat(const Tensors& xs, const AxisOptions& options) {
  if (xs.empty()) fail(ErrorKind::value, "concat: needs at least one tensor");
  return join("concat", xs, options.axis);
}

Tensor stack(const Tensors& xs, const AxisOptions& options) {
  if (xs.empty()) fail(ErrorKind::value, "stack: needs at least one tensor");
  const int axis = checked_axis("stack", options.axis, xs.front().rank() + 1);
  Tensors layers;
  for (const Tensor& x : xs) {
    if (x.shape() != xs.front().shape()) {
      fail(ErrorKind::shape, "stack: shapes must be equal: {} and {}", xs.front().shape(), x.shape());
    }
    layers.push_back(expand_dims(x, axis));
  }
  return join("stack", layers, axis);
}

// One pass an axis, the last first. Each at least doubles the size, so together they cost under two of the final one.
Tensor tile(const Tensor& x, const Dims& reps) {
  Shape shape = x.shape();
  while (shape.size() < reps.size()) shape.insert(0, 1);
  Shape tiled = shape;
  for (int back = 1; back <= reps.size(); ++back) {
    require_count("tile", reps[-back]);
    tiled[-back] = checked_product("tile", shape[-back], reps[-back]);
  }
  if (checked_size("tile", tiled) == 0) return new_tensor("tile", tiled, x.dtype(), x.device());
  Tensor out = reshape(x, shape);
  for (int back = 1; back <= reps.size(); ++back) {
    shape[-back] = tiled[-back];
    if (reps[-back] != 1) out = repeat_rows("tile", out, shape.size() - back, reps[-back], shape);
  }
  return out.shares_storage(x) ? out.clone() : out;
}

Tensor repeat(const Tensor& x, Int repeats, const RepeatOptions& options) {
  const auto [source, axis] = repeated_axis(x, options);
  require_count("repeat", repeats);
  Shape shape = source.shape();
  shape[axis] = checked_product("repeat", shape[axis], repeats);
  return repeat_rows("repeat", source, axis + 1, repeats, shape);
}

Tensor repeat(const Tensor& x, const std::vector<std::int64_t>& repeats, const RepeatOptions& options) {
  if (repeats.size() == 1) return repeat(x, repeats.front(), options);
  const auto [source, axis] = repeated_axis(x, options);
  Shape shape = source.shape();
  if (std::ssize(repeats) != shape[axis]) {
    fail(ErrorKind::shape, "repeat: {} counts do not match axis {} of {}", repeats.size(), axis, shape);
  }
  shape[axis] = 0;
  for (const std::int64_t count : repeats) {
    require_count("repeat", count);
    shape[axis] = checked_sum("repeat", shape[axis], count);
  }
  Tensor out = new_tensor("repeat", shape, x.dtype(), x.device());
  if (out.size() == 0) return out;

  std::vector<std::int64_t> positions;
  positions.reserve(static_cast<std::size_t>(shape[axis]));
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    positions.insert(positions.end(), static_cast<std::size_t>(repeats[i]), static_cast<std::int64_t>(i));
  }
  Shape along = Shape::filled(shape.size(), 1);
  along[axis] = shape[axis];
  apply(Gather{"repeat", source, tensor(positions, along, {.device = x.device()}), axis, out});
  return out;
}

Tensor roll(const Tensor& x, const Dims& shift, const RollOptions& options) {
  if (!options.axis) return reshape(roll(reshape(x, {x.size()}), shift, {.axis = 0}), x.shape());
  const Dims axes = options.axis->is_all() ? checked_axes("roll", all_axes, x.rank()) : options.axis->list();
  if (!broadcasts_to({shift.size()}, {axes.size()}) && axes.size() != 1) {
    fail(ErrorKind::shape, "roll: the shifts {} do not match the axes {}", shift, axes);
  }
  Dims shifts = Dims::filled(x.rank(), 0);
  for (int i = 0; i < (axes.size() == 1 ? shift.size() : axes.size()); ++i) {
    const int axis = checked_axis("roll", axes[i % axes.size()], x.rank());
    const std::int64_t extent = std::max<std::int64_t>(x.shape()[axis], 1);
    shifts[axis] = (shifts[axis] + shift[i % shift.size()] % extent + extent) % extent;
  }
  Tensor out = new_tensor("roll", x.shape(), x.dtype(), x.device());
  roll_into(out, x, shifts, 0);
  return out;
}

}  // namespace numcore

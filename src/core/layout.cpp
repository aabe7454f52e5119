#include "core/layout.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/format.hpp"

namespace numcore {

std::int64_t checked_size(std::string_view operation, const Shape& shape) {
  // Few enough that a byte offset fits 63 bits for every dtype.
  constexpr std::int64_t most_elements = std::int64_t{1} << 58;
  std::int64_t size = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail(ErrorKind::shape, "{}: extents cannot be negative: {}", operation, shape);
    empty |= extent == 0;
    // A zero does not excuse the other extents: strides are made of them.
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size) || size > most_elements) {
      fail(ErrorKind::shape, "{}: the size of {} overflows; a tensor has at most 2^58 elements", operation, shape);
    }
  }
  return empty ? 0 : size;
}

std::int64_t checked_product(std::string_view operation, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail(ErrorKind::shape, "{}: {} * {} overflows", operation, a, b);
  return product;
}

std::int64_t checked_sum(std::string_view operation, std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) fail(ErrorKind::shape, "{}: {} + {} overflows", operation, a, b);
  return sum;
}

Shape infer_shape(std::string_view operation, const Shape& shape, std::int64_t size) {
  Shape result = shape;
  if (std::ranges::count(shape, -1) > 1) fail(ErrorKind::shape, "{}: only one extent can be -1: {}", operation, shape);
  if (std::int64_t* const unknown = std::ranges::find(result, -1); unknown != result.end()) {
    *unknown = 1;
    const std::int64_t known = checked_size(operation, result);
    if (known == 0) fail(ErrorKind::shape, "{}: -1 is ambiguous beside an extent of 0: {}", operation, shape);
    *unknown = size / known;
  }
  if (checked_size(operation, result) != size) {
    fail(ErrorKind::shape, "{}: {} elements do not fill the shape {}", operation, size, shape);
  }
  return result;
}

Strides row_major_strides(const Shape& shape) {
  Strides strides = shape;
  std::int64_t stride = 1;
  for (std::int64_t* entry = strides.end(); entry != strides.begin();) {
    --entry;
    stride *= std::max<std::int64_t>(std::exchange(*entry, stride), 1);
  }
  return strides;
}

int checked_axis(std::string_view operation, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank)
    fail(ErrorKind::value, "{}: axis {} is out of range for rank {}", operation, axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims checked_axes(std::string_view operation, const Axes& axes, int rank) {
  Dims result;
  if (axes.is_all()) {
    for (int axis = 0; axis < rank; ++axis) result.push_back(axis);
    return result;
  }
  for (const std::int64_t given : axes.list()) {
    const int axis = checked_axis(operation, given, rank);
    if (std::ranges::find(result, axis) != result.end()) {
      fail(ErrorKind::value, "{}: axis {} is repeated in {}", operation, axis, axes.list());
    }
    result.push_back(axis);
  }
  return result;
}

AxisSet axis_set(const Dims& axes) {
  AxisSet set;
  for (const std::int64_t axis : axes) set.set(static_cast<std::size_t>(axis));
  return set;
}

Shape broadcast_shapes(std::string_view operation, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  for (int back = 1; back <= std::min(a.size(), b.size()); ++back) {
    if (a[-back] != b[-back] && a[-back] != 1 && b[-back] != 1) {
      fail(ErrorKind::shape, "{}: shapes do not broadcast: {} and {}", operation, a, b);
    }
    result[-back] = a[-back] == 1 ? b[-back] : a[-back];
  }
  return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  if (from.size() > to.size()) return false;
  for (int back = 1; back <= from.size(); ++back) {
    if (from[-back] != 1 && from[-back] != to[-back]) return false;
  }
  return true;
}

Strides broadcast_strides(const Shape& shape, const Strides& strides, int rank) {
  Strides result = Strides::filled(rank - shape.size(), 0);
  for (int axis = 0; axis < shape.size(); ++axis) result.push_back(shape[axis] == 1 ? 0 : strides[axis]);
  return result;
}

// Walks both shapes from the back. Source axes merge into a run for as long as each continues the one behind it,
// and target axes are cut from that run; an axis that would straddle two runs needs a copy.
std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides, const Shape& target) {
  Strides result = row_major_strides(target);
  if (std::ranges::count(shape, 0) > 0) return result;
  int source = shape.size();
  std::int64_t run_extent = 1;
  std::int64_t run_stride = 1;
  for (int axis = target.size() - 1; axis >= 0; --axis) {
    while (run_extent % target[axis] != 0) {
      --source;
      if (shape[source] == 1) continue;
      if (run_extent == 1) run_stride = strides[source];
      if (strides[source] != run_stride * run_extent) return std::nullopt;
      run_extent *= shape[source];
    }
    result[axis] = run_stride;
    run_stride *= target[axis];
    run_extent /= target[axis];
  }
  return result;
}

OffsetRange offset_range(const Shape& shape, const Strides& strides) {
  OffsetRange range{0, 0};
  for (int axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? range.lowest : range.highest) += strides[axis] * (shape[axis] - 1);
  }
  return range;
}

bool is_dense(const Shape& shape, const Strides& strides) {
  std::int64_t size = 1;
  for (const std::int64_t extent : shape) size *= extent;
  if (size == 0) return true;
  const auto [lowest, highest] = offset_range(shape, strides);
  return highest - lowest + 1 == size && !may_repeat_elements(shape, strides);
}

// No element repeats if each stride, in rising order, steps over all that the smaller ones reach.
bool may_repeat_elements(const Shape& shape, const Strides& strides) {
  if (std::ranges::count(shape, 0) > 0) return false;
  std::array<std::pair<std::int64_t, std::int64_t>, max_rank> axes;
  auto* end = axes.begin();
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) *end++ = {std::abs(strides[axis]), shape[axis]};
  }
  std::sort(axes.begin(), end);
  std::int64_t reach = 0;
  for (const auto* axis = axes.begin(); axis != end; ++axis) {
    if (axis->first <= reach) return true;
    reach += axis->first * (axis->second - 1);
  }
  return false;
}

}  // namespace numcore

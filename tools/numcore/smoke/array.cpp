#include "smoke/array.hpp"

#include <numeric>
#include <utility>

namespace numcore::tool::smoke {

std::int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Strides dense_strides(const Shape& shape) {
  Strides strides = Strides::filled(shape.size(), 1);
  for (int axis = shape.size() - 2; axis >= 0; --axis) strides[axis] = strides[axis + 1] * shape[axis + 1];
  return strides;
}

std::vector<std::int64_t> offsets_of(const Shape& shape, const Strides& strides, std::int64_t first) {
  std::vector<std::int64_t> offsets{first};
  for (int axis = 0; axis < shape.size(); ++axis) {
    for (const std::int64_t start : std::exchange(offsets, {})) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) offsets.push_back(start + i * strides[axis]);
    }
  }
  return offsets;
}

Array pick(std::span<const Number> values, const Shape& shape, const Strides& strides, std::int64_t first) {
  Array array{shape, {}};
  array.values.reserve(count_of(shape));
  for (const std::int64_t offset : offsets_of(shape, strides, first)) array.values.push_back(values[offset]);
  return array;
}

Shape common_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return common_shape(b, a);
  Shape shape = a;
  for (int back = -b.size(); back < 0; ++back) {
    if (shape[back] == 1) shape[back] = b[back];
  }
  return shape;
}

Strides spread_strides(const Shape& from, const Shape& to) {
  const Strides dense = dense_strides(from);
  Strides strides = Strides::filled(to.size(), 0);
  for (int back = -from.size(); back < 0; ++back) {
    if (from[back] != 1) strides[back] = dense[back];
  }
  return strides;
}

Array spread(const Array& array, const Shape& shape) {
  return pick(array.values, shape, spread_strides(array.shape, shape));
}

Array tabulate(const Shape& shape, const std::function<Number(std::int64_t)>& element) {
  const std::int64_t count = count_of(shape);
  Array array{shape, {}};
  array.values.reserve(count);
  for (std::int64_t position = 0; position < count; ++position) array.values.push_back(element(position));
  return array;
}

}  // namespace numcore::tool::smoke

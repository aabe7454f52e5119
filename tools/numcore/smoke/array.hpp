// The reference's stand-in for a tensor.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "numcore/dims.hpp"
#include "smoke/element.hpp"

namespace numcore::tool::smoke {

/// Row-major values on the host.
struct Array {
  Shape shape;
  std::vector<Number> values;
};

using Arrays = std::span<const Array>;

[[nodiscard]] std::int64_t count_of(const Shape& shape);
[[nodiscard]] Strides dense_strides(const Shape& shape);

/// The offset of each element of a layout, in row-major order.
[[nodiscard]] std::vector<std::int64_t> offsets_of(const Shape& shape, const Strides& strides, std::int64_t first = 0);

/// The elements of `values` that a layout picks.
[[nodiscard]] Array pick(std::span<const Number> values, const Shape& shape, const Strides& strides,
                         std::int64_t first = 0);

/// The shape that two compatible shapes broadcast to.
[[nodiscard]] Shape common_shape(const Shape& a, const Shape& b);
/// The strides that show a dense array of shape `from` with the shape `to`.
[[nodiscard]] Strides spread_strides(const Shape& from, const Shape& to);
[[nodiscard]] Array spread(const Array& array, const Shape& shape);

/// The array whose element at each row-major position is `element(position)`.
[[nodiscard]] Array tabulate(const Shape& shape, const std::function<Number(std::int64_t)>& element);

}  // namespace numcore::tool::smoke

// Shapes, strides and axes: the checks and arithmetic that need no data.
// `operation` is always the name that an error message starts with.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>

#include "numcore/dims.hpp"

namespace numcore {

/// A set of axes, by their non-negative numbers.
using AxisSet = std::bitset<max_rank>;

[[nodiscard]] inline bool contains(AxisSet axes, int axis) { return axes[static_cast<std::size_t>(axis)]; }

/// The number of elements. A negative extent, or a count too large to address, is a `shape` error.
[[nodiscard]] std::int64_t checked_size(std::string_view operation, const Shape& shape);

/// `a * b` and `a + b` for extents; overflow is a `shape` error.
[[nodiscard]] std::int64_t checked_product(std::string_view operation, std::int64_t a, std::int64_t b);
[[nodiscard]] std::int64_t checked_sum(std::string_view operation, std::int64_t a, std::int64_t b);

/// `shape` with its -1, if any, replaced so that it has `size` elements; otherwise a `shape` error.
[[nodiscard]] Shape infer_shape(std::string_view operation, const Shape& shape, std::int64_t size);

[[nodiscard]] Strides row_major_strides(const Shape& shape);

/// `axis` counted from the front; out of range is a `value` error.
[[nodiscard]] int checked_axis(std::string_view operation, std::int64_t axis, int rank);
/// Each of `axes` counted from the front, in their order; a repeated one is a `value` error.
[[nodiscard]] Dims checked_axes(std::string_view operation, const Axes& axes, int rank);
[[nodiscard]] AxisSet axis_set(const Dims& axes);

/// The shape that both broadcast to; if there is none, a `shape` error.
[[nodiscard]] Shape broadcast_shapes(std::string_view operation, const Shape& a, const Shape& b);
[[nodiscard]] bool broadcasts_to(const Shape& from, const Shape& to);
/// The strides that show the layout with `rank` axes: zero on new leading axes and on those of extent 1.
[[nodiscard]] Strides broadcast_strides(const Shape& shape, const Strides& strides, int rank);

/// Strides that give the same row-major sequence of elements under `target`, if any do.
[[nodiscard]] std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides, const Shape& target);

/// The lowest and highest element offsets of a layout that is not empty.
struct OffsetRange {
  std::int64_t lowest;
  std::int64_t highest;
};
[[nodiscard]] OffsetRange offset_range(const Shape& shape, const Strides& strides);

/// Whether two positions may name one element, as in a broadcast or a sliding window.
[[nodiscard]] bool may_repeat_elements(const Shape& shape, const Strides& strides);

/// Whether the elements fill the range of their offsets exactly once, in any order.
[[nodiscard]] bool is_dense(const Shape& shape, const Strides& strides);

}  // namespace numcore

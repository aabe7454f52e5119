// Borders. They are added one axis at a time, each from what the earlier axes produced, which also fills the corners.

#include <algorithm>

#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

/// Continues the first `filled` positions along `axis` with this period to the end, doubling them at each step.
void continue_periodically(const Tensor& line, int axis, std::int64_t filled, std::int64_t period) {
  while (filled < line.shape()[axis]) {
    const std::int64_t distance = filled / period * period;
    const std::int64_t length = std::min(distance, line.shape()[axis] - filled);
    convert_into("pad", narrow(line, axis, filled, length), narrow(line, axis, filled - distance, length));
    filled += length;
  }
}

/// Fills what follows the first `extent` positions along `axis`.
void fill_border(const Tensor& line, int axis, std::int64_t extent, const PadOptions& options) {
  const std::int64_t width = line.shape()[axis] - extent;
  if (width == 0) return;
  if (options.mode == PadMode::constant) return fill("pad", narrow(line, axis, extent, width), options.value);
  if (options.mode == PadMode::edge || extent == 1) {
    return convert_into("pad", narrow(line, axis, extent, width), narrow(line, axis, extent - 1, 1));
  }
  if (options.mode == PadMode::wrap) return continue_periodically(line, axis, extent, extent);
  const std::int64_t mirrored = std::min(width, extent - 1);
  convert_into("pad", narrow(line, axis, extent, mirrored),
               flip(narrow(line, axis, extent - 1 - mirrored, mirrored), axis));
  continue_periodically(line, axis, extent + mirrored, 2 * (extent - 1));
}

}  // namespace

Tensor pad(const Tensor& x, const std::vector<PadWidth>& widths, const PadOptions& options) {
  if (widths.size() != 1 && std::ssize(widths) != x.rank()) {
    fail(ErrorKind::shape, "pad: {} pairs of widths do not match the shape {}", widths.size(), x.shape());
  }
  const auto width_of = [&](int axis) { return widths[static_cast<std::size_t>(axis) % widths.size()]; };
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto [before, after] = width_of(axis);
    if (before < 0 || after < 0) fail(ErrorKind::value, "pad: widths cannot be negative: {} and {}", before, after);
    shape[axis] = checked_sum("pad", shape[axis], checked_sum("pad", before, after));
    if (options.mode != PadMode::constant && x.shape()[axis] == 0 && shape[axis] > 0) {
      fail(ErrorKind::value, "pad: only the constant mode can extend the empty axis {} of {}", axis, x.shape());
    }
  }
  Tensor out = new_tensor("pad", shape, x.dtype(), x.device());

  // The part of `out` that is whole on the axes before `first`, and without borders on the others.
  const auto interior_from = [&](int first) {
    Tensor part = out;
    for (int axis = first; axis < x.rank(); ++axis) part = narrow(part, axis, width_of(axis).before, x.shape()[axis]);
    return part;
  };
  convert_into("pad", interior_from(0), x);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto [before, after] = width_of(axis);
    const std::int64_t extent = x.shape()[axis];
    const Tensor line = interior_from(axis + 1);
    fill_border(narrow(line, axis, before, extent + after), axis, extent, options);
    fill_border(flip(narrow(line, axis, 0, before + extent), axis), axis, extent, options);
  }
  return out;
}

}  // namespace numcore

// Basic indexing.

#include <algorithm>

#include "core/format.hpp"
#include "core/tensor.hpp"

namespace numcore {
namespace {

struct Selection {
  std::int64_t start;
  std::int64_t length;
  std::int64_t step;
};

/// Python's `slice.indices`.
Selection select(const Slice& slice, std::int64_t extent) {
  if (slice.step == 0) fail(ErrorKind::value, "index: the step of a slice cannot be zero");
  const bool forward = slice.step > 0;
  const std::int64_t lowest = forward ? 0 : -1;
  const std::int64_t highest = forward ? extent : extent - 1;
  const auto resolve = [&](const std::optional<Int>& bound, std::int64_t absent) -> std::int64_t {
    return bound ? std::clamp<std::int64_t>(*bound < 0 ? *bound + extent : +*bound, lowest, highest) : absent;
  };
  const std::int64_t start = resolve(slice.start, forward ? lowest : highest);
  const std::int64_t stop = resolve(slice.stop, forward ? highest : lowest);
  if (forward ? start >= stop : start <= stop) return {0, 0, 1};
  const std::int64_t length = (stop - start - (forward ? 1 : -1)) / slice.step + 1;
  return {start, length, length > 1 ? slice.step : 1};  // An unused step could overflow the stride.
}

template <class Kind>
int count_of(std::span<const Subscript> subscripts) {
  return static_cast<int>(
      std::ranges::count_if(subscripts, [](const Subscript& entry) { return std::holds_alternative<Kind>(entry); }));
}

}  // namespace

Tensor Tensor::view(std::span<const Subscript> subscripts) const {
  const auto& source = state_of(*this);
  const int indexed = count_of<Int>(subscripts) + count_of<Slice>(subscripts);
  if (indexed > rank())
    fail(ErrorKind::index, "index: {} indices are too many for the shape {}", indexed, source.shape);
  if (count_of<Ellipsis>(subscripts) > 1) fail(ErrorKind::index, "index: there can be only one ellipsis");

  Shape shape;
  Strides strides;
  std::int64_t offset = 0;
  int axis = 0;
  const auto add_axis = [&](std::int64_t extent, std::int64_t stride) {
    shape.push_back(extent);
    strides.push_back(stride);
  };
  const auto keep_until = [&](int end) {
    for (; axis < end; ++axis) add_axis(source.shape[axis], source.strides[axis]);
  };
  for (const Subscript& subscript : subscripts) {
    if (const auto* position = std::get_if<Int>(&subscript)) {
      const std::int64_t extent = source.shape[axis];
      if (*position < -extent || *position >= extent) {
        fail(ErrorKind::index, "index: {} is out of range for axis {} of the shape {}", *position, axis, source.shape);
      }
      offset += (*position < 0 ? *position + extent : +*position) * source.strides[axis++];
    } else if (const auto* range = std::get_if<Slice>(&subscript)) {
      const Selection selection = select(*range, source.shape[axis]);
      offset += selection.start * source.strides[axis];
      add_axis(selection.length, selection.step * source.strides[axis++]);
    } else if (std::holds_alternative<NewAxis>(subscript)) {
      add_axis(1, 0);
    } else {
      keep_until(axis + rank() - indexed);
    }
  }
  keep_until(rank());
  return strided_view(*this, shape, strides, offset);
}

}  // namespace numcore

// A position in `whole` is a number whose digits are its indices. A step along an axis of the view adds to those
// digits, and it is a fixed step in the operand as long as none of them ever carries.

#include "transform/compile/composition.hpp"

#include <cstdlib>

#include "core/dtype.hpp"
#include "core/layout.hpp"
#include "core/tensor.hpp"

namespace numcore::compiler {
namespace {

/// The operand's axes, the innermost first, merged wherever a carry between them does no harm.
struct Radices {
  Radices(const Shape& shape, const Strides& steps) {
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (shape[axis] == 1) continue;
      if (!extents.empty() && steps[axis] == strides[-1] * extents[-1]) {
        extents[-1] *= shape[axis];
      } else {
        extents.push_back(shape[axis]);
        strides.push_back(steps[axis]);
      }
    }
  }

  /// Each has the sign of `number`.
  [[nodiscard]] Dims digits_of(std::int64_t number) const {
    Dims digits;
    for (const std::int64_t extent : extents) {
      digits.push_back(number % extent);
      number /= extent;
    }
    return digits;
  }

  [[nodiscard]] std::int64_t offset_of(const Dims& digits) const {
    std::int64_t offset = 0;
    for (int i = 0; i < digits.size(); ++i) offset += digits[i] * strides[i];
    return offset;
  }

  Shape extents;
  Strides strides;
};

}  // namespace

std::optional<Tensor> seen_through(const Tensor& view, const Tensor& whole, const Tensor& operand) {
  const Radices radices(whole.shape(), broadcast_strides(operand.shape(), operand.strides(), whole.rank()));
  const auto first = static_cast<std::int64_t>(bits(state_of(view).data) - bits(state_of(whole).data));
  const Dims start = radices.digits_of(first / element_bytes(whole.dtype()));
  Dims lowest = start;
  Dims highest = start;
  Strides strides;
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t steps = view.shape()[axis] - 1;
    const Dims step = radices.digits_of(steps > 0 ? view.strides()[axis] : 0);
    for (int i = 0; i < step.size(); ++i) (step[i] < 0 ? lowest : highest)[i] += step[i] * steps;
    strides.push_back(radices.offset_of(step));
  }
  for (int i = 0; i < start.size(); ++i) {
    if (lowest[i] < 0 || highest[i] >= radices.extents[i]) return std::nullopt;
  }
  return strided_view(operand, view.shape(), strides, radices.offset_of(start));
}

}  // namespace numcore::compiler

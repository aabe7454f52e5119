#include "smoke/cases/accumulation.hpp"

#include <algorithm>

namespace numcore::tool::smoke {

Total add_term(Total total, Number term, DType result) {
  if (!is_inexact(result)) return {wrap(whole(total.value) + whole(term), result)};
  // Never quite zero, since which zero a sum of zeros gives depends on where it starts.
  return {total.value + term, std::max(total.scale + finite_magnitude(term), std::numeric_limits<Real>::min())};
}

Total multiply_factor(Total total, Number factor, DType result) {
  if (!is_inexact(result)) return {wrap(times(whole(total.value), whole(factor)), result)};
  return {is_complex(result) ? total.value * factor : total.value.real() * factor.real()};
}

Values factors(DType dtype, std::int64_t length) {
  if (dtype == bool_) return sprinkled(among("true", {1}), among("false", {0}), length + 1);
  if (is_integer(dtype)) {
    return {"odd", [](DType integer, std::int64_t, Dice& dice) { return Number(wrap(dice.bits() | 1, integer)); }};
  }
  const Number turn = is_complex(dtype) ? Number(0, 1) : Number(-1);
  return sprinkled(among("units", {1, -1, turn, -turn}), among("others", {1.5L, 0.75L, -0.875L}), length / 4 + 2);
}

std::int64_t Layout::length() const {
  std::int64_t count = 1;
  for (const std::int64_t axis : axes) count *= shape[axis];
  return count;
}

std::vector<Layout> small_layouts() {
  return {{{1025}, {0}},    {{33, 256}, {1}},   {{33, 257}, {1}}, {{257, 33}, {0}},
          {{64, 128}, {0}}, {{1025, 3}, {1}},   {{3, 1025}, {0}}, {{3, 4099}, {1}},
          {{4099, 3}, {0}}, {{5, 129, 7}, {1}}, {{7, 1}, {1}},    {{2, 3, 2, 1, 2, 3, 2, 2}, {5}}};
}

std::vector<Layout> large_layouts() {
  return {{{2, 65537}, {1}}, {{65537, 2}, {0}}, {{65537, 2}, {1}},
          {{2, 65537}, {0}}, {{516, 260}, {0}}, {{260, 516}, {1}}};
}

Lanes::Lanes(const Layout& layout) {
  const Strides dense = dense_strides(layout.shape);
  Shape lane_shape;
  Strides lane_strides;
  Strides kept_strides;
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    const bool in_lane = std::ranges::find(layout.axes, axis) != layout.axes.end();
    (in_lane ? lane_shape : kept_shape).push_back(layout.shape[axis]);
    (in_lane ? lane_strides : kept_strides).push_back(dense[axis]);
  }
  starts = offsets_of(kept_shape, kept_strides);
  steps = offsets_of(lane_shape, lane_strides);
}

}  // namespace numcore::tool::smoke

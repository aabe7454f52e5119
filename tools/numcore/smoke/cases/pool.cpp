// Pooling, with windows on both sides of the size up to which it is one fused pass.

#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

struct Window {
  std::int64_t size;
  std::int64_t stride;
  std::int64_t padding;

  [[nodiscard]] std::int64_t places(std::int64_t extent) const { return (extent + 2 * padding - size) / stride + 1; }
};

Expected pooled(const Array& x, Window down, Window across, bool averages) {
  const std::int64_t height = x.shape[1];
  const std::int64_t width = x.shape[2];
  const Shape shape{x.shape[0], down.places(height), across.places(width)};
  return {tabulate(shape, [&](std::int64_t at) {
    Real result = averages ? 0 : -infinity;
    for (std::int64_t i = 0; i < down.size * across.size; ++i) {
      const std::int64_t row = at / shape[2] % shape[1] * down.stride + i / across.size - down.padding;
      const std::int64_t column = at % shape[2] * across.stride + i % across.size - across.padding;
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      const Real value = x.values[(at / shape[2] / shape[1] * height + row) * width + column].real();
      result = averages                              ? result + value / (down.size * across.size)
               : std::isnan(value) || value > result ? value
                                                     : result;
    }
    return result;
  })};
}

Case pool_case(DType dtype, Window down, Window across, bool averages) {
  const auto pair = [&](std::int64_t Window::*member) { return text(", [", down.*member, ", ", across.*member, "]"); };
  // Negative, so that padding with zeros would show in a maximum.
  const Values values =
      is_float(dtype) ? sprinkled(uniform(-9, -1), among("NaN", {not_a_number}), 200) : uniform(-100, -1);
  return {text(averages ? "nn.avg_pool2d(a" : "nn.max_pool2d(a", pair(&Window::size), pair(&Window::stride),
               pair(&Window::padding), ")"),
          {{dtype, {3, 13, 22}, View::cropped, values}},
          averages ? as_inexact(dtype) : dtype,
          [=](Arrays x) { return pooled(x[0], down, across, averages); },
          averages ? 8.0 : 0.0};
}

}  // namespace

void add_pool_cases(Cases& cases) {
  for (const DType dtype : {f32, bf16, i8}) {
    for (const bool averages : {false, true}) {
      cases.add(pool_case(dtype, {2, 2, 0}, {2, 2, 0}, averages));
      if (dtype == f32) cases.add(pool_case(dtype, {3, 2, 1}, {5, 1, 2}, averages));
      cases.add(pool_case(dtype, {4, 3, 2}, {4, 5, 1}, averages));
    }
  }
}

}  // namespace numcore::tool::smoke

// Users' elementwise functions and compiled ones, in which several steps share a pass.

#include "numcore/compile.hpp"
#include "numcore/elementwise_function.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "smoke/catalogue.hpp"

namespace numcore::tool::smoke {
namespace {

/// Only its last step rounds, so the result is the nearest value of its dtype.
Case fused_case(Input a, Input b, DType result) {
  const Shape shape = a.shape;
  return {.expression = "elementwise('a < b ? -abs(a) : b * 3')",
          .inputs = {std::move(a), std::move(b)},
          .result = result,
          .reference =
              [=](Arrays x) {
                return Expected{tabulate(shape, [&](std::int64_t i) {
                  const Real first = x[0].values[i].real();
                  const Real second = x[1].values[i % x[1].values.size()].real();
                  return first < second ? -std::abs(first) : second * 3;
                })};
              },
          .epsilons = 0.5,
          .call =
              [](std::span<const Tensor> x) {
                return ElementwiseFunction({"a", "b"}, "a < b ? -abs(a) : b * 3")(x[0], x[1]);
              }};
}

Case fused_sum_case(std::int64_t rows, std::int64_t columns, int axis) {
  const std::int64_t terms = axis == 0 ? rows : columns;
  const auto reference = [=](Arrays x) {
    return Expected{tabulate({rows * columns / terms}, [&](std::int64_t line) {
      Number total = 0;
      for (std::int64_t i = 0; i < terms; ++i) {
        total += x[0].values[axis == 0 ? i * columns + line : line * columns + i] * x[1].values[axis == 0 ? line : i];
      }
      return total;
    })};
  };
  const auto sum_of_products = [=](const Tensor& a, const Tensor& b) { return sum(a * b, {.axis = axis}); };
  return {.expression = axis == 0 ? "compile(sum(a * b, axis=0))" : "compile(sum(a * b, axis=1))",
          .inputs = {{f32, {rows, columns}, View::dense, uniform(1, 2)}, {f16, {columns}, View::dense, uniform(1, 2)}},
          .result = f32,
          .reference = reference,
          .epsilons = 8,
          .call = [=](std::span<const Tensor> x) { return compile(sum_of_products)(x[0], x[1]); }};
}

}  // namespace

void add_fused_reduce_cases(Cases& cases) {
  for (const int axis : {0, 1}) {
    for (const std::int64_t columns : {33, 20000}) cases.add(fused_sum_case(7, columns, axis));
  }
}

void add_fused_cases(Cases& cases) {
  for (const std::int64_t length : threshold_lengths) cases.add(fused_case({f32, {length}}, {f32, {length}}, f32));
  for (const View view : awkward_views) cases.add(fused_case({f32, {5, 7, 36}, view}, {f16, {36}}, f32));
  for (const DType dtype : {bf16, f64}) cases.add(fused_case({dtype, {33, 264}}, {dtype, {1}}, dtype));
}

}  // namespace numcore::tool::smoke

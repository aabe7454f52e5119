// Users' elementwise functions, in which several steps share a pass.

#include "numcore/elementwise_function.hpp"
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

}  // namespace

void add_fused_cases(Cases& cases) {
  for (const std::int64_t length : threshold_lengths) cases.add(fused_case({f32, {length}}, {f32, {length}}, f32));
  for (const View view : awkward_views) cases.add(fused_case({f32, {5, 7, 36}, view}, {f16, {36}}, f32));
  for (const DType dtype : {bf16, f64}) cases.add(fused_case({dtype, {33, 264}}, {dtype, {1}}, dtype));
}

}  // namespace numcore::tool::smoke

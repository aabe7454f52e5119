// Maps of constants and positions, and the operations that are composed of several maps.

#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

Case creation_case(std::string expression, DType dtype, const Shape& shape,
                   const std::function<Number(std::int64_t)>& element) {
  return {.expression = std::move(expression), .inputs = {}, .result = dtype, .reference = [=](Arrays) {
            return Expected{tabulate(shape, element)};
          }};
}

Case constant_case(std::string expression, DType dtype, const Shape& shape, Real value) {
  return creation_case(std::move(expression), dtype, shape, [=](std::int64_t) { return convert(value, dtype); });
}

void add_constants(Cases& cases, DType dtype) {
  const Shape shape{3, 67};
  cases.add(constant_case(text("zeros(", shape, ", '", dtype, "')"), dtype, shape, 0));
  cases.add(constant_case(text("ones(", shape, ", '", dtype, "')"), dtype, shape, 1));
  cases.add(constant_case(text("full(", shape, ", 3, '", dtype, "')"), dtype, shape, 3), dtype == f16);
  cases.add(constant_case(text("tensor([[3, 3]], '", dtype, "')"), dtype, {1, 2}, 3));
  for (const auto& [expression, value] : {std::pair("zeros_like(a)", 0), {"ones_like(a)", 1}, {"full_like(a, 3)", 3}}) {
    Case test = constant_case(expression, dtype, shape, value);
    test.inputs = {{dtype, shape, View::transposed}};
    cases.add(std::move(test));
  }
  cases.add(creation_case(text("eye(5, 7, 1, '", dtype, "')"), dtype, {5, 7},
                          [](std::int64_t i) { return i % 7 == i / 7 + 1 ? 1 : 0; }));
}

void add_progressions(Cases& cases, std::int64_t length) {
  for (const DType dtype : {i32, i64, f16, f32, f64}) {
    cases.add(creation_case(text("arange(9, ", 9 - 3 * length, ", -3, '", dtype, "')"), dtype, {length},
                            [](std::int64_t i) { return static_cast<Real>(9 - 3 * i); }),
              length == 1025 && dtype == i64);
  }
  for (const DType dtype : {f32, f64}) {
    Case test = creation_case(text("linspace(1, 8, ", length + 1, ", '", dtype, "')"), dtype, {length + 1},
                              [=](std::int64_t i) { return 1 + 7 * static_cast<Real>(i) / static_cast<Real>(length); });
    test.epsilons = 2;
    cases.add(std::move(test));
  }
}

Expected first_grid(Arrays arrays) { return {spread(arrays[0], {arrays[1].shape[0], arrays[0].shape[0]})}; }

Expected closeness(Arrays arrays) {
  const std::int64_t columns = arrays[1].shape[0];
  return {tabulate({arrays[0].shape[0], columns}, [&](std::int64_t i) {
    const Real a = arrays[0].values[i / columns].real();
    const Real b = arrays[1].values[i % columns].real();
    return a == b || (std::isfinite(b) && std::abs(a - b) <= 0.25L + 0.5L * std::abs(b)) ? 1 : 0;
  })};
}

}  // namespace

void add_creation_cases(Cases& cases) {
  for (const DType dtype : all_dtypes) add_constants(cases, dtype);
  for (const std::int64_t length : {1, 33, 1025, 65537}) {
    add_progressions(cases, length);
    for (const DType dtype : one_of_each_size) {
      cases.add(constant_case(text("full([", length, "], 3, '", dtype, "')"), dtype, {length}, 3));
    }
  }
  cases.add({"meshgrid([a, b])[0]", {{f32, {33}}, {f32, {5}}}, f32, first_grid});
  // With these values and tolerances no step rounds, so there is one right answer.
  const Values quarters = sprinkled(among("quarters", {-2, -0.25L, 0, 0.25L, 0.5L, 1, 1.75L, 2}), not_finite(), 4);
  for (const DType dtype : {f16, f32, f64}) {
    cases.add({"isclose(a, b, 0.5, 0.25)",
               {{dtype, {33, 1}, View::dense, quarters}, {dtype, {35}, View::dense, quarters}},
               bool_,
               closeness});
  }
}

}  // namespace numcore::tool::smoke

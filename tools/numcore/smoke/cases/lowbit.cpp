// Products with gathered, quantised and pruned weights, and over semirings, on both sides of each tile and slice.

#include <algorithm>
#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

using Index = std::int64_t;

struct Size {
  Index rows;
  Index inputs;
  Index outputs;
};

/// `x @ w^T`, where `weight(row, output, input)` gives the weights for each row of `x`.
Expected product_with(const Array& x, Index outputs, const std::function<Real(Index, Index, Index)>& weight) {
  const Index inputs = x.shape[1];
  Expected expected{{{x.shape[0], outputs}, {}}};
  for (Index at = 0; at < x.shape[0] * outputs; ++at) {
    Real sum = 0;
    Real size = 1e-30L;
    for (Index k = 0; k < inputs; ++k) {
      const Real term = x.values[at / outputs * inputs + k].real() * weight(at / outputs, at % outputs, k);
      sum += term;
      size += std::abs(term);
    }
    expected.array.values.emplace_back(sum);
    expected.scales.push_back(size);
  }
  return expected;
}

Expected product_with(const Array& x, const Array& w) {
  return product_with(x, w.shape[0], [&](Index, Index j, Index k) { return w.values[j * w.shape[1] + k].real(); });
}

double epsilons_for(DType dtype) { return is_narrow(dtype) ? 32 : 8; }

struct Format {
  const char* name;
  std::vector<Real> levels;  ///< From 0 up.

  /// Levels, with the largest first in each row, times a power of two for that row. So they are quantised exactly.
  [[nodiscard]] Values values(Index inputs) const {
    return {text("levels of ", name), [*this, inputs](DType, Index position, Dice& dice) -> Number {
              const Real level = position % inputs == 0 ? levels.back() : levels[dice.below(levels.size())];
              return std::ldexp(level > 0 && dice.below(2) == 0 ? -level : level,
                                static_cast<int>(position / inputs % 3) - 5);
            }};
  }
};

std::array<Format, 3> formats() {
  std::array<Format, 3> all{{{"fp6_e3m2", {}}, {"int8", {}}, {"int4", {}}}};
  for (int code = 0; code < 32; ++code)
    all[0].levels.push_back(code < 4 ? code / 16.0L : std::ldexp(4.0L + code % 4, code / 4 - 5));
  for (int level = 0; level < 128; ++level) all[1].levels.push_back(level);
  all[2].levels.assign(all[1].levels.begin(), all[1].levels.begin() + 8);
  return all;
}

Case quantized_case(const Format& format, DType dtype, Size size, View view = View::dense) {
  return {.expression = text("quantized_matmul(a, quantize(b, '", format.name, "'))"),
          .inputs = {{dtype, {size.rows, size.inputs}, view, uniform(-2, 2)},
                     {f32, {size.outputs, size.inputs}, View::dense, format.values(size.inputs)}},
          .result = dtype,
          .reference = [](Arrays x) { return product_with(x[0], x[1]); },
          .epsilons = epsilons_for(dtype)};
}

Case dequantize_case(const Format& format, DType dtype) {
  return {.expression = text("dequantize(quantize(a, '", format.name, "'), '", dtype, "')"),
          .inputs = {{dtype, {5, 300}, View::dense, format.values(300)}},
          .result = dtype,
          .reference = [](Arrays x) { return Expected{x[0]}; }};
}

Array pruned(const Array& w) {
  return tabulate(w.shape, [&](Index at) {
    int ahead = 0;
    for (Index other = at / 4 * 4; other < at / 4 * 4 + 4; ++other) {
      const Real excess = std::abs(w.values[other].real()) - std::abs(w.values[at].real());
      ahead += excess > 0 || (excess == 0 && other < at) ? 1 : 0;
    }
    return ahead < 2 ? w.values[at] : 0;
  });
}

Case pruned_case(DType dtype, Size size, View view = View::dense) {
  return {.expression = "sparse.matmul_24(a, sparse.prune_24(b))",
          .inputs = {{dtype, {size.rows, size.inputs}, view, uniform(-2, 2)},
                     {dtype, {size.outputs, size.inputs}, view, uniform(-2, 2)}},
          .result = dtype,
          .reference = [](Arrays x) { return product_with(x[0], pruned(x[1])); },
          .epsilons = epsilons_for(dtype)};
}

Case gather_case(DType dtype, Size size, View view = View::dense) {
  constexpr Index matrices = 3;
  const auto reference = [size](Arrays x) {
    return product_with(x[0], size.outputs, [&](Index row, Index j, Index k) {
      const Index matrix = (static_cast<Index>(x[2].values[row].real()) + matrices) % matrices;
      return x[1].values[(matrix * size.outputs + j) * size.inputs + k].real();
    });
  };
  return {.expression = "gather_matmul(a, b, c)",
          .inputs = {{dtype, {size.rows, size.inputs}, view, uniform(-2, 2)},
                     {dtype, {matrices, size.outputs, size.inputs}, view, uniform(-2, 2)},
                     {size.rows % 2 == 0 ? i64 : i16, {size.rows}, View::strided, among("-3 to 2", {-3, -1, 0, 1, 2})}},
          .result = dtype,
          .reference = reference,
          .epsilons = 8};
}

/// The second of three segments is empty.
Case segment_case(DType dtype, Size size) {
  const Index border = size.rows / 3;
  const auto reference = [size, border](Arrays x) {
    return product_with(x[0], size.outputs, [&](Index row, Index j, Index k) {
      return x[1].values[((row < border ? 0 : 2) * size.outputs + j) * size.inputs + k].real();
    });
  };
  return {.expression = text("segment_matmul(a, b, tensor([0, ", border, ", ", border, ", ", size.rows, "]))"),
          .inputs = {{dtype, {size.rows, size.inputs}, View::dense, uniform(-2, 2)},
                     {dtype, {3, size.outputs, size.inputs}, View::dense, uniform(-2, 2)}},
          .result = dtype,
          .reference = reference,
          .epsilons = 8};
}

Real operate(std::string_view name, Real a, Real b) {
  if (name == "plus" || std::isnan(a) || std::isnan(b)) return a + b;
  return name == "min" ? std::min(a, b) : std::max(a, b);
}

Case semiring_case(std::string_view total, std::string_view term, DType dtype, Size size, View view = View::dense) {
  const Values finite = total == "max" ? uniform(-99, -9) : uniform(9, 99);  // So that padding with zeros shows.
  const Values values = is_float(dtype) ? sprinkled(finite, not_finite(), 8 * size.inputs) : finite;
  const auto reference = [=](Arrays x) {
    return Expected{tabulate({size.rows, size.outputs}, [&](Index at) {
      const auto term_at = [&](Index k) {
        return operate(term, x[0].values[at / size.outputs * size.inputs + k].real(),
                       x[1].values[k * size.outputs + at % size.outputs].real());
      };
      Real result = term_at(0);
      for (Index k = 1; k < size.inputs; ++k) result = operate(total, result, term_at(k));
      return result;
    })};
  };
  return {
      .expression = text("semiring_matmul(a, b, '", total, '_', term, "')"),
      .inputs = {{dtype, {size.rows, size.inputs}, view, values}, {dtype, {size.inputs, size.outputs}, view, values}},
      .result = dtype,
      .reference = reference,
      .epsilons = total == "plus" ? 8 : 0.5};
}

Case scaled_case(DType a, DType b, DType result, Size size) {
  // Whole numbers, so that 13 bits hold any 128 of their products.
  const Values values = among("small integers", {-3, -2, -1, 0, 1, 2, 3, 4});
  const auto reference = [size](Arrays x) {
    return product_with(x[0], size.outputs,
                        [&](Index, Index j, Index k) { return x[1].values[k * size.outputs + j].real() * 0.375L; });
  };
  return {.expression = text("scaled_matmul(a, b, 0.25, 1.5, '", result, "')"),
          .inputs = {{a, {size.rows, size.inputs}, View::dense, values},
                     {b, {size.inputs, size.outputs}, a == b ? View::transposed : View::dense, values}},
          .result = result,
          .reference = reference,
          .epsilons = 0.5};
}

}  // namespace

void add_scaled_cases(Cases& cases) {
  for (const DType result : {f32, f16, bf16}) {
    for (const Size size : {Size{1, 300, 40}, {67, 131, 35}})
      cases.add(scaled_case(f8e4m3, result == f16 ? f8e5m2 : f8e4m3, result, size));
  }
  cases.add(scaled_case(f8e5m2, f8e4m3, bf16, {300, 400, 296}));
}

void add_semiring_cases(Cases& cases) {
  for (const auto& [total, term] :
       {std::pair{"min", "plus"}, {"max", "plus"}, {"max", "min"}, {"min", "max"}, {"plus", "max"}}) {
    for (const DType dtype : {f32, f64, i32, i64}) {
      for (const Size size : {Size{1, 1, 1}, {65, 17, 33}, {5, 131, 70}})
        cases.add(semiring_case(total, term, dtype, size));
    }
    cases.add(semiring_case(total, term, bf16, {9, 20, 7}, View::transposed));
    cases.add(semiring_case(total, term, f32, {2, 8200, 3}));
  }
}

void add_lowbit_cases(Cases& cases) {
  constexpr auto sizes = std::to_array<Size>(
      {{1, 4, 1}, {1, 1284, 70}, {8, 256, 64}, {9, 420, 130}, {17, 132, 9}, {3, 2300, 5}, {130, 140, 33}});
  for (const DType dtype : {f16, bf16, f32, f64}) {
    for (const Format& format : formats()) {
      cases.add(dequantize_case(format, dtype));
      for (const Size size : sizes)
        cases.add(quantized_case(format, dtype, {size.rows, size.inputs - size.rows % 3, size.outputs}));
    }
    for (const Size size : sizes) cases.add(pruned_case(dtype, size));
    cases.add({.expression = "sparse.to_dense(sparse.prune_24(a))",
               .inputs = {{dtype, {5, 300}, View::dense, among("ties", {-2, -1, 1, 2})}},
               .result = dtype,
               .reference = [](Arrays x) { return Expected{pruned(x[0])}; }});
    for (const Size size : {Size{1, 1, 1}, {33, 16, 130}, {20, 1031, 7}, {2, 9000, 16}})
      cases.add(gather_case(dtype, size));
    cases.add(segment_case(dtype, {20, 67, 9}));
  }
  for (const View view : awkward_views) {
    cases.add(quantized_case(formats()[2], f16, {6, 40, 9}, view));
    cases.add(pruned_case(f32, {6, 40, 9}, view));
    cases.add(gather_case(f16, {6, 40, 9}, view));
  }
  cases.add(quantized_case(formats()[0], f32, {1, 132000, 2}));
  cases.add(quantized_case(formats()[1], f32, {132, 128, 40}), /*also_specialized=*/true);
}

}  // namespace numcore::tool::smoke

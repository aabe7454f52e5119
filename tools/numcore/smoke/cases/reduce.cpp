// Every reduction on every dtype, then over layouts, lengths, views and special values.

#include <algorithm>
#include <cmath>

#include "smoke/cases/accumulation.hpp"
#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

using Lane = std::span<const Number>;

Total sum_of(Lane lane, DType result) {
  Total total{0};
  for (const Number& term : lane) total = add_term(total, term, result);
  return total;
}

Total product_of(Lane lane, DType result) {
  Total total{1};
  for (const Number& factor : lane) total = multiply_factor(total, factor, result);
  return total;
}

Total mean_of(Lane lane, DType result) {
  const Total sum = sum_of(lane, result);
  const auto count = static_cast<Real>(lane.size());
  return {sum.value / count, sum.scale / count};
}

/// The first NaN, else the first maximum; with `Sign` -1, the first minimum.
template <int Sign>
Total position_of(Lane lane, DType /*result*/) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < lane.size() && !std::isnan(lane[best].real()); ++i) {
    if (!(Sign * lane[i].real() <= Sign * lane[best].real())) best = i;
  }
  return {static_cast<Real>(best)};
}

template <int Sign>
Total extreme_of(Lane lane, DType result) {
  const Real extreme = lane[static_cast<std::size_t>(whole(position_of<Sign>(lane, result).value))].real();
  const auto is_outer_zero = [](Number x) { return x.real() == 0 && std::signbit(x.real()) == (Sign < 0); };
  return {extreme == 0 && std::ranges::any_of(lane, is_outer_zero) ? Sign * Real{0} : extreme};
}

Total nonzeros_of(Lane lane, DType result) {
  return {wrap(std::ssize(lane) - std::ranges::count(lane, Number(0)), result)};
}

Total all_of(Lane lane, DType /*result*/) { return {std::ranges::count(lane, Number(0)) == 0 ? 1 : 0}; }

/// The mean is known only to an epsilon of itself, and each deviation inherits that error.
Total deviation_of(Lane lane, DType result) {
  const Number mean = mean_of(lane, result).value;
  Real squares = 0;
  for (const Number& x : lane) squares += std::norm(x - mean);
  const Real deviation = std::sqrt(squares / static_cast<Real>(lane.size()));
  return {deviation, finite_magnitude(deviation) + finite_magnitude(mean)};
}

Total variance_of(Lane lane, DType result) {
  const Total deviation = deviation_of(lane, result);
  return {std::norm(deviation.value), finite_magnitude(deviation.value) * deviation.scale};
}

Total log_sum_exp_of(Lane lane, DType result) {
  const Real top = extreme_of<1>(lane, result).value.real();
  if (!std::isfinite(top)) return {top};
  Real sum = 0;
  for (const Number& x : lane) sum += std::exp(static_cast<double>(x.real() - top));
  return {top + std::log(sum), std::abs(top) + std::log(sum) + 1};
}

constexpr DType same(DType dtype) { return dtype; }
constexpr DType count(DType /*dtype*/) { return i64; }
constexpr DType boolean(DType /*dtype*/) { return bool_; }
constexpr DType inexact_part(DType dtype) { return part_of(as_inexact(dtype)); }

Values anything(DType /*dtype*/, std::int64_t /*length*/) { return ordinary(); }
/// About half the lanes have a zero, or have anything else.
Values few_zeros(DType /*dtype*/, std::int64_t length) {
  return sprinkled(uniform(1, 9), among("zeros", {0, -0.0L}), length + 1);
}
Values mostly_zeros(DType /*dtype*/, std::int64_t length) {
  return sprinkled(among("zeros", {0, -0.0L}), uniform(1, 9), length + 1);
}

struct Reduction {
  std::string_view name;
  DType (*result)(DType);
  Total (*reference)(Lane, DType result);
  Values (*values)(DType, std::int64_t length);
  double epsilons;
  bool takes_complex;

  [[nodiscard]] bool takes_axis_list() const { return !name.starts_with("arg"); }
};

constexpr auto reductions = std::to_array<Reduction>({
    {"sum", accumulated, sum_of, anything, accumulation_epsilons, true},
    {"prod", accumulated, product_of, factors, accumulation_epsilons, true},
    {"mean", as_inexact, mean_of, anything, accumulation_epsilons, true},
    {"max", same, extreme_of<1>, anything, 0, false},
    {"min", same, extreme_of<-1>, anything, 0, false},
    {"argmax", count, position_of<1>, anything, 0, false},
    {"argmin", count, position_of<-1>, anything, 0, false},
    {"count_nonzero", count, nonzeros_of, few_zeros, 0, true},
    {"all", boolean, all_of, few_zeros, 0, true},
    {"any", boolean, nonzeros_of, mostly_zeros, 0, true},
    {"var", inexact_part, variance_of, anything, accumulation_epsilons, true},
    {"stddev", inexact_part, deviation_of, anything, accumulation_epsilons, true},
    {"logsumexp", as_inexact, log_sum_exp_of, anything, accumulation_epsilons, false},
});

const Reduction& reduction_named(std::string_view name) {
  return *std::ranges::find(reductions, name, &Reduction::name);
}

Expected evaluate(const Reduction& reduction, const Layout& layout, DType result, const Array& array) {
  const Lanes lanes(layout);
  Expected expected{{lanes.kept_shape, {}}};
  std::vector<Number> lane;
  for (const std::int64_t start : lanes.starts) {
    lane.clear();
    for (const std::int64_t step : lanes.steps) lane.push_back(array.values[start + step]);
    const Total total = reduction.reference(lane, result);
    expected.array.values.push_back(total.value);
    expected.scales.push_back(total.scale);
  }
  return expected;
}

Case reduce_case(const Reduction& reduction, DType dtype, const Layout& layout, View view = View::dense,
                 const std::optional<Values>& values = {}) {
  const std::string axes = layout.axes.size() == layout.shape.size() ? "None"
                           : layout.axes.size() == 1                 ? text(layout.axes[0])
                                                                     : text(layout.axes);
  const DType result = reduction.result(dtype);
  return {.expression = text(reduction.name, "(a, axis=", axes, ")"),
          .inputs = {{dtype, layout.shape, view, values.value_or(reduction.values(dtype, layout.length()))}},
          .result = result,
          .reference = [&reduction, layout,
                        result](Arrays arrays) { return evaluate(reduction, layout, result, arrays[0]); },
          .epsilons = reduction.epsilons};
}

void add_dtypes(Cases& cases, const Reduction& reduction) {
  for (const DType dtype : all_dtypes) {
    if (is_complex(dtype) && !reduction.takes_complex) continue;
    const bool representative = dtype == f32 || (reduction.name == "sum" && (dtype == bf16 || dtype == i8));
    cases.add(reduce_case(reduction, dtype, {{19, 132}, {1}}), representative);
    cases.add(reduce_case(reduction, dtype, {{33, 19}, {0}}));
    cases.add(reduce_case(reduction, dtype, {{4099}, {0}}));
  }
}

void add_layouts(Cases& cases, const Reduction& reduction) {
  const bool representative = reduction.name == "sum" || reduction.name == "argmax";
  for (const Layout& layout : small_layouts()) cases.add(reduce_case(reduction, f32, layout));
  for (const Layout& layout : large_layouts())
    cases.add(reduce_case(reduction, f32, layout), representative && layout.shape[0] > 500);
  for (const View view : awkward_views) {
    for (const Dims& axes : {Dims{0}, Dims{1}, Dims{0, 1}})
      cases.add(reduce_case(reduction, f32, {{37, 68}, axes}, view));
  }
  if (!reduction.takes_axis_list()) return;
  cases.add(reduce_case(reduction, f32, {{5, 33, 7}, {0, 2}}), representative);
  cases.add(reduce_case(reduction, f32, {Shape::filled(12, 2), {0, 2, 4, 6, 8, 10}}));
  cases.add(reduce_case(reduction, f32, {{3, 4}, {}}));
}

void add_special_values(Cases& cases, const Reduction& reduction) {
  for (const Layout& layout : {Layout{{67, 5}, {1}}, {{9, 1025}, {1}}, {{1025, 9}, {0}}}) {
    for (const DType dtype : {f16, f32, f64}) {
      const Values values = sprinkled(reduction.values(dtype, layout.length()), not_finite(), layout.length());
      cases.add(reduce_case(reduction, dtype, layout, View::dense, values));
    }
    cases.add(reduce_case(reduction, f32, layout, View::dense, among("all -inf", {-infinity})));
    if (reduction.epsilons > 0) continue;
    cases.add(reduce_case(reduction, f32, layout, View::reversed, among("tied zeros", {0, -0.0L})));
    for (const DType dtype : {i32, u32, i64, u64}) {
      cases.add(reduce_case(reduction, dtype, layout, View::dense, among("all lowest", {-infinity})));
      cases.add(reduce_case(reduction, dtype, layout, View::dense, among("special values", special_values(dtype))));
    }
  }
}

void add_lengths(Cases& cases) {
  for (const std::int64_t length : threshold_lengths) {
    for (const auto& [name, dtype] : {std::pair("sum", f32), {"sum", i8}, {"argmin", f16}, {"var", f64}}) {
      const Reduction& reduction = reduction_named(name);
      cases.add(reduce_case(reduction, dtype, {{length}, {0}}));
      if (length > 5000) continue;
      cases.add(reduce_case(reduction, dtype, {{3, length}, {1}}, View::misaligned));
      cases.add(reduce_case(reduction, dtype, {{length, 4}, {0}}));
      cases.add(reduce_case(reduction, dtype, {{3, length}, {0}}));
    }
  }
}

/// Inputs on which the textbook one-pass formulas lose most of their digits, or overflow.
void add_ill_conditioned(Cases& cases) {
  const Values tenths = among("all 0.1", {0.1L});
  cases.add(reduce_case(reduction_named("sum"), f32, {{(1 << 20) + 3}, {0}}, View::dense, tenths), true);
  cases.add(reduce_case(reduction_named("sum"), f32, {{1 << 18, 3}, {0}}, View::dense, tenths));
  for (const Layout& layout : {Layout{{3, 4099}, {1}}, {{4099, 3}, {0}}}) {
    cases.add(reduce_case(reduction_named("var"), f32, layout, View::dense, uniform(9999, 10001)));
    cases.add(reduce_case(reduction_named("logsumexp"), f32, layout, View::dense, uniform(990, 1000)));
    cases.add(reduce_case(reduction_named("logsumexp"), f32, layout, View::dense, uniform(-1000, -990)));
    cases.add(reduce_case(reduction_named("mean"), f16, layout, View::dense, uniform(100, 200)));
  }
}

}  // namespace

void add_reduce_cases(Cases& cases) {
  for (const Reduction& reduction : reductions) {
    add_dtypes(cases, reduction);
    add_layouts(cases, reduction);
    add_special_values(cases, reduction);
  }
  add_lengths(cases);
  add_ill_conditioned(cases);
}

}  // namespace numcore::tool::smoke

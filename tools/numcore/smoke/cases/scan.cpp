// Running sums and products over dtypes, layouts, lengths, views and special values.

#include "smoke/cases/accumulation.hpp"
#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

struct Scan {
  std::string_view name;
  Real identity;
  Total (*step)(Total, Number, DType result);
  Values (*values)(DType, std::int64_t length);
};

constexpr Scan running_sum{"cumsum", 0, add_term, [](DType, std::int64_t) { return ordinary(); }};
constexpr Scan running_product{"cumprod", 1, multiply_factor, factors};

Expected evaluate(const Scan& scan, const Layout& layout, DType result, const Array& array) {
  const Lanes lanes(layout);
  Expected expected{array, std::vector<Real>(array.values.size())};
  for (const std::int64_t start : lanes.starts) {
    Total total{scan.identity};
    for (const std::int64_t step : lanes.steps) {
      total = scan.step(total, array.values[start + step], result);
      expected.array.values[start + step] = total.value;
      expected.scales[start + step] = total.scale;
    }
  }
  return expected;
}

Case scan_case(const Scan& scan, DType dtype, const Layout& layout, View view = View::dense,
               const std::optional<Values>& values = {}) {
  const DType result = accumulated(dtype);
  return {.expression = text(scan.name, "(a, axis=", layout.axes[0], ")"),
          .inputs = {{dtype, layout.shape, view, values.value_or(scan.values(dtype, layout.length()))}},
          .result = result,
          .reference = [&scan, layout, result](Arrays arrays) { return evaluate(scan, layout, result, arrays[0]); },
          .epsilons = accumulation_epsilons};
}

void add_scan(Cases& cases, const Scan& scan) {
  for (const Layout& layout : {Layout{{19, 132}, {1}}, {{33, 19}, {0}}, {{4099}, {0}}}) {
    for (const DType dtype : all_dtypes) cases.add(scan_case(scan, dtype, layout), dtype == f32);
    const Values values = sprinkled(scan.values(f32, layout.length()), not_finite(), layout.length() / 2);
    for (const DType dtype : {f16, f32, f64}) cases.add(scan_case(scan, dtype, layout, View::dense, values));
  }
  for (const Layout& layout : small_layouts()) cases.add(scan_case(scan, f32, layout));
  for (const Layout& layout : large_layouts()) cases.add(scan_case(scan, f32, layout));
  for (const View view : awkward_views) {
    for (const int axis : {0, 1}) cases.add(scan_case(scan, f32, {{37, 68}, {axis}}, view));
  }
}

}  // namespace

void add_scan_cases(Cases& cases) {
  // Aligned rows, whose results a GPU stores in packs: several to a workgroup, and several workgroups to one.
  for (const DType dtype : {f16, f32}) {
    for (const std::int64_t length : {72, 4104}) {
      cases.add(scan_case(running_sum, dtype, {{37, length}, {1}}), /*also_specialized=*/true);
    }
  }
  add_scan(cases, running_sum);
  add_scan(cases, running_product);
  for (const std::int64_t length : threshold_lengths) {
    for (const DType dtype : {i32, f32}) {
      cases.add(scan_case(running_sum, dtype, {{length}, {0}}), length == 65537 && dtype == i32);
      if (length > 5000) continue;
      cases.add(scan_case(running_sum, dtype, {{3, length}, {1}}, View::misaligned));
      cases.add(scan_case(running_sum, dtype, {{length, 4}, {0}}));
    }
  }
  cases.add(scan_case(running_sum, f32, {{(1 << 20) + 3}, {0}}, View::dense, among("all 0.1", {0.1L})));
}

}  // namespace numcore::tool::smoke

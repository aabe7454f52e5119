// Order statistics and distances.

#include <algorithm>
#include <cmath>

#include "smoke/cases/indexing.hpp"

namespace numcore::tool::smoke {
namespace {

/// The least elements of each row, those a quarter of the way up, and the greatest.
Case quantile_case(const Input& input) {
  return {"quantile(a, [0, 0.25, 1], 1, 'lower')", {input}, input.dtype, [](Arrays arrays) {
            const std::int64_t rows = arrays[0].shape[0];
            const std::int64_t size = arrays[0].shape[1];
            std::vector<Number> sorted = arrays[0].values;
            for (auto row = sorted.begin(); row != sorted.end(); row += size) std::sort(row, row + size, sorts_before);
            return Expected{tabulate({3, rows}, [&](std::int64_t i) {
              const Number* row = &sorted[i % rows * size];
              const Number found = row[std::array<std::int64_t, 3>{0, (size - 1) / 4, size - 1}[i / rows]];
              return std::isnan(row[size - 1].real()) ? row[size - 1] : found + Real{0};
            })};
          }};
}

struct Metric {
  const char* arguments;
  Real (*step)(Real total, Real x, Real y);
  Real (*finish)(Real total, Real depth) = [](Real total, Real) { return total; };
};

constexpr std::array metrics{
    Metric{"'euclidean'", [](Real total, Real x, Real y) { return total + (x - y) * (x - y); },
           [](Real total, Real) { return std::sqrt(total); }},
    Metric{"'cityblock'", [](Real total, Real x, Real y) { return total + std::abs(x - y); }},
    Metric{"'chebyshev'",
           [](Real total, Real x, Real y) { return std::isnan(total) ? total : std::max(std::abs(x - y), total); }},
    Metric{"'minkowski', 4", [](Real total, Real x, Real y) { return total + std::pow(x - y, 4); },
           [](Real total, Real) { return std::sqrt(std::sqrt(total)); }},
    Metric{"'hamming'", [](Real total, Real x, Real y) { return x != y ? total + 1 : total; },
           [](Real total, Real depth) { return total / depth; }},
};

/// `pdist` for one input, and `cdist` for two.
Case distance_case(const Metric& metric, std::vector<Input> inputs) {
  const bool is_condensed = inputs.size() == 1;
  const DType dtype = inputs[0].dtype;
  const auto reference = [=](Arrays arrays) {
    const Array& a = arrays.front();
    const Array& b = arrays.back();
    const std::int64_t depth = a.shape[1];
    std::vector<Number> found;
    for (std::int64_t i = 0; i < a.shape[0]; ++i) {
      for (std::int64_t j = is_condensed ? i + 1 : 0; j < b.shape[0]; ++j) {
        Real total = 0;
        for (std::int64_t k = 0; k < depth; ++k) {
          total = metric.step(total, a.values[i * depth + k].real(), b.values[j * depth + k].real());
        }
        found.emplace_back(metric.finish(total, static_cast<Real>(depth)));
      }
    }
    return Expected{{is_condensed ? Shape{std::ssize(found)} : Shape{a.shape[0], b.shape[0]}, found}};
  };
  const std::string call = is_condensed ? "distance.pdist(a, " : "distance.cdist(a, b, ";
  return {call + metric.arguments + ")", std::move(inputs), dtype, reference, 8};
}

}  // namespace

void add_order_statistic_cases(Cases& cases) {
  const Values few = among("few", {-2.5, 0, 1, 1.5});
  for (const DType dtype : {f8e4m3, f16, bf16, f32, f64}) {
    cases.add(quantile_case({dtype, {5, 300}}), dtype == f32);
    cases.add(quantile_case({dtype, {9, 300}, View::strided, sprinkled(whole_range(), not_finite(), 200)}));
  }
  for (const std::int64_t size : {255, 256, 1023, 1025, 32768, 32769}) {
    cases.add(quantile_case({f32, {2, size}}));
    cases.add(quantile_case({f32, {1, size}, View::misaligned, few}));
  }
  cases.add(quantile_case({f64, {3, 70000}, View::dense, sprinkled(ordinary(), not_finite(), 40000)}));
}

void add_distance_cases(Cases& cases) {
  for (const Metric& metric : metrics) {
    for (const DType dtype : {f32, f64}) {
      const Values some_equal = sprinkled(ordinary(), among("small", {0, 1}), 2);
      cases.add(distance_case(
          metric, {{dtype, {65, 17}, View::dense, some_equal}, {dtype, {35, 17}, View::transposed, some_equal}}));
      cases.add(distance_case(metric, {{dtype, {70, 3}, View::dense, sprinkled(ordinary(), not_finite(), 30)}}));
      cases.add(distance_case(metric, {{dtype, {3, 8192}}}));
    }
    cases.add(distance_case(
        metric, {{f16, {2, 8193}, View::dense, uniform(0, 1)}, {f16, {3, 8193}, View::dense, uniform(0, 1)}}));
  }
  for (const std::int64_t count : {2, 16, 17, 64, 257, 515}) cases.add(distance_case(metrics[0], {{f32, {count, 2}}}));
  for (const std::int64_t depth : {1, 16, 128, 129}) {
    cases.add(distance_case(metrics[1], {{f32, {258, depth}}, {f32, {1, depth}, View::misaligned}}), depth == 129);
  }
}

}  // namespace numcore::tool::smoke

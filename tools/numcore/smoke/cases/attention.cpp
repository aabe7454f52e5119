// Attention and its gradients over dtypes, the edges of tiles, widths, masks, views, long runs of keys and extreme
// scores.

#include <algorithm>
#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

// In epsilons of the weighted mean of |v|. Matrix units take the weights rounded to the narrow dtype.
double epsilons_for(DType dtype) {
  return is_narrow(dtype) ? static_cast<double>(format_of(dtype).epsilon() / format_of(f32).epsilon()) : 32;
}

struct Heads {
  std::int64_t count;
  std::int64_t queries;
  std::int64_t keys;
  std::int64_t width;
  std::int64_t value_width = width;
  bool causal = false;
  double scale = 0.125;
};

/// The softmax of the scores of the keys that one row sees, by the plain formula.
std::vector<Real> weights_of(const Heads& heads, Arrays arrays, const Array& mask, bool mask_hides, std::int64_t row) {
  const auto [count, queries, keys, width, value_width, causal, scale] = heads;
  const std::int64_t first_key = row / queries * keys;
  std::vector<Real> scores(causal ? std::min(keys, row % queries + 1) : keys);
  for (std::int64_t key = 0; key < std::ssize(scores); ++key) {
    Real score = 0;
    for (std::int64_t i = 0; i < width; ++i) {
      score += arrays[0].values[row * width + i].real() * arrays[1].values[(first_key + key) * width + i].real();
    }
    const Real masking = mask.values.empty() ? 0 : mask.values[row * keys + key].real();
    scores[key] = !mask_hides ? score * scale + masking : masking != 0 ? score * scale : -infinity;
  }
  Real peak = -infinity;
  Real total = 0;
  for (const Real score : scores) peak = std::max(peak, score);
  for (Real& score : scores) total += score = std::exp(score - (peak == -infinity ? 0 : peak));
  for (Real& score : scores) score = total != 0 ? score / total : 0;
  return scores;
}

Array mask_among(const Heads& heads, Arrays arrays) {
  return arrays.size() > 3 ? spread(arrays[3], {heads.count, heads.queries, heads.keys}) : Array{};
}

Expected evaluate(const Heads& heads, Arrays arrays, bool mask_hides) {
  const auto [count, queries, keys, width, value_width, causal, scale] = heads;
  const Array mask = mask_among(heads, arrays);
  Expected expected{{{count, queries, value_width}, {}}};
  for (std::int64_t row = 0; row < count * queries; ++row) {
    const std::int64_t first_key = row / queries * keys;
    const std::vector<Real> weights = weights_of(heads, arrays, mask, mask_hides, row);
    const bool sees_a_key = std::ranges::any_of(weights, [](Real weight) { return weight > 0; });
    for (std::int64_t column = 0; column < value_width; ++column) {
      Real sum = 0;
      Real size = 0;
      for (std::int64_t key = 0; key < std::ssize(weights); ++key) {
        const Real term = weights[key] * arrays[2].values[(first_key + key) * value_width + column].real();
        sum += term;
        size += std::abs(term);
      }
      expected.array.values.emplace_back(sum);
      expected.scales.push_back(sees_a_key ? size + 1e-30L : 0);
    }
  }
  return expected;
}

Case heads_case(DType dtype, const Heads& heads, View view = View::dense, const std::optional<Input>& mask = {},
                const Values& factors = uniform(-2, 2)) {
  std::vector<Input> inputs{{dtype, {heads.count, heads.queries, heads.width}, view, factors},
                            {dtype, {heads.count, heads.keys, heads.width}, view, factors},
                            {dtype, {heads.count, heads.keys, heads.value_width}, view, uniform(-2, 2)}};
  if (mask) inputs.push_back(*mask);
  const bool mask_hides = mask && mask->dtype == bool_;
  return {.expression = text("nn.attention(a, b, c, ", mask ? "d" : "None", ", ", heads.causal ? "True" : "False", ", ",
                             heads.scale, ')'),
          .inputs = std::move(inputs),
          .result = dtype,
          .reference = [=](Arrays arrays) { return evaluate(heads, arrays, mask_hides); },
          .epsilons = epsilons_for(dtype)};
}

/// The gradient of array number `by`, for the cotangent that is the last.
Expected evaluate_gradient(const Heads& heads, Arrays arrays, bool mask_hides, std::size_t by) {
  const auto [count, queries, keys, width, value_width, causal, scale] = heads;
  const Array mask = mask_among(heads, arrays.first(arrays.size() - 1));
  const std::size_t size = arrays[by].values.size();
  Expected expected{{arrays[by].shape, std::vector<Number>(size)}, std::vector<Real>(size, 1e-30L)};
  const auto add = [&](std::int64_t row, Real factor, Real reach, const Array& of, std::int64_t from) {
    for (std::int64_t i = 0, columns = of.shape[-1]; i < columns; ++i) {
      expected.array.values[row * columns + i] += factor * of.values[from * columns + i];
      expected.scales[row * columns + i] += std::abs(reach * of.values[from * columns + i].real());
    }
  };
  for (std::int64_t row = 0; row < count * queries; ++row) {
    const std::int64_t first_key = row / queries * keys;
    const std::vector<Real> weights = weights_of(heads, arrays, mask, mask_hides, row);
    std::vector<Real> pulled(weights.size());
    Real mean = 0;
    Real reach = 0;
    for (std::int64_t key = 0; key < std::ssize(weights); ++key) {
      for (std::int64_t i = 0; i < value_width; ++i) {
        const Real term = arrays.back().values[row * value_width + i].real() *
                          arrays[2].values[(first_key + key) * value_width + i].real();
        pulled[key] += term;
        reach += weights[key] * std::abs(term);
      }
      mean += weights[key] * pulled[key];
    }
    for (std::int64_t key = 0; key < std::ssize(weights); ++key) {
      const Real slope = scale * weights[key] * (pulled[key] - mean);
      const Real bound = scale * weights[key] * (std::abs(pulled[key]) + reach);
      if (by == 0) add(row, slope, bound, arrays[1], first_key + key);
      if (by == 1) add(first_key + key, slope, bound, arrays[0], row);
      if (by == 2) add(first_key + key, weights[key], weights[key], arrays.back(), row);
    }
  }
  return expected;
}

void add_gradient(Cases& cases, DType dtype, const Heads& heads, const std::optional<Input>& mask = {},
                  bool also_specialized = false) {
  for (const std::size_t by : {0, 1, 2}) {
    Case test = heads_case(dtype, heads, View::dense, mask);
    test.expression = text("grad(sum(", test.expression, mask ? " * e), " : " * d), ", "abc"[by], ')');
    test.inputs.push_back({dtype, {heads.count, heads.queries, heads.value_width}, View::dense, uniform(-2, 2)});
    test.reference = [=, mask_hides = mask && mask->dtype == bool_](Arrays arrays) {
      return evaluate_gradient(heads, arrays, mask_hides, by);
    };
    cases.add(std::move(test), also_specialized && by == 0);
  }
}

void add_gradients(Cases& cases, DType dtype) {
  const Heads masked{2, 21, 70, 8, 5};
  const Values sparse = sprinkled(among("false", {0}), among("true", {1}), 70);
  const Values hiding = sprinkled(uniform(-2, 2), among("-inf", {-infinity}), 3);
  add_gradient(cases, dtype, masked, Input{bool_, {2, 21, 70}, View::transposed, sparse}, dtype == bf16);
  add_gradient(cases, dtype, masked, Input{dtype, {70}, View::strided, hiding});
  if (dtype != f32 && dtype != bf16) return;
  for (const Heads& heads : {Heads{2, 1, 1, 3}, {3, 19, 16, 8, 8, true}, {3, 17, 40, 16, 8, true}})
    add_gradient(cases, dtype, heads);
  if (dtype != f32) return;
  // Several blocks of queries, and more keys than a workgroup holds.
  for (const Heads& heads : {Heads{1, 513, 520, 2, 2, true}, {1, 513, 5, 4}, {1, 3, 4096, 2}, {1, 3, 4097, 2}})
    add_gradient(cases, dtype, heads);
}

void add_sizes(Cases& cases, DType dtype) {
  for (const std::int64_t queries : {1, 2, 3, 4, 5, 33, 48, 49, 64, 65, 128, 129}) {
    cases.add(heads_case(dtype, {2, queries, 70, 16}));
    cases.add(heads_case(dtype, {2, queries, 131, 8, 8, true}));
  }
  for (const std::int64_t queries : {1, 9}) {
    for (const std::int64_t keys : {1, 63, 64, 65, 96, 97, 128, 129, 511, 512, 3072, 3073}) {
      cases.add(heads_case(dtype, {1, queries, keys, 8}));
    }
    for (const std::int64_t width : {1, 7, 33, 64, 65, 128, 129, 256, 257}) {
      cases.add(heads_case(dtype, {2, queries, 75, width}), queries > 1 && dtype == f32 && width >= 64 && width <= 65);
      cases.add(heads_case(dtype, {2, queries, 20, 24, width}));
    }
    cases.add(heads_case(dtype, {1, queries, 9, 1100, 1030, false, 0.03125}));
  }
  // Whole tiles with the diagonal through them, more queries than keys, and splits that causality empties.
  cases.add(heads_case(dtype, {2, 260, 260, 64, 64, true}), /*also_specialized=*/true);
  cases.add(heads_case(dtype, {1, 200, 200, 128, 128, true}));
  cases.add(heads_case(dtype, {35, 140, 9, 8, 8, true}));
  cases.add(heads_case(dtype, {1, 700, 700, 8, 5, true}));
}

void add_masks(Cases& cases, DType dtype) {
  const Values hiding = sprinkled(uniform(-2, 2), among("-inf", {-infinity}), 3);
  // Few keys are left, so that whole rows, tiles and splits are masked.
  const Values sparse = sprinkled(among("false", {0}), among("true", {1}), 300);
  for (const Heads& heads : {Heads{3, 1, 600, 16}, {3, 70, 600, 16}, {2, 70, 70, 72, 72, true}, {1, 9, 9, 8, 136}}) {
    const Shape whole{heads.count, heads.queries, heads.keys};
    for (const Input& mask : {Input{bool_, whole},
                              {bool_, whole, View::transposed, sparse},
                              {bool_, {heads.count, 1, heads.keys}},
                              {bool_, {heads.queries, 1}},
                              {dtype, {heads.queries, heads.keys}, View::reversed, hiding},
                              {f32, {heads.keys}, View::strided, hiding}}) {
      cases.add(heads_case(dtype, heads, View::dense, mask),
                dtype == f16 && heads.causal && mask.view == View::reversed);
    }
  }
}

void add_views_and_extremes(Cases& cases, DType dtype) {
  for (const std::int64_t queries : {1, 20}) {
    for (const View view : awkward_views) cases.add(heads_case(dtype, {2, queries, 50, 24}, view));
    for (const double scale : {-0.25, 0.0}) cases.add(heads_case(dtype, {2, queries, 50, 8, 8, queries > 1, scale}));
    // Exact scores, which rise in steps far beyond what exp could take.
    const Values large = among("multiples of 64", {-128, -64, 0, 64, 128});
    for (const double scale : {1.0, 1048576.0}) {
      cases.add(heads_case(dtype, {2, queries, 600, 8, 8, false, scale}, View::dense, {}, large));
    }
    const Values spoilt = sprinkled(uniform(-2, 2), among("NaN", {not_a_number}), 500);
    cases.add(heads_case(dtype, {9, queries, 30, 12, 12, queries > 1}, View::cropped, {}, spoilt));
  }
}

}  // namespace

void add_attention_cases(Cases& cases) {
  for (const DType dtype : {f32, f16, bf16, f64}) {
    add_sizes(cases, dtype);
    add_masks(cases, dtype);
    add_gradients(cases, dtype);
    add_views_and_extremes(cases, dtype);
  }
  for (const std::int64_t queries : {1, 5}) cases.add(heads_case(f32, {1, queries, 300007, 2}));
  cases.add(heads_case(f64, {1, 1, 3, 65536, 2, false, 0.00390625}));
}

}  // namespace numcore::tool::smoke

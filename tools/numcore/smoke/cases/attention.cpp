// Attention over dtypes, the edges of tiles, widths, masks, views, long runs of keys and extreme scores.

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

/// The plain formula, a row at a time.
Expected evaluate(const Heads& heads, Arrays arrays, bool mask_hides) {
  const auto [count, queries, keys, width, value_width, causal, scale] = heads;
  const Array mask = arrays.size() > 3 ? spread(arrays[3], {count, queries, keys}) : Array{};
  Expected expected{{{count, queries, value_width}, {}}};
  std::vector<Real> scores;
  for (std::int64_t row = 0; row < count * queries; ++row) {
    const std::int64_t first_key = row / queries * keys;
    scores.assign(causal ? std::min(keys, row % queries + 1) : keys, 0);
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
    for (std::int64_t column = 0; column < value_width; ++column) {
      Real sum = 0;
      Real size = 0;
      for (std::int64_t key = 0; key < std::ssize(scores); ++key) {
        const Real term = scores[key] * arrays[2].values[(first_key + key) * value_width + column].real();
        sum += term;
        size += std::abs(term);
      }
      expected.array.values.emplace_back(total != 0 ? sum / total : 0);
      expected.scales.push_back(total > 0 ? size / total + 1e-30L : 0);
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
    add_views_and_extremes(cases, dtype);
  }
  for (const std::int64_t queries : {1, 5}) cases.add(heads_case(f32, {1, queries, 300007, 2}));
  cases.add(heads_case(f64, {1, 1, 3, 65536, 2, false, 0.00390625}));
}

}  // namespace numcore::tool::smoke

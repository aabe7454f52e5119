// Matrix products over dtypes, tile edges, transpositions, alignments, batches and long inner axes, and
// linear layers.

#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

// In epsilons of |a| @ |b|. Tensor cores, which narrow floats may use, truncate as they accumulate; tf32 drops 13 bits
// of each operand.
constexpr double product_epsilons = 8;
constexpr double tensor_core_epsilons = 32;
constexpr double tf32_epsilons = 2 << 13;

struct Size {
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
};

Shape batch_of(Shape shape) {
  shape.erase(-1);
  shape.erase(-1);
  return shape;
}

Shape batched(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

/// The plain triple loop, on elements that `read` turns into the type to compute in.
template <class Read, class T = std::invoke_result_t<Read, Number>>
std::vector<T> multiply(Arrays arrays, const Shape& batch, Size size, Read read) {
  const auto [m, k, n] = size;
  const auto matrices = [&](const Array& array, const Shape& shape, bool transposed) {
    Shape extents = shape;
    Strides strides = spread_strides(array.shape, shape);
    if (transposed) {
      std::swap(extents[-1], extents[-2]);
      std::swap(strides[-1], strides[-2]);
    }
    std::vector<T> elements;
    for (const std::int64_t offset : offsets_of(extents, strides)) elements.push_back(read(array.values[offset]));
    return elements;
  };
  const std::vector<T> rows = matrices(arrays[0], batched(batch, m, k), false);
  const std::vector<T> columns = matrices(arrays[1], batched(batch, k, n), true);
  std::vector<T> products(count_of(batch) * m * n);
  for (std::int64_t i = 0; i < std::ssize(products); ++i) {
    const T* row = rows.data() + i / n * k;
    const T* column = columns.data() + (i / (m * n) * n + i % n) * k;
    T sum{};
    for (std::int64_t j = 0; j < k; ++j) sum += row[j] * column[j];
    products[i] = sum;
  }
  return products;
}

Expected evaluate(Arrays arrays, DType result) {
  const Size size{arrays[0].shape[-2], arrays[0].shape[-1], arrays[1].shape[-1]};
  const Shape batch = common_shape(batch_of(arrays[0].shape), batch_of(arrays[1].shape));
  Expected expected{{batched(batch, size.m, size.n), {}}};
  std::vector<Number>& values = expected.array.values;
  if (!is_inexact(result)) {
    const auto low_bits = [](Number x) { return static_cast<std::uint64_t>(whole(x)); };
    for (const std::uint64_t sum : multiply(arrays, batch, size, low_bits)) values.emplace_back(wrap(sum, result));
    return expected;
  }
  if (is_complex(result)) {
    values = multiply(arrays, batch, size, [](Number x) { return x; });
  } else {
    const std::vector<Real> sums = multiply(arrays, batch, size, [](Number x) { return x.real(); });
    values.assign(sums.begin(), sums.end());
  }
  // A little is added so that no scale is zero: which zero a sum of zeros gives depends on where it starts.
  const std::vector<double> scales =
      multiply(arrays, batch, size, [](Number x) { return static_cast<double>(finite_magnitude(x)) + 1e-30; });
  expected.scales.assign(scales.begin(), scales.end());
  return expected;
}

/// A dtype, and how precisely it is multiplied.
struct Kind {
  DType dtype;
  bool tf32 = false;
};

Case product_case(Input a, Input b, DType result, bool tf32 = false) {
  return {.expression = tf32 ? "matmul(a, b, precision='tf32')" : "matmul(a, b)",
          .inputs = {std::move(a), std::move(b)},
          .result = result,
          .reference = [result](Arrays arrays) { return evaluate(arrays, result); },
          .epsilons = tf32                ? tf32_epsilons
                      : is_narrow(result) ? tensor_core_epsilons
                                          : product_epsilons};
}

Case product_case(Kind kind, const Shape& a, const Shape& b, View a_view = View::dense, View b_view = View::dense) {
  // Small enough that few sums leave the range of an f8.
  const Values values = is_inexact(kind.dtype) ? uniform(-2, 2) : ordinary();
  return product_case({kind.dtype, a, a_view, values}, {kind.dtype, b, b_view, values},
                      kind.dtype == i8 ? i32 : kind.dtype, kind.tf32);
}

Case product_case(Kind kind, Size size, View a_view = View::dense, View b_view = View::dense) {
  return product_case(kind, {size.m, size.k}, {size.k, size.n}, a_view, b_view);
}

/// Every transposition, where rows keep 16-byte alignment and where they do not.
void add_transpositions(Cases& cases, Kind kind) {
  for (const Size size :
       {Size{144, 80, 160}, {67, 45, 131}, {1, 272, 144}, {144, 272, 1}, {3, 259, 65}, {16, 528, 48}}) {
    for (const View a_view : {View::dense, View::transposed}) {
      for (const View b_view : {View::dense, View::transposed}) {
        const bool representative = size.m == 144 && a_view == View::dense && b_view == View::dense;
        cases.add(product_case(kind, size, a_view, b_view), representative);
      }
    }
  }
}

void add_sizes(Cases& cases, Kind kind) {
  for (const std::int64_t edge : {16, 32, 64, 128, 256}) {
    for (const std::int64_t side : {edge - 1, edge, edge + 1}) {
      cases.add(product_case(kind, {side, 32, side}));
      cases.add(product_case(kind, {48, side, 48}));
    }
  }
  for (const std::int64_t few : {2, 4, 5, 8, 9}) {
    cases.add(product_case(kind, {few, 256, 96}));
    cases.add(product_case(kind, {96, 256, few}));
  }
  for (const Size size : {Size{1, 1, 1}, {33, 1, 35}, {1, 65537, 1}, {2, 16385, 3}, {32, 4096, 32}, {33, 2049, 17}}) {
    cases.add(product_case(kind, size));
  }
}

void add_views_and_batches(Cases& cases, Kind kind) {
  for (const View view : awkward_views) {
    for (const Size size : {Size{48, 64, 80}, {1, 64, 80}}) {
      cases.add(product_case(kind, size, view, View::dense));
      cases.add(product_case(kind, size, View::dense, view));
    }
  }
  const std::vector<std::pair<Shape, Shape>> batches{{{3, 64, 32}, {3, 32, 48}},
                                                     {{3, 17, 9}, {9, 33}},
                                                     {{33, 16}, {5, 16, 64}},
                                                     {{2, 1, 33, 7}, {3, 7, 35}},
                                                     {{4, 1, 130}, {4, 130, 9}},
                                                     {{2, 17, 1040}, {2, 1040, 32}},
                                                     {{2, 1, 2, 1, 2, 3, 3, 4}, {3, 1, 2, 2, 1, 4, 2}}};
  for (const auto& [a, b] : batches) cases.add(product_case(kind, a, b));
}

/// Enough whole and partial tiles to fill a large GPU, which is when it picks its largest ones. Each k is long enough
/// for that kind's pipeline to reuse a stage.
void add_large_tiles(Cases& cases) {
  const auto add = [&](Kind kind, std::int64_t k, View view) {
    cases.add(product_case(kind, {32, 136, k}, {32, k, 136}, view, view), /*also_specialized=*/true);
  };
  add({f16}, 200, View::dense);
  add({bf16}, 200, View::transposed);
  add({f32, true}, 100, View::dense);
  add({i8}, 400, View::dense);
  add({f32}, 28, View::dense);
  add({f32}, 28, View::transposed);
  add({f64}, 28, View::dense);
  // Enough work for the kernel that only sm_90 has.
  for (const Kind kind : {Kind{f32, true}, {f32}, {f64}}) cases.add(product_case(kind, {300, 392, 296}));
  cases.add(product_case({bf16}, {520, 1000, 520}));
}

/// A NaN or an infinity must reach its own row or column, and no other by way of a tile's padding.
void add_special_values(Cases& cases, Kind kind) {
  for (const Size size : {Size{33, 17, 35}, {48, 40, 48}, {1, 33, 35}}) {
    const Values values = sprinkled(uniform(-2, 2), not_finite(), 4 * size.k);
    cases.add(product_case({kind.dtype, {size.m, size.k}, View::cropped, values},
                           {kind.dtype, {size.k, size.n}, View::cropped, values}, kind.dtype, kind.tf32));
  }
}

struct Activation {
  const char* name;
  Real (*function)(Real);
};

constexpr std::array<Activation, 7> activations{{
    {"none", [](Real x) { return x; }},
    {"relu", [](Real x) { return std::max<Real>(x, 0); }},
    {"gelu", [](Real x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; }},
    {"gelu_tanh",
     [](Real x) { return x / (1 + std::exp(-std::sqrt(8 / std::acos(-1.0L)) * (x + 0.044715L * x * x * x))); }},
    {"silu", [](Real x) { return x / (1 + std::exp(-x)); }},
    {"sigmoid", [](Real x) { return 1 / (1 + std::exp(-x)); }},
    {"tanh", [](Real x) { return std::tanh(x); }},
}};

struct Linear {
  DType dtype;
  Size size;
  Activation activation = activations[2];
  View view = View::dense;  ///< Of every input.
  bool has_bias = true;
  bool has_residual = true;
  DType result = dtype;  ///< That of the bias and the residual, too.
};

Case linear_case(const Linear& layer) {
  const auto [m, k, n] = layer.size;
  const Real bound = 2 / std::sqrt(static_cast<Real>(k));
  const auto reference = [layer](Arrays arrays) {
    const std::int64_t depth = layer.size.k;
    const std::int64_t width = layer.size.n;
    Expected expected =
        evaluate(std::array{arrays[0], pick(arrays[1].values, {depth, width}, {1, depth})}, layer.result);
    for (std::int64_t i = 0; i < std::ssize(expected.scales); ++i) {
      const Real bias = layer.has_bias ? arrays[2].values[i % width].real() : 0;
      const Real residual = layer.has_residual ? arrays[3].values[i].real() : 0;
      const Real activated = layer.activation.function(expected.array.values[i].real() + bias);
      expected.array.values[i] = activated + residual;
      expected.scales[i] += std::abs(bias) + std::abs(activated) + std::abs(residual);
    }
    return expected;
  };
  return {.expression = text("nn.linear(a, b, ", layer.has_bias ? "c" : "None", ", '", layer.activation.name, "', ",
                             layer.has_residual ? "d" : "None", ')'),
          .inputs = {{layer.dtype, {m, k}, layer.view, uniform(-2, 2)},
                     {layer.dtype, {n, k}, layer.view, uniform(-bound, bound)},
                     {layer.result, {n}, layer.view == View::transposed ? View::dense : layer.view, uniform(-2, 2)},
                     {layer.result, {m, n}, layer.view, uniform(-2, 2)}},
          .result = layer.result,
          .reference = reference,
          .epsilons = is_narrow(layer.dtype) ? tensor_core_epsilons : product_epsilons};
}

/// An epilogue after each way of multiplying: tiles, few rows, vectors, tiny matrices, and a split k.
void add_linear_layers(Cases& cases, DType dtype) {
  for (const Activation& activation : activations) {
    cases.add(linear_case({dtype, {70, 40, 72}, activation}));
    cases.add(linear_case({dtype, {1, 40, 72}, activation}));
  }
  for (const Size size : {Size{67, 300, 131}, {1, 272, 150}, {33, 2049, 17}}) {
    cases.add(linear_case({dtype, size}), /*also_specialized=*/dtype == f32 || dtype == bf16);
    cases.add(linear_case({.dtype = dtype, .size = size, .has_bias = false}));
    cases.add(linear_case({.dtype = dtype, .size = size, .has_residual = false}));
    if (is_narrow(dtype)) cases.add(linear_case({.dtype = dtype, .size = size, .result = f32}));
  }
  for (const Size size :
       {Size{9, 64, 300}, {150, 64, 1}, {2, 3, 4}, {40, 1, 2100}, {1, 70001, 3}, {18, 4200, 20}, {72, 2048, 80}}) {
    cases.add(linear_case({dtype, size}));
  }
  for (const View view : awkward_views) cases.add(linear_case({.dtype = dtype, .size = {48, 64, 80}, .view = view}));
  if (dtype == f64) return;
  const View view = dtype == f16 ? View::transposed : View::dense;
  cases.add(linear_case({.dtype = dtype, .size = {8100, 16, 136}, .view = view}), /*also_specialized=*/dtype == f32);
}

}  // namespace

void add_matmul_cases(Cases& cases) {
  for (const DType dtype : all_dtypes) {
    for (const Size size : {Size{33, 65, 17}, {64, 64, 64}, {1, 257, 33}, {33, 257, 1}, {3, 4099, 2}}) {
      cases.add(product_case({dtype}, size));
    }
  }
  for (const Kind kind : {Kind{f32}, {f32, true}, {f16}, {bf16}, {f64}, {i8}, {c64}}) {
    add_transpositions(cases, kind);
    add_sizes(cases, kind);
    add_views_and_batches(cases, kind);
    if (is_float(kind.dtype)) add_special_values(cases, kind);
  }
  for (const auto& [a, b, common] :
       {std::array{f16, bf16, f32}, {i16, f32, f32}, {f32, f64, f64}, {f32, c64, c64}, {u8, i8, i16}}) {
    for (const std::int64_t rows : {1, 33}) cases.add(product_case({a, {rows, 65}}, {b, {65, 35}}, common));
  }
  for (const DType dtype : {f32, bf16}) {
    // More than a grid axis holds.
    cases.add(product_case({dtype}, {65537, 2, 2}, {65537, 2, 1}));
  }
  add_large_tiles(cases);
  cases.add(product_case({f32}, {65537, 3, 2}));
  cases.add(product_case({f32}, {2, 3, 65537}));
  const Values tenths = among("all 0.1", {0.1L});
  for (const std::int64_t side : {1, 17}) {
    cases.add(product_case({f32, {side, 32771}, View::dense, tenths}, {f32, {32771, side}, View::dense, tenths}, f32));
  }
  const Values large = uniform(100, 127);  // The sums pass 2^24, where f32 would round them.
  cases.add(product_case({i8, {32, 4112}, View::dense, large}, {i8, {4112, 32}, View::transposed, large}, i32));
  for (const DType dtype : {f32, f16, bf16, f64}) add_linear_layers(cases, dtype);
  // The kernel that only sm_90 has finishes a tile in panels. The first case is wide enough for several.
  cases.add(linear_case({bf16, {1100, 256, 1000}}));
  cases.add(linear_case({f32, {300, 392, 296}}));
  cases.repeat_for_vendors();
}

}  // namespace numcore::tool::smoke

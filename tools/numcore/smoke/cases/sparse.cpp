// Sparse matrices: each kernel on short rows, long rows and none, with indices of both widths.
// A matrix is given as a dense one that is mostly zeros, so the references are dense too.

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

constexpr std::array dtypes{f32, f64, c64, c128};
constexpr std::string_view first = "sparse.from_dense(a)";
constexpr std::string_view second = "sparse.from_dense(b)";

using Pattern = std::function<bool(std::int64_t row, std::int64_t column, Dice&)>;

Number small_number(Dice& dice, DType dtype) {
  const Real re = dice.between(-1, 1);
  return {re, is_complex(dtype) ? dice.between(-1, 1) : 0};
}

Input matrix(DType dtype, const Shape& shape, std::string name, const Pattern& is_stored) {
  const auto draw = [is_stored, width = shape[1]](DType type, std::int64_t position, Dice& dice) {
    return is_stored(position / width, position % width, dice) ? small_number(dice, type) : 0;
  };
  return {dtype, shape, View::dense, {std::move(name), draw}};
}

Input scattered(DType dtype, const Shape& shape, std::uint64_t period) {
  return matrix(dtype, shape, text("one in ", period),
                [period](auto, auto, Dice& dice) { return dice.below(period) == 0; });
}

/// Rows that are empty, short, just past what a tile takes whole, and full.
Input ragged(DType dtype, const Shape& shape) {
  return matrix(dtype, shape, "ragged", [](std::int64_t row, std::int64_t column, Dice&) {
    constexpr std::array<std::int64_t, 7> lengths{0, 3, 1 << 30, 0, 129, 128, 1500};
    return column < lengths[row % 7];
  });
}

/// Hermitian, and with a diagonal that dominates. Entries lie at these distances from it.
Input banded(DType dtype, std::int64_t n, std::int64_t nearest, std::int64_t farthest) {
  const auto draw = [=](DType type, std::int64_t position, Dice&) -> Number {
    const std::int64_t row = position / n;
    const std::int64_t column = position % n;
    if (row == column) return 4;
    if (std::abs(row - column) < nearest || std::abs(row - column) > farthest) return 0;
    Dice dice(static_cast<std::uint64_t>(std::min(row, column) * n + std::max(row, column)));
    const Number value = small_number(dice, type) / static_cast<Real>(2 * (farthest - nearest + 1));
    return row < column ? value : std::conj(value);
  };
  return {dtype, {n, n}, View::dense, {text("a band from ", nearest, " to ", farthest), draw}};
}

Expected product_of(Arrays arrays) {
  const Array& a = arrays[0];
  const Array& b = arrays[1];
  const std::int64_t inner = b.shape[0];
  const std::int64_t width = b.shape.size() == 2 ? b.shape[1] : 1;
  Shape shape = b.shape;
  shape[0] = a.shape[0];
  Expected expected{{shape, std::vector<Number>(count_of(shape))}, std::vector<Real>(count_of(shape))};
  for (std::int64_t at = 0; at < std::ssize(a.values); ++at) {
    for (std::int64_t j = 0; a.values[at] != Real{0} && j < width; ++j) {
      const Number term = a.values[at] * b.values[at % inner * width + j];
      expected.array.values[at / inner * width + j] += term;
      expected.scales[at / inner * width + j] += finite_magnitude(term);
    }
  }
  return expected;
}

/// By sweeps of Gauss and Seidel, of which one is exact for a lower triangle.
Expected solution_of(Arrays arrays, int sweeps) {
  const Array& b = arrays[1];
  const std::int64_t n = b.shape[0];
  const std::int64_t width = count_of(b.shape) / n;
  std::vector<std::vector<std::int64_t>> stored(n);
  for (std::int64_t at = 0; at < n * n; ++at) {
    if (at / n != at % n && arrays[0].values[at] != Real{0}) stored[at / n].push_back(at % n);
  }
  std::vector<Number> x(b.values.size());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::int64_t at = 0; at < n * width; ++at) {
      const Number* row = &arrays[0].values[at / width * n];
      Number rest = b.values[at];
      for (const std::int64_t k : stored[at / width]) rest -= row[k] * x[k * width + at % width];
      x[at] = rest / row[at / width];
    }
  }
  return {{b.shape, x}, std::vector<Real>(x.size(), 1)};
}

Case product_case(std::string expression, const Input& a, const Input& b) {
  return {
      .expression = std::move(expression), .inputs = {a, b}, .result = a.dtype, .reference = product_of, .epsilons = 8};
}

Case dense_product(const Input& a, const Shape& columns, View view = View::dense) {
  Shape shape = columns;
  shape.insert(0, a.shape[1]);
  return product_case(text("matmul(", first, ", b)"), a, {a.dtype, shape, view});
}

Case sparse_product(const Input& a, const Input& b) {
  return product_case(text("sparse.to_dense(", first, " @ ", second, ")"), a, b);
}

Case merge_case(bool is_union, const Input& a, const Input& b) {
  const auto reference = [is_union](Arrays arrays) {
    return Expected{tabulate(arrays[0].shape,
                             [&](std::int64_t at) {
                               const Number x = arrays[0].values[at];
                               return is_union ? x - arrays[1].values[at] : x * arrays[1].values[at];
                             }),
                    std::vector<Real>(arrays[0].values.size(), 1)};
  };
  return {
      .expression = text("sparse.to_dense(sparse.", is_union ? "subtract(" : "multiply(", first, ", ", second, "))"),
      .inputs = {a, b},
      .result = a.dtype,
      .reference = reference,
      .epsilons = 2};
}

Case solve_case(std::string expression, const Input& a, const Shape& shape, int sweeps, double epsilons) {
  return {.expression = std::move(expression),
          .inputs = {a, {a.dtype, shape, View::dense, uniform(-1, 1)}},
          .result = a.dtype,
          .reference = [sweeps](Arrays arrays) { return solution_of(arrays, sweeps); },
          .epsilons = epsilons};
}

Case triangular_case(const Input& a, const Shape& shape) {
  return solve_case(text("sparse.solve_triangular(", first, ", b, lower=True)"), a, shape, 1, 4);
}

/// Rows of 2^33 columns, which need 64-bit indices, are merged and summed.
Case wide_case(DType dtype) {
  constexpr std::int64_t count = 3000;
  const auto spread = [&](std::string_view values, int step) {
    return text("sparse.from_coo(remainder(arange(", count, "), 2), arange(", count, ") * ", step, ", ", values,
                ", [2, 2 ** 33])");
  };
  const auto reference = [](Arrays arrays) {
    Expected expected{{{2}, {0, 0}}, {0, 0}};
    for (const Array& array : arrays) {
      for (std::int64_t k = 0; k < count; ++k) {
        expected.array.values[k % 2] += array.values[k];
        expected.scales[k % 2] += finite_magnitude(array.values[k]);
      }
    }
    return expected;
  };
  return {.expression = text("sparse.sum(sparse.add(", spread("a", 2000000), ", ", spread("b", 1200000), "), axis=1)"),
          .inputs = {{dtype, {count}}, {dtype, {count}}},
          .result = dtype,
          .reference = reference,
          .epsilons = 8};
}

}  // namespace

void add_sparse_cases(Cases& cases) {
  for (const DType dtype : dtypes) {
    const bool is_typical = dtype == f32;
    for (const Shape& columns : {Shape{}, Shape{4}, Shape{5}, Shape{37}}) {
      cases.add(dense_product(scattered(dtype, {700, 60}, 9), columns), is_typical && columns != Shape{4});
      cases.add(dense_product(ragged(dtype, {15, 1700}), columns));
    }
    cases.add(dense_product(ragged(dtype, {3, 25000}), {}));
    if (is_typical) cases.add(dense_product(ragged(dtype, {3, 100000}), {}));
    cases.add(dense_product(scattered(dtype, {4000, 3}, 500), {}));
    cases.add(dense_product(scattered(dtype, {60, 120}, 2), {}));
    cases.add(wide_case(dtype));

    // A thread merges up to 8 rows, or 32; more than that go through a sort.
    for (const std::int64_t inner : {8, 32, 90}) {
      cases.add(sparse_product(scattered(dtype, {300, inner}, 2), scattered(dtype, {inner, 25}, 3)));
    }
    for (const bool is_union : {true, false}) {
      cases.add(merge_case(is_union, scattered(dtype, {90, 130}, 3), scattered(dtype, {90, 130}, 2)));
    }

    // Narrow levels of short rows and of long ones, and wide levels.
    cases.add(triangular_case(banded(dtype, 200, 1, 2), {200}), is_typical);
    cases.add(triangular_case(banded(dtype, 90, 1, 90), {90, 3}));
    cases.add(triangular_case(banded(dtype, 300, 100, 140), {300, 2}));
    for (const char* solver : {"cg", "qmr"}) {
      const std::string call =
          text("sparse.", solver, "(", first, ", b, rtol=", part_of(dtype) == f32 ? 3e-7 : 5e-16, ")[0]");
      cases.add(solve_case(call, banded(dtype, 130, 1, 3), {130}, 40, 8));
    }
  }
  cases.add(triangular_case(banded(f32, 1100, 1, 1100), {1100}));
  cases.add(solve_case(text("sparse.cg(", first, ", b, rtol=3e-7)[0]"), banded(f32, 1100, 1, 2), {1100}, 40, 8));
  for (const View view : awkward_views) cases.add(dense_product(scattered(f32, {50, 40}, 4), {9}, view));
  for (const View view : {View::strided, View::reversed})
    cases.add(dense_product(scattered(f32, {50, 40}, 4), {}, view));
}

}  // namespace numcore::tool::smoke

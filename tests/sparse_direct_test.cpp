// The direct sparse solvers. Each right-hand side is made from a known solution, or the residual is checked.

#include <cmath>
#include <numeric>

#include "numcore/diagnostics.hpp"
#include "support/plain_sparse.hpp"

namespace numcore::test::plain {
namespace {

/// The error of `solve` in epsilons, for a random solution with so many columns.
template <class Solve>
double error_of_solving(const Matrix& a, DType dtype, Index columns, const Solve& solve) {
  const Numbers x = Dice(dtype).numbers(a.width * columns);
  const Shape shape = columns == 1 ? Shape{a.height} : Shape{a.height, columns};
  const Tensor got = solve(tensor_of(times(a, x, columns), dtype, shape));
  REQUIRE(got.dtype() == dtype);
  REQUIRE(got.rank() == std::ssize(shape));
  return error(numbers_of(got), x) / epsilon_of(dtype);
}

double error_of_factors(const Matrix& a, const sparse::Factorization& factors, Index columns = 1) {
  return error_of_solving(a, factors.dtype(), columns, [&](const Tensor& b) { return solve(factors, b); });
}

/// Well conditioned, since one entry outweighs the rest of each row, but that is not on the diagonal.
Matrix shuffled(Dice& dice, Index n) {
  Matrix a = dice.matrix(n, n, 3 * n);
  for (Index i = 0; i < n; ++i) a.entries[{i, (7 * i + 3) % n}] = 64;
  return a;
}

sparse::Matrix from_rows(std::initializer_list<double> elements, Index width) {
  return sparse::from_dense(tensor(std::vector<double>(elements), {-1, width}, {.dtype = f32}));
}

TEST_CASE("sparse: LU and QR solve systems that need pivoting") {
  for (const DType dtype : dtypes()) {
    Dice dice(dtype);
    for (const Index n : {1, 2, 30, 200}) {
      INFO(dtype, " of order ", n);
      const Matrix want = shuffled(dice, n);
      const sparse::Matrix a = each_format(want, dtype)[dice.below(4)];
      CHECK(error_of_solving(want, dtype, 1, [&](const Tensor& b) { return solve(a, b); }) < 4);
      CHECK(error_of_factors(want, lu(a), 5) < 4);
      CHECK(error_of_factors(want, lu(a, {.pivot_threshold = 1, .refinements = 0})) < 16);
      CHECK(error_of_factors(want, qr(a), 3) < 32);
    }
  }
}

TEST_CASE("sparse: LU is accurate where its pivots would make the factors grow") {
  for (const DType dtype : dtypes()) {
    for (const Index n : {8, 20, 28, 70}) {
      INFO(dtype, " of order ", n);
      // Each diagonal pivot of the first multiplies a column by 20, and partial pivoting doubles one of the second.
      Matrix cycle{n, n};
      Matrix wilkinson{n, n};
      for (Index i = 0; i < n; ++i) {
        cycle.entries[{i, (i + 1) % n}] = 1;
        cycle.entries[{i, i}] = 0.05;
        cycle.entries[{(i + 1) % n, i}] = 1e-4;
        for (Index j = 0; j < i; ++j) wilkinson.entries[{i, j}] = -0.9375;
        wilkinson.entries[{i, i}] = wilkinson.entries[{i, n - 1}] = 1;
      }
      CHECK(error_of_factors(cycle, lu(sparse_of(cycle, dtype))) < 4);
      CHECK(error_of_factors(wilkinson, lu(sparse_of(wilkinson, dtype))) < n);
    }
  }
}

TEST_CASE("sparse: what is not finite reaches only the unknowns that depend on it") {
  const Tensor b = tensor(std::vector<float>{INFINITY, 1}, {2});
  CHECK(content(solve(from_rows({1, 0, 0, 1}, 2), b)) == content(b));
  const Tensor x = solve_triangular(from_rows({1, NAN, 0, 2}, 2), ones({2}));
  CHECK((std::isnan(x(0).item<double>()) && x(1).item<double>() == 0.5));
}

TEST_CASE("sparse: Cholesky solves a Hermitian system, with little fill") {
  for (const DType dtype : dtypes()) {
    const Matrix want = grid(30, 1, is_complex(dtype) ? Number(0, 0.25) : 0);
    const sparse::Factorization factors = cholesky(sparse_of(want, dtype));
    CHECK(error_of_factors(want, factors, 2) < 16);
    CHECK(factors.nnz() < 30 * want.height);  // The two bands have twice that.
  }
}

TEST_CASE("sparse: scaling the rows and columns costs no accuracy") {
  Dice dice(f32);
  const Matrix balanced = shuffled(dice, 30);
  Numbers scales;
  for (int i = 0; i < 30; ++i) scales.emplace_back(std::ldexp(1.0L, 3 * i - 45));
  const Matrix a = times(times(diagonal(scales), balanced), diagonal(scales));
  const Numbers x = dice.numbers(30);
  const Tensor got = solve(sparse_of(a, f32), tensor_of(times(diagonal(scales), times(balanced, x)), f32));
  CHECK(error(times(diagonal(scales), numbers_of(got)), x) < 4 * epsilon_of(f32));
}

TEST_CASE("sparse: rows of very different sizes do not make a matrix count as singular") {
  Dice dice(f32);
  Numbers scales;
  for (int i = 0; i < 100; ++i) scales.emplace_back(std::ldexp(1.0L, static_cast<int>(dice.below(80)) - 40));
  const Matrix a = times(diagonal(scales), grid(10, 1));
  CHECK(error_of_factors(a, lu(sparse_of(a, f32))) < 4);
}

TEST_CASE("sparse: least squares leaves a residual that is orthogonal to the columns, or gives the shortest solution") {
  for (const DType dtype : dtypes()) {
    Dice dice(dtype);
    Matrix tall = dice.matrix(190, 90, 400);
    tall.entries.merge(grid(9, 20).entries);
    for (Index i = 81; i < 90; ++i) tall.entries[{i, i}] = 20;
    const Numbers b = dice.numbers(tall.height);
    const Numbers x = numbers_of(lstsq(sparse_of(tall, dtype), tensor_of(b, dtype)));
    CHECK(error(times(adjoint(tall), times(tall, x)), times(adjoint(tall), b)) < 64 * epsilon_of(dtype));

    // The shortest solution is a combination of the conjugate rows.
    const Matrix wide = adjoint(tall);
    const Numbers shortest = times(tall, dice.numbers(tall.width));
    const Tensor got = lstsq(sparse_of(wide, dtype), tensor_of(times(wide, shortest), dtype));
    CHECK(error(numbers_of(got), shortest) < 64 * epsilon_of(dtype));
  }
}

TEST_CASE("sparse: a triangular solve reads one triangle") {
  for (const DType dtype : dtypes()) {
    Matrix whole = grid(20, 1, is_complex(dtype) ? Number(0, 0.5) : 0.5);
    for (auto& [at, value] : whole.entries) value /= 4;
    for (const bool lower : {true, false}) {
      for (const bool unit_diagonal : {true, false}) {
        Matrix part = whole;
        std::erase_if(part.entries, [&](const auto& entry) {
          return lower ? entry.first.second > entry.first.first : entry.first.second < entry.first.first;
        });
        for (Index i = 0; unit_diagonal && i < part.height; ++i) part.entries[{i, i}] = 1;
        const auto factors = triangular(sparse_of(whole, dtype), {.lower = lower, .unit_diagonal = unit_diagonal});
        CHECK(error_of_factors(part, factors, lower ? 1 : 6) < 8);
      }
    }
  }
}

TEST_CASE("sparse: substitution takes very many levels, and very wide ones") {
  constexpr Index n = 20'000;
  const Tensor rows = arange(n);
  for (const Index reach : {1, 5000}) {
    // x[i] - x[i - reach] = 1
    const Tensor below = rows(slice(reach, {}));
    const sparse::Matrix a = sparse::from_coo(below, below - reach, full({n - reach}, -1.0), {n, n});
    const Tensor x = solve_triangular(a, ones({n}), {.lower = true, .unit_diagonal = true});
    CHECK(all(x == floor_divide(rows, reach) + 1).item<bool>());
  }
}

TEST_CASE("sparse: neither kind of kernel reads beside a right-hand side") {
  const Matrix a = grid(5, 1);
  const sparse::Factorization factors = cholesky(sparse_of(a, f32));
  const auto solve_inside = [&](const Tensor& b) {
    return solve(factors, pad(b, {{1, 1}}, {.value = 1000})(slice(1, -1)));
  };
  for (const auto policy : {diagnostics::Specialize::never, diagnostics::Specialize::always}) {
    const diagnostics::SpecializeScope scope(policy);
    CHECK(error_of_solving(a, f32, 1, solve_inside) < 16);
  }
}

TEST_CASE("sparse: factors outlive changes to their matrix, and refactor on its pattern") {
  const Matrix first = grid(7, 1);
  const Matrix second = grid(7, 3);
  using Factor = sparse::Factorization (*)(const sparse::Matrix&);
  for (const Factor factor : {+[](const sparse::Matrix& a) { return lu(a); }, &sparse::cholesky, &sparse::qr}) {
    const sparse::Matrix a = sparse_of(first, f32);
    const sparse::Factorization factors = factor(a);
    a.values().assign(sparse_of(second, f32).values());
    CHECK(error_of_factors(first, factors) < 16);
    CHECK(error_of_factors(second, factors.refactor(a)) < 16);
    CHECK(error_of_factors(second, factors.refactor(to_csc(sparse_of(second, f32)))) < 16);
    CHECK_ERROR(value, "patterns differ", factors.refactor(sparse::matmul(a, a)));
  }
}

TEST_CASE("sparse: the adjoint of factors solves with the adjoint") {
  Dice dice(c64);
  const Matrix a = shuffled(dice, 30);
  for (const sparse::LinearOperator inverse : {lu(sparse_of(a, c64)), qr(sparse_of(a, c64))}) {
    CHECK(error_of_solving(adjoint(a), c64, 1, inverse.adjoint()) < 32);
  }
}

TEST_CASE("sparse: a matrix that a direct solver cannot take is a linalg error") {
  const Tensor b = ones({3});
  CHECK_ERROR(linalg, "a rank of only 2", solve(from_rows({1, 2, 3, 0, 0, 4, 0, 0, 5}, 3), b));
  CHECK_ERROR(linalg, "singular", solve(from_rows({1, 1, 1, 1, 1, 1, 1, 1, 1}, 3), b));
  CHECK_ERROR(linalg, "singular", solve(from_rows({1, 2, 3, 4, 5, 6, 7, 8, 9}, 3), b));
  CHECK_ERROR(linalg, "full rank", lstsq(from_rows({1, 3, 2, 6, 3, 9}, 2), b));
  CHECK_ERROR(linalg, "full rank", lstsq(from_rows({1, 0, 2, 0, 3, 0}, 2), b));
  CHECK_ERROR(linalg, "row 1 and column 0 is not finite", lu(from_rows({1, 0, NAN, 1}, 2)));
  CHECK_ERROR(linalg, "not positive definite", cholesky(from_rows({1, 2, 2, 1}, 2)));
  CHECK_ERROR(linalg, "its diagonal is -1 in row 1", cholesky(from_rows({1, 0, 0, -1}, 2)));
  CHECK_ERROR(linalg, "not Hermitian", cholesky(from_rows({2, 0, 1, 2}, 2)));
  CHECK_ERROR(linalg, "zero in row 1", triangular(from_rows({1, 1, 1, 0}, 2)));

  // These are singular but for the rounding of their entries.
  const sparse::Matrix tenths = from_rows({0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}, 3);
  CHECK_ERROR(linalg, "singular to the precision of f32", solve(tenths, b));
  CHECK_ERROR(linalg, "full rank to the precision of f32", lstsq(tenths, b));
  CHECK_ERROR(linalg, "not positive definite", cholesky(from_rows({0.1, 0.3, 0.3, 0.9}, 2)));

  // With no fixed boundary each row sums to zero, but rounding leaves no pivot exactly zero.
  Matrix floating = grid(20);
  const Numbers sums = times(floating, Numbers(floating.width, 1));
  for (Index i = 0; i < floating.height; ++i) floating.entries[{i, i}] -= sums[i];
  CHECK_ERROR(linalg, "singular", lu(sparse_of(floating, f32)));
  CHECK_ERROR(linalg, "not positive definite", cholesky(sparse_of(floating, f32)));
  CHECK_ERROR(linalg, "full rank", qr(sparse_of(floating, f32)));
}

TEST_CASE("sparse: direct solvers check shapes and options, and have no gradient") {
  const sparse::Matrix a = from_rows({2, 1, 1, 2}, 2);
  CHECK_ERROR(shape, "square", lu(from_rows({1, 2}, 2)));
  CHECK_ERROR(shape, "of 2 rows, not [3]", solve(lu(a), ones({3})));
  CHECK_ERROR(value, "pivot_threshold", lu(a, {.pivot_threshold = 0}));
  CHECK_ERROR(unsupported, "sparse.solve", grad([&](const Tensor& b) { return sum(solve(a, b)); })(ones({2})));
  CHECK(solve(a, ones({2, 0})).shape() == Shape{2, 0});
  const sparse::Matrix nothing = sparse_of({}, f32);
  for (const auto& factors : {lu(nothing), cholesky(nothing), qr(nothing), triangular(nothing)}) {
    CHECK(solve(factors, ones({0})).shape() == Shape{0});
  }
}

TEST_CASE("sparse: colamd is a permutation that leaves a full column for the end") {
  Matrix arrow = diagonal(Numbers(40, 1));
  for (Index i = 0; i < 40; ++i) arrow.entries[{i, 3}] = 1;
  const auto order = colamd(sparse_of(arrow, f32)).to_vector<Index>();
  CHECK(std::ranges::is_permutation(order, arange(40).to_vector<Index>()));
  CHECK(order.end() - std::ranges::find(order, 3) <= 2);
}

TEST_CASE("sparse: the structural rank is that of a search through all matchings") {
  constexpr Index most = 7;
  Dice dice(f32);
  for (int trial = 0; trial < 40; ++trial) {
    const Matrix a = dice.matrix(1 + dice.below(most), 1 + dice.below(most), dice.below(14));
    // For each set of columns, the most of them that the rows so far can take.
    std::vector<Index> best(1 << most);
    for (Index row = 0; row < a.height; ++row) {
      for (Index set = std::ssize(best) - 1; set > 0; --set) {
        for (Index j = 0; j < most; ++j) {
          if ((set >> j & 1) != 0 && a.entries.contains({row, j}))
            best[set] = std::max(best[set], best[set ^ 1 << j] + 1);
        }
      }
    }
    CHECK(structural_rank(sparse_of(a, f32)) == best.back());
  }
}

}  // namespace
}  // namespace numcore::test::plain

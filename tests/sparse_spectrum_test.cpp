// A few eigenvalues and singular values of sparse matrices, whose spectra are known in closed form.

#include <cmath>
#include <numbers>

#include "support/plain_sparse.hpp"

namespace numcore::test::plain {
namespace {

using sparse::Which;

/// The eigenvalues of `grid(side, 0, wind)` for a wind that is imaginary or zero, in ascending order.
Numbers grid_spectrum(Index side, Number wind = 0) {
  const auto wave = [&](Index k) {
    return 2 * std::abs(wind - 1.0L) * std::cos(std::numbers::pi_v<long double> * k / (side + 1));
  };
  Numbers values;
  for (Index i = 1; i <= side; ++i) {
    for (Index j = 1; j <= side; ++j) values.emplace_back(4 + wave(i) + wave(j));
  }
  std::ranges::sort(values, {}, [](Number value) { return value.real(); });
  return values;
}

/// How far `a @ right` is from `left * values`.
double defect(const Matrix& a, const Tensor& left, const Tensor& values, const Tensor& right) {
  return length(minus(times(a, numbers_of(right), values.size()), numbers_of(left * values)));
}

/// How far the columns are from orthonormal.
double skew(const Tensor& vectors) {
  const Tensor gram = matmul(conj(transpose(vectors)), vectors);
  return length(minus(numbers_of(gram), numbers_of(eye(vectors.shape()[1]))));
}

TEST_CASE("sparse: eigsh finds either end of a spectrum, with its repeated values") {
  for (const DType dtype : dtypes()) {
    INFO(dtype);
    const double allowed = 1000 * epsilon_of(dtype);
    const Number wind = is_complex(dtype) ? Number(0, 0.25) : 0;
    const Matrix a = grid(9, 0, wind);
    const Numbers spectrum = grid_spectrum(9, wind);
    for (const Which which : {Which::smallest_real, Which::largest_real}) {
      // The second and third are equal.
      const auto [values, vectors] = eigsh(sparse_of(a, dtype), 4, {.which = which});
      const auto first = which == Which::smallest_real ? spectrum.begin() : spectrum.end() - 4;
      CHECK(length(minus(numbers_of(values), {first, first + 4})) < allowed);
      CHECK(defect(a, vectors, values, vectors) < allowed);
      CHECK(skew(vectors) < allowed);
      CHECK((!is_complex(values.dtype()) && vectors.dtype() == dtype));
    }
  }
}

TEST_CASE("sparse: eigsh takes whole spectra, and those that a Krylov space soon exhausts") {
  CHECK(error(numbers_of(eigsh(sparse_of(grid(2), f32), 4).values), {2, 4, 4, 6}) < 1e-6);
  CHECK(content(eigsh(sparse_of({50, 50}, f32), 2).values) == Content{f32, {2}, {0, 0}});
  Numbers values(80, 1);
  values[5] = values[50] = values[70] = -7;
  values[9] = 3;
  const auto [found, vectors] = eigsh(sparse_of(diagonal(values), f32), 4);
  CHECK(error(numbers_of(found), {-7, -7, -7, 3}) < 1e-5);
  CHECK(skew(vectors) < 1e-5);
}

TEST_CASE("sparse: eigsh checks stored entries, however small they are beside the others") {
  const sparse::Matrix a = sparse_of({3, 3, {{{0, 0}, 1e6}, {{1, 1}, 1}, {{1, 2}, 1}, {{2, 1}, -1}, {{2, 2}, 1}}}, f32);
  CHECK_ERROR(linalg, "not Hermitian at [1, 2]", eigsh(a, 3));
  CHECK_ERROR(linalg, "not Hermitian at [1, 2]", sparse::eigsh(to_dense(a), 3));
  CHECK(error(numbers_of(sparse::eigsh(tensor({0, 2, 2, 0}, {2, 2}), 2).values), {-2, 2}) < 1e-6);
}

TEST_CASE("sparse: the search for repeated values has restarts of its own") {
  // The first search converges at once, with no restart to spare.
  Numbers values(80, 1);
  values[5] = 9;
  values[50] = 5;
  CHECK(error(numbers_of(eigsh(sparse_of(diagonal(values), f32), 2, {.max_restarts = 0}).values), {5, 9}) < 1e-6);
}

TEST_CASE("sparse: factors as the operator give the eigenvalues nearest to zero") {
  const auto [values, vectors] = eigsh(cholesky(sparse_of(grid(12), f32)), 1);
  CHECK(error(numbers_of(1 / values), {grid_spectrum(12)[0]}) < 1e-5);
}

TEST_CASE("sparse: eigs finds the values of a matrix that is not normal, the most wanted first") {
  for (const DType dtype : dtypes()) {
    INFO(dtype);
    // It is triangular but for one block, whose eigenvalues are 1 + 30i and 1 - 30i.
    Matrix a = Dice(dtype).matrix(70, 70, 150);
    std::erase_if(a.entries, [](const auto& entry) { return entry.first.second <= entry.first.first; });
    for (auto& [at, value] : a.entries) value /= 16;
    for (Index i = 0; i < 70; ++i) a.entries[{i, i}] = static_cast<long double>(i) / 64;
    a.entries[{0, 0}] = a.entries[{1, 1}] = 1;
    a.entries[{0, 1}] = 30;
    a.entries[{1, 0}] = -30;
    a.entries[{20, 20}] = -12;
    a.entries[{30, 30}] = 9;
    a.entries[{40, 40}] = 5;

    const auto found = [&](Index k, Which which) {
      const auto [values, vectors] = eigs(sparse_of(a, dtype), k, {.which = which});
      CHECK(defect(a, vectors, values, vectors) < 3000 * epsilon_of(dtype));
      CHECK(error(numbers_of(sum(square(abs(vectors)), {.axis = 0})), Numbers(k, 1)) < 100 * epsilon_of(dtype));
      return numbers_of(values);
    };
    const double allowed = 100 * epsilon_of(dtype);
    CHECK(error(found(2, Which::largest_real), {9, 5}) < allowed);
    CHECK(error(found(1, Which::smallest_real), {-12}) < allowed);
    Numbers largest = found(3, Which::largest_magnitude);
    if (largest[0].imag() < 0) std::swap(largest[0], largest[1]);
    CHECK(error(largest, {{1, 30}, {1, -30}, -12}) < allowed);
  }
}

TEST_CASE("sparse: svds finds the largest singular values of tall and wide matrices") {
  for (const DType dtype : dtypes()) {
    INFO(dtype);
    // Differences along a path, whose singular values are 2 sin(pi k / 2n). A phase does not change them.
    constexpr Index n = 45;
    Matrix tall{n, n - 1};
    for (Index j = 0; j + 1 < n; ++j) {
      tall.entries[{j, j}] = 1;
      tall.entries[{j + 1, j}] = is_complex(dtype) ? Number(0, 1) : -1;
    }
    Numbers want;
    for (Index k = n - 1; k > n - 4; --k)
      want.emplace_back(2 * std::sin(std::numbers::pi_v<long double> * k / (2 * n)));
    for (const Matrix& a : {tall, adjoint(tall)}) {
      const auto [u, s, vh] = svds(sparse_of(a, dtype), 3);
      const Tensor v = conj(transpose(vh));
      const double allowed = 400 * epsilon_of(dtype);
      CHECK(error(numbers_of(s), want) < allowed);
      CHECK(defect(a, u, s, v) < allowed);
      CHECK(defect(adjoint(a), v, s, u) < allowed);
      CHECK(skew(u) + skew(v) < allowed);
    }
  }
}

TEST_CASE("sparse: svds gives zeros past the rank") {
  const auto [u, s, vh] = svds(sparse_of({60, 50, {{{3, 4}, -2}, {{7, 1}, 5}}}, f32), 3);
  CHECK(error(numbers_of(s), {5, 2, 0}) < 1e-6);
  CHECK(skew(u) + skew(transpose(vh)) < 1e-5);
}

TEST_CASE("sparse: a search takes a function, and says why it fails") {
  const Tensor weights = arange(1.0, 41.0);
  const auto function = [&](const Tensor& x) { return weights * x; };
  CHECK(error(numbers_of(eigsh(sparse::LinearOperator(function, {.shape = Shape{40, 40}}), 2).values), {39, 40}) <
        1e-5);
  CHECK_ERROR(value, "needs a shape", sparse::eigsh(function, 2));
  CHECK_ERROR(value, "no adjoint", svds(sparse::LinearOperator(function, {.shape = Shape{40, 40}}), 2));

  const sparse::Matrix a = sparse_of(grid(12), f32);
  CHECK_ERROR(value, "k must be from 1 to 144", eigsh(a, 0));
  CHECK_ERROR(value, "k must be from 1 to 144", svds(a, 145));
  CHECK_ERROR(value, "subspace", eigs(a, 3, {.subspace = 4}));
  CHECK_ERROR(shape, "square", eigs(sparse_of({3, 4}, f32), 1));
  CHECK_ERROR(linalg, "not Hermitian", eigsh(sparse_of(grid(12, 0, 0.5), f32), 1));
  const auto shifted = [](const Tensor& x) { return roll(x, 1); };
  CHECK_ERROR(linalg, "not Hermitian", eigsh(sparse::LinearOperator(shifted, {.shape = Shape{9, 9}}), 1));
  CHECK_ERROR(linalg, "not finite", eigsh(scale(a, NAN), 1));
  CHECK_ERROR(linalg, "after 0 restarts", eigsh(a, 3, {.subspace = 9, .max_restarts = 0}));
}

}  // namespace
}  // namespace numcore::test::plain

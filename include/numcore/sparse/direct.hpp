// Direct solvers. A matrix is factored on the host, in double precision, and its factors are applied on its device.
//
// A right-hand side is a vector, or a matrix with one in each column. Factoring a matrix that is singular to the
// precision of its dtype, or has an entry that is not finite, is a `linalg` error.
#pragma once

#include <cstdint>
#include <memory>

#include "numcore/sparse/matrix.hpp"

namespace numcore::sparse {

/// The factors of a matrix: a cheap handle that threads may share. Later changes to the matrix do not reach it.
class NUMCORE_API Factorization {
 public:
  struct State;
  explicit Factorization(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}
  /// A move copies, so that no handle is ever empty.
  Factorization(const Factorization&) = default;
  Factorization& operator=(const Factorization&) = default;
  ~Factorization() = default;

  /// Those of the matrix.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] Device device() const;
  /// The number of values that a solve reads.
  [[nodiscard]] std::int64_t nnz() const;

  /// The same kind of factors of a matrix with the same pattern, whose order of elimination is reused.
  [[nodiscard]] Factorization refactor(const Matrix& a) const;

 private:
  friend const State& state_of(const Factorization& f) noexcept { return *f.state_; }

  std::shared_ptr<const State> state_;
};

struct LuOptions {
  ByName by_name = {};
  /// A pivot is at least this fraction of the largest in its column. Nearer to 1 is more stable, and fills in more.
  /// If the factors grow too much for the dtype, the matrix is factored again with 1, and failing that by QR.
  AnyReal pivot_threshold = 0.01;
  Int refinements = 1;  ///< How often each solve corrects its result by solving for the residual.
};

/// Of a square matrix.
[[nodiscard]] NUMCORE_API Factorization lu(const Matrix& a, const LuOptions& options = {});
/// Of a Hermitian positive definite matrix, with both of its triangles stored. Any other is a `linalg` error.
[[nodiscard]] NUMCORE_API Factorization cholesky(const Matrix& a);
/// Of a matrix of full rank and any shape. Its solutions are those of `lstsq`.
[[nodiscard]] NUMCORE_API Factorization qr(const Matrix& a);

/// `x` with `a @ x = b`.
[[nodiscard]] NUMCORE_API Tensor solve(const Factorization& a, const Tensor& b);
/// The same through `lu`.
[[nodiscard]] NUMCORE_API Tensor solve(const Matrix& a, const Tensor& b);
/// The `x` with the least residual, and of those the shortest, through `qr`.
[[nodiscard]] NUMCORE_API Tensor lstsq(const Matrix& a, const Tensor& b);

struct TriangularOptions {
  ByName by_name = {};
  bool lower = false;          ///< Which triangle is read.
  bool unit_diagonal = false;  ///< Whether ones stand in for the diagonal.
};

/// One triangle of `a`, scheduled for any number of solves. Nothing is factored, so only a zero on its diagonal is an
/// error, and a NaN spreads to the unknowns that depend on it.
[[nodiscard]] NUMCORE_API Factorization triangular(const Matrix& a, const TriangularOptions& options = {});
/// One such solve.
[[nodiscard]] NUMCORE_API Tensor solve_triangular(const Matrix& a, const Tensor& b,
                                                  const TriangularOptions& options = {});

/// An `i64` permutation `p` for which `a[:, p]` has sparse LU and QR factors.
[[nodiscard]] NUMCORE_API Tensor colamd(const Matrix& a);
/// The greatest rank that any values could give this pattern.
[[nodiscard]] NUMCORE_API std::int64_t structural_rank(const Matrix& a);

}  // namespace numcore::sparse

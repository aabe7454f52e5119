// Solutions `x` of `a x = b`, and inverses.
//
// A `b` of rank 1 is one vector. Otherwise it is matrices, whose columns are the right-hand sides and whose batch
// broadcasts with that of `a`. Singular means that a pivot is exactly zero; `cond` tells how near a matrix is to that.
#pragma once

#include <optional>

#include "numcore/linalg/factor.hpp"

namespace numcore::linalg {

/// The solution or the inverse for a square `a`, by elimination with partial pivoting.
[[nodiscard]] NUMCORE_API Tensor solve(const Tensor& a, const Tensor& b);
[[nodiscard]] NUMCORE_API Tensor inv(const Tensor& a);

struct SolveTriangularOptions {
  ByName by_name = {};
  bool lower = false;          ///< Which triangle of `a` is read.
  bool unit_diagonal = false;  ///< Whether the diagonal is taken to be ones, and not read.
};

[[nodiscard]] NUMCORE_API Tensor solve_triangular(const Tensor& a, const Tensor& b,
                                                  const SolveTriangularOptions& options = {});

/// For a matrix with `lower` diagonals below the main one and `upper` above it, of which `ab[upper + i - j, j]` is
/// element `[i, j]`. It computes on the host, and has no gradient.
[[nodiscard]] NUMCORE_API Tensor solve_banded(Int lower, Int upper, const Tensor& ab, const Tensor& b);

struct CutoffOptions {
  ByName by_name = {};
  /// Singular values of at most this times the greatest count as zero. By default it is `max(m, n)` epsilons.
  std::optional<AnyReal> rcond = {};
};

/// For any `a`: the shortest of the `x` that bring `a x` nearest to `b`.
[[nodiscard]] NUMCORE_API Tensor lstsq(const Tensor& a, const Tensor& b, const CutoffOptions& options = {});
/// The pseudo-inverse.
[[nodiscard]] NUMCORE_API Tensor pinv(const Tensor& a, const CutoffOptions& options = {});

// With a factorisation that was kept, which takes O(n^2) work for each right-hand side.

struct LuSolveOptions {
  ByName by_name = {};
  bool adjoint = false;  ///< Solves `a^H x = b`.
};

[[nodiscard]] NUMCORE_API Tensor lu_solve(const LuFactorization& f, const Tensor& b,
                                          const LuSolveOptions& options = {});
/// `l` is what `cholesky` gave.
[[nodiscard]] NUMCORE_API Tensor cho_solve(const Tensor& l, const Tensor& b);
/// The least-squares solution, for a matrix whose columns are independent.
[[nodiscard]] NUMCORE_API Tensor qr_solve(const QrResult& f, const Tensor& b);
/// What `lstsq` gives.
[[nodiscard]] NUMCORE_API Tensor svd_solve(const SvdResult& f, const Tensor& b, const CutoffOptions& options = {});

}  // namespace numcore::linalg

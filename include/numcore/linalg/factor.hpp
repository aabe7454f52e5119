// Factorisations of an `m` by `n` matrix, with `k = min(m, n)`. solve.hpp solves with one that was kept.
#pragma once

#include <cstdint>

#include "numcore/tensor.hpp"

namespace numcore::linalg {

struct LuResult {
  Tensor p;  ///< A permutation matrix, of real numbers.
  Tensor l;  ///< `m` by `k`, with ones on its diagonal.
  Tensor u;  ///< `k` by `n`.
};

/// `a = p l u`, by elimination with partial pivoting. A singular matrix is no error.
[[nodiscard]] NUMCORE_API LuResult lu(const Tensor& a);

struct LuFactorization {
  Tensor factors;  ///< U, and below it L without its diagonal.
  Tensor order;    ///< Row `i` of `L U` is row `order[i]` of the matrix.
};

/// The same in the space of one matrix, for `lu_solve`.
[[nodiscard]] NUMCORE_API LuFactorization lu_factor(const Tensor& a);

/// The lower triangular `l` with `a = l l^H`, for a positive definite `a`. Only its lower triangle is read.
[[nodiscard]] NUMCORE_API Tensor cholesky(const Tensor& a);

enum class QrMode : std::uint8_t {
  reduced,   ///< `q` has `k` columns.
  complete,  ///< `q` is square.
};

struct QrOptions {
  ByName by_name = {};
  QrMode mode = QrMode::reduced;
};

struct QrResult {
  Tensor q;  ///< Its columns are orthonormal.
  Tensor r;  ///< Upper triangular, with a real diagonal of either sign.
};

/// `a = q r`, by Householder's reflectors.
[[nodiscard]] NUMCORE_API QrResult qr(const Tensor& a, const QrOptions& options = {});

struct SvdOptions {
  ByName by_name = {};
  bool full_matrices = true;  ///< Whether `u` and `vh` are square, or have only `k` vectors each.
};

struct SvdResult {
  Tensor u;
  Tensor s;  ///< `k` real numbers, in descending order.
  Tensor vh;
};

/// `a = u diag(s) vh`. For a matrix that is not finite, `s` is NaN.
[[nodiscard]] NUMCORE_API SvdResult svd(const Tensor& a, const SvdOptions& options = {});
/// Its `s` alone.
[[nodiscard]] NUMCORE_API Tensor svdvals(const Tensor& a);

struct PolarResult {
  Tensor u;  ///< `m` by `n`, with orthonormal columns or rows.
  Tensor p;  ///< `n` by `n`, Hermitian and positive semidefinite.
};

/// `a = u p`.
[[nodiscard]] NUMCORE_API PolarResult polar(const Tensor& a);

}  // namespace numcore::linalg

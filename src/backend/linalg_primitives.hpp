// The primitives of dense linear algebra. What primitives.hpp says of all holds for these.
//
// Matrices come as [batch, rows, columns], with fewer than 2^30 rows and columns, and vectors as a row-major
// [batch, length]. The matrices of one primitive are all f32, f64, c64 or c128. Those that it writes have dense rows
// or dense columns. src/backend/dense/ has the algorithms, once for all backends.
#pragma once

#include "backend/primitives.hpp"

namespace numcore {

/// What each number on the diagonal of a triangular factor has to be.
enum class Pivots : std::uint8_t { nonzero, positive };

struct PivotCheck {
  const char* operation;  ///< A literal, for the message. If it is null, nothing is checked.
  Pivots pivots;
};

/// Throws the `linalg` error of a failed check. A GPU reports it at the thread's next host read or synchronisation.
[[noreturn]] void fail_pivot(PivotCheck check, std::int64_t member, std::int64_t batch, std::int64_t pivot);

/// Elimination with partial pivoting: row `i` of `L U` is row `order[i]` of `a`. A zero pivot is no error.
struct Lu {
  static constexpr Primitive kind = Primitive::factorize;
  const Tensor& a;
  const Tensor& pivots;  ///< For each step, as an i64, the row that it exchanged its own with.
  const Tensor& order;   ///< Of i64.
  const Tensor& out;     ///< U, and L below it without its diagonal of ones. It has dense columns.

  [[nodiscard]] Lu through(Visitor& v) const { return {v.reads(a), v.writes(pivots), v.writes(order), v.writes(out)}; }
};

/// The solution of `a out = b` by that elimination, where no extent is over `largest_order`. A zero pivot is an error.
struct SmallSolve {
  static constexpr Primitive kind = Primitive::factorize;
  [[nodiscard]] static std::int64_t largest_order(DType dtype) noexcept;

  const char* reported_as;  ///< As `PivotCheck::operation`.
  const Tensor& a;
  const Tensor* b;  ///< Null stands for the identity.
  const Tensor& out;

  [[nodiscard]] SmallSolve through(Visitor& v) const {
    return {v.setting(reported_as), v.reads(a), v.reads(b), v.writes(out)};
  }
};

/// One triangle of a square matrix. The other is never read.
struct Triangle {
  bool is_lower;
  bool has_unit_diagonal;
};

/// Replaces `out` with the solution `x` of `a x = out`. A zero on the diagonal is an error.
struct TriangularSolve {
  static constexpr Primitive kind = Primitive::factorize;
  const char* reported_as;  ///< As `PivotCheck::operation`.
  const Tensor& a;
  Triangle triangle;
  const Tensor& out;

  [[nodiscard]] TriangularSolve through(Visitor& v) const {
    return {v.setting(reported_as), v.reads(a), v.setting(triangle), v.updates(out)};
  }
};

/// The lower triangular `out`, with dense rows, for which `out out^H` is the Hermitian matrix whose lower triangle `a`
/// has. If there is none, that is an error.
struct Cholesky {
  static constexpr Primitive kind = Primitive::factorize;
  const char* reported_as;  ///< As `PivotCheck::operation`.
  const Tensor& a;
  const Tensor& out;

  [[nodiscard]] Cholesky through(Visitor& v) const { return {v.setting(reported_as), v.reads(a), v.writes(out)}; }
};

/// `a = q out`, with `out` upper triangular and real on its diagonal. `q` is square, or has the shape of a tall `a`.
struct Qr {
  static constexpr Primitive kind = Primitive::factorize;
  const Tensor& a;
  const Tensor& q;
  const Tensor& out;

  [[nodiscard]] Qr through(Visitor& v) const { return {v.reads(a), v.writes(q), v.writes(out)}; }
};

/// The ascending eigenvalues of the Hermitian matrix whose lower triangle `a` has, and its vectors as columns.
/// If that triangle is not finite, the values are NaN.
struct HermitianEigen {
  static constexpr Primitive kind = Primitive::factorize;
  const Tensor& a;
  const Tensor* vectors;
  const Tensor& out;

  [[nodiscard]] HermitianEigen through(Visitor& v) const { return {v.reads(a), v.writes(vectors), v.writes(out)}; }
};

/// `a = u diag(out) vh` with `out` descending, for no fewer rows than columns. If `a` is not finite, `out` is NaN.
struct Svd {
  static constexpr Primitive kind = Primitive::factorize;
  const Tensor& a;
  const Tensor* u;   ///< Square, or of the shape of `a`.
  const Tensor* vh;  ///< Null if `u` is.
  const Tensor& out;

  [[nodiscard]] Svd through(Visitor& v) const { return {v.reads(a), v.writes(u), v.writes(vh), v.writes(out)}; }
};

}  // namespace numcore

#define NUMCORE_LINALG_PRIMITIVES(X) X(Lu) X(SmallSolve) X(TriangularSolve) X(Cholesky) X(Qr) X(HermitianEigen) X(Svd)

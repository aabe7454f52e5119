// A matrix as `z t z^H` with a complex upper triangular `t`, and the arithmetic of such triangles.
#pragma once

#include "ops/schur/matrix.hpp"

namespace numcore::schur {

using Triangle = Matrix<Complex>;

struct TriangularForm {
  /// The eigenvalues of a matrix with real elements are exactly real, or exactly conjugate. For a Hermitian one `t` is
  /// real and diagonal.
  explicit TriangularForm(const Matrix<Complex>& a);

  /// Whether eigenvalue `i` was an element of the matrix, and so has no rounding error.
  [[nodiscard]] bool is_exact(Index i) const { return std::ranges::count(z.column(i), 0.0) + 1 == z.rows(); }
  /// Whether a part of that eigenvalue cannot be told from zero.
  [[nodiscard]] bool is_noise(Index i, double part) const { return part == 0 || (part <= noise && !is_exact(i)); }

  /// Reorders the diagonal so that `groups`, which has a number for each eigenvalue and moves with them, ascends.
  void sort_by(std::vector<Index>& groups);
  /// `z f z^H`.
  [[nodiscard]] Matrix<Complex> restore(const Triangle& f) const;

  Triangle t;
  Matrix<Complex> z;
  double noise;  ///< About the rounding errors in `t`.
};

[[nodiscard]] Triangle product(const Triangle& a, const Triangle& b);
/// `a^-1 b`, where `b` is a triangle too or has any number of full columns.
[[nodiscard]] Matrix<Complex> quotient(const Triangle& a, Matrix<Complex> b);
/// `factor * a + diagonal * I`.
[[nodiscard]] Triangle affine(const Triangle& a, Complex factor, Complex diagonal);
/// The greatest column sum.
[[nodiscard]] double norm_of(const Triangle& a);
[[nodiscard]] bool is_diagonal(const Triangle& a);

/// Parlett's recurrence (1976): the element at `i`, `j` of an `f` that commutes with `t`, from those left of it and
/// below it. The two eigenvalues must differ.
[[nodiscard]] Complex commuting_element(const Triangle& t, const Triangle& f, Index i, Index j);

}  // namespace numcore::schur

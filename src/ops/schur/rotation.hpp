// Plane rotations, and the eigenvalues of the 2 by 2 blocks that they act on.
#pragma once

#include "ops/schur/matrix.hpp"

namespace numcore::schur {

/// The unitary `G = [c, s; -conj(s), c]`.
template <class T>
struct Rotation {
  double c;
  T s;

  /// `G [kept; lost] = [r; 0]`.
  [[nodiscard]] static Rotation down(T kept, T lost) {
    if (lost == T{}) return {1, 0};
    if (magnitude(kept) + magnitude(lost) < tiny) {
      kept /= tiny;
      lost /= tiny;
    }
    const double length = std::hypot(std::abs(kept), std::abs(lost));
    return {std::abs(kept) / length, phase_of(kept) * (conjugate(lost) / length)};
  }

  /// `[lost, kept] G^H = [0, r]`.
  [[nodiscard]] static Rotation across(T lost, T kept) {
    const Rotation mirrored = down(kept, lost);
    return {mirrored.c, -mirrored.s};
  }

  void apply(T& x, T& y) const {
    const T first = c * x + times(s, y);
    y = c * y - times(conjugate(s), x);
    x = first;
  }

  /// `a = G a` in rows `i` and `i + 1`, for the columns from `begin` to `end`.
  void turn_rows(Matrix<T>& a, Index i, Index begin, Index end) const {
    const Rotation own = *this;  // A copy, which no store to `a` can change.
    for (Index j = begin; j < end; ++j) own.apply(a(i, j), a(i + 1, j));
  }

  /// `a = a G^H` in columns `j` and `j + 1`, for the rows from `begin` to `end`.
  void turn_columns(Matrix<T>& a, Index j, Index begin, Index end) const {
    const Rotation conjugated{c, conjugate(s)};
    for (Index i = begin; i < end; ++i) conjugated.apply(a(i, j), a(i, j + 1));
  }

  /// Keeps `q x` as it was while `x` becomes `G x`. An empty `q` is not wanted.
  void record_in(Matrix<T>& q, Index j) const { turn_columns(q, j, 0, q.rows()); }
};

/// The eigenvalues of `[a, b; c, d]`.
struct Roots {
  Complex far;   ///< From `d`. Of a conjugate pair, it is the one above the real axis.
  Complex near;  ///< Wilkinson's shift.
  Complex gap;   ///< `far - d`, with no cancellation.

  template <class T>
  [[nodiscard]] static Roots of(T a, T b, T c, T d) {
    const T half = (a - d) / 2.0;
    const double size = std::max({magnitude(half), magnitude(b), magnitude(c)});
    if (b == T{} || c == T{}) return {a, d, a - d};
    const T discriminant = (half / size) * (half / size) + (b / size) * (c / size);
    if constexpr (is_real<T>) {
      if (discriminant < 0) {
        const Complex gap{half, size * std::sqrt(-discriminant)};
        return {d + gap, std::conj(d + gap), gap};
      }
    }
    const T root = size * std::sqrt(discriminant);
    const T gap = magnitude(half + root) >= magnitude(half - root) ? half + root : half - root;
    return {d + gap, gap == T{} ? d : d - b / gap * c, gap};
  }
};

}  // namespace numcore::schur

// Whole eigenproblems, for finite square matrices of any scale.
#pragma once

#include "ops/schur/pencil.hpp"

namespace numcore::schur {

template <class T>
struct Forms {
  [[nodiscard]] static Pencil<T> hessenberg(Matrix<T> a);
  [[nodiscard]] static Pencil<T> schur(Matrix<T> a);
  [[nodiscard]] static Pencil<T> qz(Matrix<T> a, Matrix<T> b);

  /// The values are one column. `vectors`, if it is not null, receives the right ones.
  [[nodiscard]] static Matrix<Complex> eigenvalues(Matrix<T> a, Matrix<Complex>* vectors);
  [[nodiscard]] static Matrix<Complex> generalized_eigenvalues(Matrix<T> a, Matrix<T> b);
};

}  // namespace numcore::schur

// Unitary reductions of one matrix, or of a pair, toward triangular form.
#pragma once

#include "ops/schur/rotation.hpp"

namespace numcore::schur {

/// Stands for `q a z^H` and `q b z^H`, which the functions below preserve. With no `b` it is `q a q^H`.
/// With no `q` only the eigenvalues are preserved, which is less work.
template <class T>
struct Pencil {
  Matrix<T> a;
  Matrix<T> b = {};
  Matrix<T> q = {};
  Matrix<T> z = {};

  [[nodiscard]] Index order() const noexcept { return a.rows(); }
};

/// Leaves `a` zero below its first subdiagonal, and `b` upper triangular.
template <class T>
void reduce_to_hessenberg(Pencil<T>& pencil);

/// Goes on from there until `a` is triangular, but for a real 2 by 2 block for each conjugate pair. With no `b`, such
/// a block has equal diagonal elements. The matrices must have been brought into range.
template <class T>
void reduce_to_schur(Pencil<T>& pencil);

/// Reads them from that form.
template <class T>
[[nodiscard]] std::vector<Complex> eigenvalues_of(const Pencil<T>& pencil);

/// Turns each 2 by 2 block of `a` into a triangle, with `Roots::far` first. There is no `b`.
template <class T>
[[nodiscard]] Pencil<Complex> split_blocks(const Pencil<T>& pencil);

}  // namespace numcore::schur

// Eigenvalues of square matrices, and the forms that reveal them.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::linalg {

struct EigenResult {
  Tensor values;
  Tensor vectors;  ///< Column `i` belongs to value `i`, and has length 1.
};

/// The real, ascending eigenvalues and the orthonormal vectors of the Hermitian matrix whose lower triangle `a` has.
/// If that triangle is not finite, the values are NaN.
[[nodiscard]] NUMCORE_API EigenResult eigh(const Tensor& a);
/// Those values alone.
[[nodiscard]] NUMCORE_API Tensor eigvalsh(const Tensor& a);

// The rest compute on the host, in double precision, and so wait for the device. They have no gradient. A matrix that
// is not finite is a `linalg` error.

/// The eigenvalues of any matrix, in no particular order, and its right vectors. Both are always complex.
[[nodiscard]] NUMCORE_API EigenResult eig(const Tensor& a);
/// Those values alone.
[[nodiscard]] NUMCORE_API Tensor eigvals(const Tensor& a);
/// Each complex `w` for which `a - w b` is singular. A singular `b` gives infinite ones.
[[nodiscard]] NUMCORE_API Tensor generalized_eigvals(const Tensor& a, const Tensor& b);

struct HessenbergResult {
  Tensor h;  ///< Zero below its first subdiagonal.
  Tensor q;  ///< Unitary.
};

/// `a = q h q^H`.
[[nodiscard]] NUMCORE_API HessenbergResult hessenberg(const Tensor& a);

struct SchurResult {
  /// Upper triangular. If it is real, it has a 2 by 2 block on its diagonal for each pair of complex eigenvalues.
  Tensor t;
  Tensor z;  ///< Unitary.
};

/// `a = z t z^H`.
[[nodiscard]] NUMCORE_API SchurResult schur(const Tensor& a);
/// The complex Schur form, from the real one.
[[nodiscard]] NUMCORE_API SchurResult rsf2csf(const Tensor& t, const Tensor& z);

struct QzResult {
  Tensor aa;  ///< Of the form of `SchurResult::t`.
  Tensor bb;  ///< Upper triangular.
  Tensor q;   ///< Unitary, as `z` is.
  Tensor z;
};

/// `a = q aa z^H` and `b = q bb z^H`.
[[nodiscard]] NUMCORE_API QzResult qz(const Tensor& a, const Tensor& b);

}  // namespace numcore::linalg

// Products of Householder reflectors, H(0) H(1) ..., where H(k) = I - tau[k] v v^H and v starts with a one at row k.
#pragma once

#include "backend/dense/matrices.hpp"
#include "core/function_ref.hpp"

namespace numcore::dense {

struct Reflectors {
  Tensor vectors;  ///< Each lies below the diagonal, in its column.
  Tensor taus;     ///< [batch, count]

  /// Replaces `c`, which has dense rows or columns, with the product times `c`.
  void apply_to(Steps& steps, const Tensor& c) const;
  /// Writes the first columns of the product.
  void form(Steps& steps, const Tensor& q) const;
};

/// Householder's QR of a matrix with dense columns, in place. R is its upper triangle.
[[nodiscard]] Reflectors triangularize(Steps& steps, const Tensor& a);

/// All of a `Qr` but the finding of the reflectors, which `find` does in place. If that returns false, so does this.
bool factor_qr(Steps& steps, const Qr& qr, FunctionRef<bool(const Reflectors&)> find);

}  // namespace numcore::dense

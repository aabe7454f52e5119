// The gradients of factorised matrices, from their factors and those factors' cotangents, `g`.
//
// An undefined cotangent is zero. Factors have no more vectors than the matrix has rows or columns. The conventions
// are PyTorch's: so the gradient of a Hermitian matrix is Hermitian.
#pragma once

#include "ops/linalg/operands.hpp"

namespace numcore::linalg {

[[nodiscard]] Tensor cholesky_gradient(const Tensor& l, const Tensor& g);
[[nodiscard]] Tensor qr_gradient(const QrResult& f, const QrResult& g);
[[nodiscard]] Tensor eigh_gradient(const EigenResult& f, const EigenResult& g);
[[nodiscard]] Tensor svd_gradient(const SvdResult& f, const SvdResult& g);
[[nodiscard]] Tensor polar_gradient(const SvdResult& f, const PolarResult& g);
/// Among the matrices of the rank of `a`, whose pseudo-inverse is `p`.
[[nodiscard]] Tensor pinv_gradient(const Tensor& a, const Tensor& p, const Tensor& g);

}  // namespace numcore::linalg

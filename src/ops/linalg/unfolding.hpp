// A tensor as a matrix with one row for each position along an axis.
#pragma once

#include "ops/linalg/operands.hpp"

namespace numcore::linalg {

/// Checks that `x` has elements and at least `least_rank` axes, and gives it in its working type.
[[nodiscard]] Tensor decomposable(std::string_view operation, const Tensor& x, int least_rank);
void require_at_least(std::string_view operation, std::string_view name, double value, double least);

/// The other axes keep their order.
[[nodiscard]] inline Tensor unfolded(const Tensor& x, int axis) {
  return reshape(moveaxis(x, axis, 0), {x.shape()[axis], -1});
}

/// The first left singular vectors of `a`, up to as many as it has rows.
[[nodiscard]] inline Tensor leading_vectors(const Tensor& a, Index count) {
  return contiguous(first_columns(svd(a, {.full_matrices = count > columns_of(a)}).u, count));
}

/// A real tensor of one element, on the host.
[[nodiscard]] inline double value_of(const Tensor& x) { return x.dtype() == f32 ? x.item<float>() : x.item<double>(); }

}  // namespace numcore::linalg

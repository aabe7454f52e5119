// Tensors as the rows that a `Normalize` takes, and the reductions that stand in for it elsewhere.
#pragma once

#include <string_view>

#include "backend/row_primitives.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {

/// Whether the last axis of `x` suits a `Normalize`.
[[nodiscard]] inline bool has_short_rows(const Tensor& x) {
  return x.size() > 0 && x.shape()[-1] <= Normalize::longest_row;
}

/// `x`, which is not empty, as a matrix of `dtype` with dense rows. It copies only if it must.
[[nodiscard]] inline Tensor as_rows(std::string_view operation, const Tensor& x, DType dtype) {
  const Shape shape{x.size() / x.shape()[-1], x.shape()[-1]};
  const std::optional<Strides> strides = reshaped_strides(x.shape(), x.strides(), shape);
  if (x.dtype() == dtype && strides && ((*strides)[1] == 1 || shape[1] == 1)) return strided_view(x, shape, *strides);
  return strided_view(converted(operation, x, dtype), shape, row_major_strides(shape));
}

/// A reduction in `compute`, to a tensor of that dtype that keeps the axes. A sum or a variance is a mean.
[[nodiscard]] inline Tensor statistic(std::string_view operation, Reducer reducer, const Tensor& x, AxisSet axes,
                                      DType compute) {
  Shape shape = x.shape();
  double count = 1;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (contains(axes, axis)) count *= static_cast<double>(std::exchange(shape[axis], 1));
  }
  Tensor out = new_tensor(operation, shape, compute, x.device());
  // Summed in f64, the mean of equal elements is that element. Otherwise a variance of zero would magnify its error.
  const bool widens = reducer == Reducer::sum && supports(x.device(), f64);
  apply(Reduce{reducer, widens ? f64 : compute, x, axes, out, count});
  return out;
}

/// For each row of a result of `as_rows`, as columns in the compute type.
struct SoftmaxTerms {
  Tensor maximum;
  Tensor log_sum;  ///< Of exp(x - maximum).
};
[[nodiscard]] SoftmaxTerms softmax_terms(std::string_view operation, const Tensor& rows);

}  // namespace numcore

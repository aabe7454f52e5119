// Sums of products over labelled axes: what matmul, einsum and tensordot share.
#pragma once

#include <string_view>

#include "numcore/matmul.hpp"

namespace numcore {

/// The dtype of a sum of products of elements that promote to `promoted`.
[[nodiscard]] constexpr DType contraction_type(DType promoted) noexcept { return promoted == i8 ? i32 : promoted; }

/// How one contraction is computed and stored.
struct Contraction {
  std::string_view operation;
  DType result;
  Precision precision = Precision::exact;
};

/// `a @ b` for operands on one device with at least two axes each and equal inner extents. Other axes broadcast.
[[nodiscard]] Tensor multiply_matrices(const Contraction& contraction, const Tensor& a, const Tensor& b);

/// Two matrices or batches of them, checked for a product and broadcast to one batch.
struct MatrixOperands {
  MatrixOperands(std::string_view operation, const Tensor& left, const Tensor& right);

  Tensor a;
  Tensor b;
  Shape result;
};

/// A tensor with a distinct label on each axis.
struct LabelledTensor {
  Tensor tensor;
  Dims labels;

  [[nodiscard]] bool has(std::int64_t label) const noexcept;
  /// The axes that carry these labels.
  [[nodiscard]] Dims axes_of(const Dims& wanted) const;
};

/// Multiplies two terms and sums over the shared labels in `summed`. The result has the other shared labels, then
/// those of `a` alone, then those of `b` alone. Equal labels have equal extents.
[[nodiscard]] LabelledTensor contract(const Contraction& contraction, const LabelledTensor& a, const LabelledTensor& b,
                                      const Dims& summed);

}  // namespace numcore

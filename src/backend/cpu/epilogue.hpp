// An `Epilogue`, applied to a product's sums block by block.
#pragma once

#include <optional>

#include "backend/cpu/matrix.hpp"

namespace numcore::cpu {

/// The two matrices have the shape of the whole product, and any strides and dtype.
struct MatrixEpilogue {
  std::optional<Matrix> bias = {};
  Function activation = Function::identity;
  std::optional<Matrix> residual = {};

  [[nodiscard]] bool is_empty() const noexcept { return !bias && activation == Function::identity && !residual; }

  /// That of the transposed product.
  [[nodiscard]] MatrixEpilogue transposed() const;

  /// Changes the sums from this row and column on, which have dense rows and the compute type.
  void apply(Index row, Index column, const Matrix& sums) const;
};

}  // namespace numcore::cpu

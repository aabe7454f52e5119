// The inside of a `Factorization`.
#pragma once

#include <functional>

#include "numcore/sparse/direct.hpp"
#include "ops/sparse/substitution.hpp"

namespace numcore::sparse {

struct Factorization::State {
  Substitution inverse;
  /// What was factored. Its values may have changed since, and only tell whether a gradient is asked for.
  Matrix origin;
  /// Factors another matrix with that pattern. It is empty in one that only a `LinearOperator` holds.
  std::function<Factorization(const Matrix&)> repeat = {};
  std::int64_t refinements = 0;
  Rows copy = {};  ///< Of the matrix, if there are refinements.
};

[[nodiscard]] Factorization new_factorization(Factorization::State state);

/// That of the conjugate transpose.
[[nodiscard]] Factorization adjoint_of(const Factorization& f);

/// Checks that `b` is a right-hand side for a matrix of this shape on this device.
void require_right_side(std::string_view operation, const Shape& shape, Device device, const Tensor& b);

}  // namespace numcore::sparse

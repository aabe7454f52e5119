// The inside of a `LinearOperator`.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "numcore/sparse/linear_operator.hpp"

namespace numcore::sparse {

struct LinearOperator::State {
  LinearFunction multiply;                  ///< It gives a new, contiguous tensor.
  std::function<LinearOperator()> adjoint;  ///< Empty if there is none.
  std::optional<Shape> shape;
  std::optional<DType> dtype;
  std::optional<Device> device;
  Tensor origin = {};  ///< The values that it was made from, if any, which tell whether a gradient is asked for.
  /// Checks the entries, for the operation that is named. Empty unless they are stored.
  std::function<void(std::string_view)> require_hermitian = {};
};

[[nodiscard]] LinearOperator new_operator(LinearOperator::State state);

/// Checks that `x` is a vector that `a` takes.
void require_operand(std::string_view operation, const LinearOperator& a, const Tensor& x);

/// `a(x)` in the dtype of `x`, for a solver, which has no gradient. Without a shape, `a` must be square.
[[nodiscard]] Tensor product(std::string_view operation, const LinearOperator& a, const Tensor& x);

/// `a.adjoint()`, with an error that names the operation.
[[nodiscard]] LinearOperator adjoint_for(std::string_view operation, const LinearOperator& a);

}  // namespace numcore::sparse

// Reading through a view of a tensor that is never stored.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::compiler {

/// `view` shows elements of the row-major `whole`, to which `operand` broadcasts. This gives the view of `operand` that
/// shows the corresponding elements, if strides can describe it.
[[nodiscard]] std::optional<Tensor> seen_through(const Tensor& view, const Tensor& whole, const Tensor& operand);

}  // namespace numcore::compiler

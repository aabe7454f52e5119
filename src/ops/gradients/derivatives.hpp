// The derivatives of the scalar functions.
#pragma once

#include <cstddef>
#include <optional>

#include "ops/gradients/symbol.hpp"

namespace numcore::symbolic {

/// One call `y = function(a, b, c)`, and the gradient `g` of its result.
struct Call {
  Function function;
  Symbol a, b, c, y, g;
};

/// The gradient of the operand at `position`; nothing if that is zero. With no rule, it is an `unsupported` error.
[[nodiscard]] std::optional<Symbol> gradient_of(const Call& call, std::size_t position);

}  // namespace numcore::symbolic

// What the gradients need of the special functions, beyond the public ones.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::special {

/// The derivative of `digamma` of the order `n`, from 1 to 170.
[[nodiscard]] Tensor polygamma(const Operand& n, const Operand& x);

}  // namespace numcore::special

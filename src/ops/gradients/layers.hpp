// What the operations of neural networks call, since their gradients need more than the rule of one primitive.
#pragma once

#include "backend/primitives.hpp"
#include "ops/gradients/rule.hpp"

namespace numcore {

/// `activation(a @ b + bias) + residual` in `dtype`, as a `Matmul` with an `Epilogue`. Where the gradient will need the
/// sums before the activation, they are kept, and the rest is a second pass.
[[nodiscard]] Tensor activated_product(std::string_view operation, const Tensor& a, const Tensor& b,
                                       const Epilogue& epilogue, DType dtype);

/// The rule of `activation(gate) * value`, for inputs of the result's shape and dtype.
[[nodiscard]] Pullback gated_pullback(Function activation, const Tensor& gate, const Tensor& value);

/// The rule of a step from rows of logits to two columns: the cross-entropy of each row with its label, and `log_sum`.
/// `maximum` is only a shift, which cancels, so it counts as a constant.
[[nodiscard]] Pullback cross_entropy_pullback(const Tensor& rows, const Tensor& labels, const Tensor& maximum,
                                              const Tensor& log_sum);

}  // namespace numcore

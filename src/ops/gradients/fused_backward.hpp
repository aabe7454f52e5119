// Backward passes that run as kernels of their own.
#pragma once

#include <functional>
#include <span>

#include "ops/apply.hpp"
#include "ops/gradients/reverse.hpp"

namespace numcore {

/// What `fused` gives. Its own derivatives, and so forward mode, are those of `composite`, which gives the same from
/// `inputs` in operations that have rules.
[[nodiscard]] inline Tensors fused_backward(std::span<const Tensor> inputs, const std::function<Tensors()>& fused,
                                            const std::function<Tensors(const Tensors&)>& composite) {
  return with_gradient("gradient", inputs, fused, [&](const Tensors&) { return pullback_through(inputs, composite); });
}

/// `x` in its compute type.
[[nodiscard]] inline Tensor widened(const Tensor& x) { return in_dtype("gradient", x, compute_type(x.dtype())); }

}  // namespace numcore

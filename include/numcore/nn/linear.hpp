// The fully connected layer.
#pragma once

#include <optional>

#include "numcore/nn/activation.hpp"
#include "numcore/tensor.hpp"

namespace numcore::nn {

struct LinearOptions {
  ByName by_name = {};
  std::optional<Tensor> bias = {};  ///< One number for each output feature.
  Activation activation = Activation::none;
  std::optional<Tensor> residual = {};  ///< It broadcasts to the result.
};

/// `activation(x @ transpose(w) + bias) + residual`, for `x` of [..., in] and `w` of [out, in].
/// The product applies the rest as it ends, so narrow floats are rounded only once.
[[nodiscard]] NUMCORE_API Tensor linear(const Tensor& x, const Tensor& w, const LinearOptions& options = {});

}  // namespace numcore::nn

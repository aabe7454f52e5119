// Activations, and dropout. Integers become floats, except in `relu`.
#pragma once

#include <cstdint>

#include "numcore/random.hpp"
#include "numcore/tensor.hpp"

namespace numcore::nn {

/// What `gated` and `linear` can apply in the same pass. `gelu_tanh` is the approximation of `gelu` through tanh.
enum class Activation : std::uint8_t { none, relu, gelu, gelu_tanh, silu, sigmoid, tanh };

/// `max(x, 0)`; NaN stays.
[[nodiscard]] NUMCORE_API Tensor relu(const Tensor& x);
/// `1 / (1 + exp(-x))`.
[[nodiscard]] NUMCORE_API Tensor sigmoid(const Tensor& x);
/// `x * sigmoid(x)`.
[[nodiscard]] NUMCORE_API Tensor silu(const Tensor& x);
/// `log(1 + exp(x))`, with no overflow.
[[nodiscard]] NUMCORE_API Tensor softplus(const Tensor& x);

struct LeakyReluOptions {
  ByName by_name = {};
  AnyReal slope = 0.01;
};

/// `x` where it is not negative, and `slope * x` elsewhere.
[[nodiscard]] NUMCORE_API Tensor leaky_relu(const Tensor& x, const LeakyReluOptions& options = {});

struct EluOptions {
  ByName by_name = {};
  AnyReal alpha = 1;
};

/// `x` where it is not negative, and `alpha * (exp(x) - 1)` elsewhere.
[[nodiscard]] NUMCORE_API Tensor elu(const Tensor& x, const EluOptions& options = {});

enum class Approximation : std::uint8_t { none, tanh };

struct GeluOptions {
  ByName by_name = {};
  Approximation approximate = Approximation::none;
};

/// `x` times the chance that a standard normal number is below it.
[[nodiscard]] NUMCORE_API Tensor gelu(const Tensor& x, const GeluOptions& options = {});

/// `activation(a) * b`, broadcast, in one pass and with one rounding.
[[nodiscard]] NUMCORE_API Tensor gated(const Tensor& a, const Tensor& b, Activation activation);

/// Zero with the chance `p`, and `x / (1 - p)` otherwise. One seed drops the same elements on every device.
[[nodiscard]] NUMCORE_API Tensor dropout(const random::Generator& generator, const Tensor& x, double p = 0.5);

}  // namespace numcore::nn

// The activations that other operations can apply in the same pass.
#pragma once

#include <cstdint>

namespace numcore::nn {

/// `gelu` is the exact one, and `gelu_tanh` its approximation through tanh.
enum class Activation : std::uint8_t { none, relu, gelu, gelu_tanh, silu, sigmoid, tanh };

}  // namespace numcore::nn

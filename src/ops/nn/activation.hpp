// Activations as rows of the table of scalar functions.
#pragma once

#include <string_view>

#include "backend/function.hpp"
#include "numcore/nn/activation.hpp"

namespace numcore {

/// `identity` for none. A number that was cast to `Activation` and names none is a `value` error.
[[nodiscard]] Function function_of(std::string_view operation, nn::Activation activation);

}  // namespace numcore

// The checks on what a user hands to a derivative, and the form in which one is handed back.
#pragma once

#include <span>
#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore {

/// Only floats have gradients.
void require_float(std::string_view operation, const Tensor& x);

/// There is one of `vectors`, which `what` names, for each of `tensors`, with its shape and device, or undefined.
void require_matching(std::string_view operation, std::string_view what, std::span<const Tensor> tensors,
                      std::span<const Tensor> vectors);

/// Each derivative as a row-major tensor like its partner, that shares no memory with another or with `given`.
/// An undefined one becomes zeros.
[[nodiscard]] Tensors as_results(Tensors derivatives, std::span<const Tensor> partners, std::span<const Tensor> given);

}  // namespace numcore

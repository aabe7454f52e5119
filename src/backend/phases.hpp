// A transposed convolution as ordinary ones.
#pragma once

#include "backend/layer_primitives.hpp"
#include "core/function_ref.hpp"

namespace numcore {

/// Computes any convolution by means of `convolve`, which gets none that is transposed, and `fill`.
///
/// The outputs of a transposed one that are a stride apart take the same few taps. So each such phase is an ordinary
/// convolution into a strided view of the output, and nothing is multiplied by the zeros between the inputs.
void for_each_phase(const Convolution& convolution, FunctionRef<void(const Convolution&)> convolve,
                    FunctionRef<void(const Map&)> fill);

}  // namespace numcore

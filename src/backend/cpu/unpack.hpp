// Packed weights as dense rows.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/lowbit_primitives.hpp"

namespace numcore::cpu {

inline constexpr std::array lowbit_kernels{
    Kernel{"gather_matmul", Primitive::lowbit},
    Kernel{"unpack", Primitive::lowbit},
    Kernel{"packed", Primitive::lowbit},
};

/// An `Unpack` of as many rows as `out` has, from row `first` on.
void unpack_rows(const PackedWeights& weights, Index first, const Tensor& out);

}  // namespace numcore::cpu

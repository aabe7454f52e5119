// The CPU's kernels for sparse_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

inline constexpr std::array sparse_kernels{
    Kernel{"sparse_vector", Primitive::sparse}, Kernel{"sparse_matrix", Primitive::sparse},
    Kernel{"row_products", Primitive::sparse},  Kernel{"merge_lists", Primitive::sparse},
    Kernel{"substitute", Primitive::sparse},    Kernel{"recur", Primitive::sparse},
};

}  // namespace numcore::cpu

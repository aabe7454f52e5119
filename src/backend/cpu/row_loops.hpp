// The CPU's kernels and inner loops for row_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

inline constexpr std::array<Kernel, 0> row_kernels{};

struct RowLoops {};

}  // namespace numcore::cpu

// The CPU's kernels and inner loops for layer_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

inline constexpr std::array<Kernel, 0> layer_kernels{};

struct LayerLoops {};

}  // namespace numcore::cpu

// The CPU's kernels and inner loops for indexing_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

inline constexpr std::array<Kernel, 0> indexing_kernels{};

struct IndexingLoops {};

}  // namespace numcore::cpu

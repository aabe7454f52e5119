// The scalar functions of the iterative tier. They do not vectorise, so every instruction set shares one copy.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

/// The `MapLoop` of such a function.
void run_iterative(Function function, const void* a, const void* b, const void* c, void* out, Index count);

}  // namespace numcore::cpu

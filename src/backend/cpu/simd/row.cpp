#include "backend/cpu/row_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {

constinit const RowLoops row_loops{};

}  // namespace numcore::cpu::NUMCORE_ISA

#include "backend/cpu/layer_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {

constinit const LayerLoops layer_loops{};

}  // namespace numcore::cpu::NUMCORE_ISA

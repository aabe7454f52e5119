#include "backend/cpu/indexing_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {

constinit const IndexingLoops indexing_loops{};

}  // namespace numcore::cpu::NUMCORE_ISA

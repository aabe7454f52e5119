// This instruction set's loops, gathered.

#include "backend/cpu/simd/target.hpp"

#define NUMCORE_QUOTE(name) #name
#define NUMCORE_NAME_OF(macro) NUMCORE_QUOTE(macro)

namespace numcore::cpu::NUMCORE_ISA {

extern const Loops all_loops;
constinit const Loops all_loops{
    NUMCORE_NAME_OF(NUMCORE_ISA),
    map_loops,
    convert_loops,
    reduce_loops,
    weighted_sum_loops,
    running_sum_loops,
    running_product_loops,
    product_loops,
    random_loops,
    fourier_loops,
    indexing_loops,
    distance_loops,
    layer_loops,
    row_loops,
    chain_loops,
    dense_loops,
};

}  // namespace numcore::cpu::NUMCORE_ISA

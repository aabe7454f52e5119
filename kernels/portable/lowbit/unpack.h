// Packed weights as a dense matrix of DTYPE, four for each thread. Memory bounds it.

#define EXACT 1  // The dtypes are constants, so their conversions are inlined.
#include "portable/elements.h"

#include "portable/lowbit/quads.h"

PARAMS_FROM(UnpackParameters)

KERNEL(256) {
  if (global_id >= p.quads) return;
  const u64 row = quotient(global_id, p.quads_in_row);
  const Quad quad = quad_of(p.weights, i64(row), i32(global_id - row * p.quads_in_row));
  UNROLL
  for (i32 first = 0; first < 4; first += VECTOR) {
    u32x4 pack = bits32(0u);
    UNROLL
    for (i32 i = 0; i < VECTOR; ++i) pack = with_value(pack, DTYPE, i, quad.weight[first + i]);
    store_bits(p.target + (u64(4) * global_id + u64(first)) * u64(bytes_of(DTYPE)), VECTOR * bytes_of(DTYPE), pack);
  }
}

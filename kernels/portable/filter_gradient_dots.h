// The gradient of a convolution's weights where a group has too few to fill a tile, as in a depthwise or a first layer.
//
// A workgroup sums a few weights of one filter over one split, whose steps its threads take in turn. Neighbouring taps
// find their elements in the L1 cache, whose bandwidth bounds the kernel.

#include "portable/elements.h"

#ifndef EXACT
#define DTYPE p.dtype
#define OUT_DTYPE p.out_dtype
#endif

#define THREADS 256
#define TILE_M 1
#define TILE_N FILTER_DOTS

#include "portable/filter_steps.h"

SHARED T partials[FILTER_DOTS][THREADS];
SHARED T subtotals[FILTER_DOTS][16];

PARAMS_FROM(FilterGradientParameters)

KERNEL(THREADS) {
  const i32 bytes = bytes_of(DTYPE);
  const i32 lane = i32(local_id);
  const Tile tile = tile_of(p, group_id);
  Position reaches[FILTER_DOTS];
  T sums[FILTER_DOTS];
  UNROLL
  for (i32 i = 0; i < FILTER_DOTS; ++i) {
    reaches[i] = reach_of(p, tile, i);
    sums[i] = T(0);
  }

  Step at = step_of(p, tile.first_k + i64(lane));
  const Step by = step_of(p, i64(THREADS));
  for (i32 k = lane; k < tile.depth; k += THREADS) {
    const u32x4 factor = load_bits(address_of(p, tile, at), bytes);
    const Position window = window_of(p, tile, at);
    u32x4 elements[FILTER_DOTS];
    UNROLL
    for (i32 i = 0; i < FILTER_DOTS; ++i) {
      elements[i] = bits32(0u);
      if (is_inside(p, window, reaches[i])) elements[i] = load_bits(window.address + reaches[i].address, bytes);
    }
    UNROLL
    for (i32 i = 0; i < FILTER_DOTS; ++i)
      sums[i] = multiply_add(decode(factor, DTYPE), decode(elements[i], DTYPE), sums[i]);
    at = advanced(p, at, by);
  }

  // Sixteen threads for each weight, and then one.
  UNROLL
  for (i32 i = 0; i < FILTER_DOTS; ++i) partials[i][lane] = sums[i];
  barrier();
  if (lane < 16 * FILTER_DOTS) {
    T sum = T(0);
    UNROLL
    for (i32 i = 0; i < THREADS; i += 16) sum += partials[lane / 16][lane % 16 + i];
    subtotals[lane / 16][lane % 16] = sum;
  }
  barrier();
  if (lane < tile.columns) {
    T sum = T(0);
    UNROLL
    for (i32 i = 0; i < 16; ++i) sum += subtotals[lane][i];
    store(p.target + u64((tile.out_index + i64(lane)) * i64(bytes_of(OUT_DTYPE))), OUT_DTYPE, sum);
  }
}

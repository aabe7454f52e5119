// The gradient of a convolution's weights, as the implicit matrix product of filter_steps.h.
//
// A workgroup computes one tile of one split, as tile_product.h describes. The rate of multiply-adds bounds it.

#include "portable/elements.h"

#ifndef EXACT
#define TILE_M 64
#define TILE_N 64
#define RESIDENT 1
#define DTYPE p.dtype
#define OUT_DTYPE p.out_dtype
#endif

#include "portable/filter_steps.h"
#include "portable/tile_product.h"

// All of a thread's elements in a slice are at one k, and this far apart.
#define SPACING (THREADS / SLICE)

PARAMS_FROM(FilterGradientParameters)

RESIDENT_KERNEL(THREADS, RESIDENT) {
  const i32 bytes = bytes_of(DTYPE);
  const Tile tile = tile_of(p, group_id);
  START_SUMS()

  const Spot own = spot_of(local_id, u32(TILE_N), 1);
  Position reaches[LOADS(TILE_N)];
  UNROLL
  for (i32 i = 0; i < LOADS(TILE_N); ++i) reaches[i] = reach_of(p, tile, own.outer + i * SPACING);
  Step at = step_of(p, tile.first_k + i64(own.k));
  const Step by = step_of(p, i64(SLICE));

  // The first round only fetches.
  i32 side = 0;
  for (i32 left = tile.depth; left > -SLICE; left -= SLICE) {
    u32x4 a_packs[LOADS(TILE_M)];
    u32x4 b_packs[LOADS(TILE_N)];
    const u64 steps = address_of(p, tile, at) + u64(i64(own.outer) * p.step_stride[2]);
    UNROLL
    for (i32 i = 0; i < LOADS(TILE_M); ++i) {
      a_packs[i] = bits32(0u);
      if (own.k < left && own.outer + i * SPACING < tile.rows)
        a_packs[i] = load_bits(steps + u64(i64(i * SPACING) * p.step_stride[2]), bytes);
    }
    const Position window = window_of(p, tile, at);
    UNROLL
    for (i32 i = 0; i < LOADS(TILE_N); ++i) {
      b_packs[i] = bits32(0u);
      if (own.k < left && is_inside(p, window, reaches[i]))
        b_packs[i] = load_bits(window.address + reaches[i].address, bytes);
    }
    at = advanced(p, at, by);

    if (left < tile.depth) MULTIPLY_SLICES(side)
    side ^= 1;
    SHARE_SLICE(a_slices[side], a_packs, DTYPE, 1, TILE_M)
    SHARE_SLICE(b_slices[side], b_packs, DTYPE, 1, TILE_N)
    barrier();
  }

  UNROLL_IF_EXACT
  for (i32 m = 0; m < THREAD_M; ++m) {
    const i32 row = spread(first_row, m);
    UNROLL_IF_EXACT
    for (i32 n = 0; n < THREAD_N; ++n) {
      const i32 column = spread(first_column, n);
      const i64 element = tile.out_index + i64(row) * i64(p.weights) + i64(column);
      if (row < tile.rows && column < tile.columns)
        store(p.target + u64(element * i64(bytes_of(OUT_DTYPE))), OUT_DTYPE, sums[m][n]);
    }
  }
}

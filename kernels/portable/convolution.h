// A convolution on a GPU's ordinary arithmetic units, as the implicit matrix product of windows.h.
//
// A workgroup computes one tile, as tile_product.h describes. The rate of multiply-adds bounds it.

#include "portable/elements.h"

#ifndef EXACT
#define TILE_M 64
#define TILE_N 64
#define RESIDENT 1
#define DTYPE p.dtype
#define OUT_DTYPE p.out_dtype
#endif

#include "portable/tile_product.h"
#include "portable/windows.h"

PARAMS_FROM(ConvolutionParameters)

RESIDENT_KERNEL(THREADS, RESIDENT) {
  const i32 bytes = bytes_of(DTYPE);
  const Tile tile = tile_of(p, group_id, bytes);
  START_SUMS()

  // All of a thread's packs in a slice are at one k.
  Position windows[LOADS(TILE_N)];
  UNROLL
  for (i32 i = 0; i < LOADS(TILE_N); ++i) {
    windows[i] = window_of(p, tile, spot_of(local_id + u32(i * THREADS), u32(TILE_N), 1).outer);
  }
  Tap tap = tap_of(p, tile.first_k + spot_of(local_id, u32(TILE_N), 1).k);
  const Tap step = tap_of(p, SLICE);
  u64 weights = tile.weights;

  // The first round only fetches.
  i32 side = 0;
  for (i32 left = tile.depth; left > -SLICE; left -= SLICE) {
    u32x4 a_packs[LOADS(TILE_M)];
    u32x4 b_packs[LOADS(TILE_N)];
    UNROLL
    for (i32 i = 0; i < LOADS(TILE_M); ++i) {
      const Spot spot = spot_of(local_id + u32(i * THREADS), u32(TILE_M), 1);
      a_packs[i] = bits32(0u);
      if (spot.outer < tile.rows && spot.k < left) {
        a_packs[i] =
            load_bits(weights + u64(i64(spot.outer) * tile.weight_stride + i64(spot.k * bytes)), bytes * VECTOR);
      }
    }
    const Position reach = reach_of(p, tap, bytes);
    UNROLL
    for (i32 i = 0; i < LOADS(TILE_N); ++i) {
      b_packs[i] = bits32(0u);
      if (is_inside(p, windows[i], reach)) b_packs[i] = load_bits(windows[i].address + reach.address, bytes * VECTOR);
    }
    weights += u64(SLICE * bytes);
    tap = advanced(p, tap, step);

    if (left < tile.depth) MULTIPLY_SLICES(side)
    side ^= 1;
    SHARE_SLICE(a_slices[side], a_packs, DTYPE, 1, TILE_M)
    SHARE_SLICE(b_slices[side], b_packs, DTYPE, 1, TILE_N)
    barrier();
  }

  T biases[THREAD_M];
  UNROLL_IF_EXACT
  for (i32 m = 0; m < THREAD_M; ++m) biases[m] = bias_of(tile, smaller(spread(first_row, m), tile.rows - 1), DTYPE);
  UNROLL_IF_EXACT
  for (i32 n = 0; n < THREAD_N; ++n) {
    const i32 column = spread(first_column, n);
    const u64 target = target_of(p, tile, column);
    UNROLL_IF_EXACT
    for (i32 m = 0; m < THREAD_M; ++m) {
      const i32 row = spread(first_row, m);
      if (row < tile.rows && column < tile.columns) {
        store(target + u64(i64(row) * p.out_filter_stride), OUT_DTYPE, sums[m][n] + biases[m]);
      }
    }
  }
}

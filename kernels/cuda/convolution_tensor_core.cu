// A convolution of f16 or bf16 on the tensor cores, as the implicit matrix product of windows.h.
//
// A workgroup computes one tile, as tile_product.h describes. Each 16 bytes of the right operand are 8 channels under
// one tap, copied straight from the image, or zeros for its padding. The rate of mma.sync bounds it.

#define COMPUTE DTYPE_F32
#define VECTOR 8
#define A_ALONG_K 1
#define B_ALONG_K 1
#include "portable/elements.h"

#ifdef ON_WARPGROUP
#include "hopper/tile_product.h"
#else
#include "cuda/tile_product.h"
#endif

#include "portable/runs.h"
#include "portable/windows.h"

// A thread's own would take registers that the sums need.
SHARED Position windows[TILE_N];

PARAMS_FROM(ConvolutionParameters)

KERNEL(threads) {
  const Tile tile = tile_of(p, group_id, input_bytes);
  if (local_id < TILE_N) windows[local_id] = window_of(p, tile, local_id);
  barrier();

  LeftStream weights(tile.weights, tile.weight_stride, tile.rows);
  const u32 chunk = local_id & 7;
  Tap tap = tap_of(p, tile.first_k + 8 * chunk);
  const Tap step = tap_of(p, slice_depth);
  Sums sums = {};
  multiply_tile(sums, tile.depth, [&](u32 left, u32 right, i32 unfetched) {
    if (unfetched <= 0) return;
    if (tile.rows == TILE_M && unfetched >= slice_depth) {
      weights.fetch<true>(left, unfetched);
    } else {
      weights.fetch<false>(left, unfetched);
    }
    const Position reach = reach_of(p, tap, input_bytes);
    const u32 target = right + chunk_offset(local_id >> 3, chunk);
    UNROLL
    for (i32 row = 0; row < TILE_N; row += threads / 8) {
      const Position window = windows[row + (local_id >> 3)];
      copy_chunk(target + row * row_bytes, window.address + reach.address, is_inside(p, window, reach) ? 16 : 0);
    }
    tap = advanced(p, tap, step);
  });

  stage_sums(sums);
  const i32 run = p.out_is_packed ? 8 : 1;
  const i32 lanes = p.out_is_packed ? TILE_N / 8 : TILE_N;
  const i32 column = run * (local_id & (lanes - 1));
  if (column >= tile.columns) return;
  const u64 target = target_of(p, tile, column);
  for (i32 row = local_id * run / TILE_N; row < tile.rows; row += threads * run / TILE_N) {
    if (p.out_is_packed) {
      store_pixels(p, tile, target, row, run_of(staged_pack(row, column), staged_pack(row, column + 4)));
    } else {
      store_pixel(p, tile, target, row, *staged_sums(row, column));
    }
  }
}

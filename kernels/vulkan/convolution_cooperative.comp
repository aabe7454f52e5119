// A convolution of f16 or bf16 on cooperative matrices, as the implicit matrix product of windows.h.
//
// A workgroup computes one tile, as tile_product.h describes. Each pack of the right operand is 8 channels under one
// tap. The way of the operands through shared memory bounds it.

#define COMPUTE DTYPE_F32
#define VECTOR 8
#define SLICE 32
#define A_ALONG_K 1
#define B_ALONG_K 1
#include "portable/elements.h"
#include "vulkan/tile_product.h"

#include "portable/windows.h"

#define FETCH(depth)                                                                             \
  FETCH_SLICE(a_packs, tile.weights, p.weights, tile.weight_stride, TILE_M, 1, tile.rows, depth) \
  tile.weights += u64(2 * SLICE);                                                                \
  {                                                                                              \
    const Position reach = reach_of(p, tap, 2);                                                  \
    UNROLL                                                                                       \
    for (i32 i = 0; i < LOADS(TILE_N); ++i) {                                                    \
      inside[i] = is_inside(p, windows[i], reach);                                               \
      b_packs[i] = load_if(inside[i] ? 8 : 0, windows[i].address + reach.address, p.source);     \
    }                                                                                            \
    tap = advanced(p, tap, step);                                                                \
  }

#define TRIM(depth)                                \
  TRIM_SLICE(a_packs, TILE_M, 1, tile.rows, depth) \
  UNROLL                                           \
  for (i32 i = 0; i < LOADS(TILE_N); ++i) b_packs[i] = inside[i] ? b_packs[i] : u32x4(0u);

PARAMS_FROM(ConvolutionParameters)

KERNEL(THREADS) {
  Tile tile = tile_of(p, group_id, 2);
  Position windows[LOADS(TILE_N)];
  bool inside[LOADS(TILE_N)];
  UNROLL
  for (i32 i = 0; i < LOADS(TILE_N); ++i) windows[i] = window_of(p, tile, PACK_ROW(i, TILE_N, 1));
  Tap tap = tap_of(p, tile.first_k + 8 * PACK_COLUMN(TILE_N, 1));
  const Tap step = tap_of(p, SLICE);
  START_SUMS()
  MULTIPLY_TILE(tile.depth)

  const u32 run = p.out_is_packed != 0 ? 8u : 1u;
  const i32 column = i32(local_id * run % u32(TILE_N));
  const u64 target = target_of(p, tile, column);
  NO_UNROLL
  for (i32 band = 0; band < BLOCKS_M; ++band) {
    STAGE_BAND()
    NO_UNROLL
    for (i32 staged = i32(local_id * run / u32(TILE_N)); staged < 32; staged += i32(u32(THREADS) * run / u32(TILE_N))) {
      const i32 row = row_in_tile(band, staged);
      if (row >= tile.rows || column >= tile.columns) continue;
      if (p.out_is_packed != 0) {
        store_pixels(p, tile, target, row, staged_run(staged, column));
      } else {
        store_pixel(p, tile, target, row, staged_sum(staged, column));
      }
    }
  }
}

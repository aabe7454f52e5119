// A matrix product for any dtypes and strides, on a GPU's ordinary arithmetic units.
//
// A workgroup computes one tile, as tile_product.h describes. The rate of multiply-adds bounds it.

#include "portable/elements.h"

#ifndef EXACT
#define TILE_M 64
#define TILE_N 64
#define RESIDENT 1
#define A_DTYPE p.a.dtype
#define B_DTYPE p.b.dtype
#define OUT_DTYPE p.out_dtype
#define A_ALONG_K p.a.along_k
#define B_ALONG_K p.b.along_k
#define A_ACCESS ACCESS_STRIDED
#define B_ACCESS ACCESS_STRIDED
#define OUT_ACCESS ACCESS_STRIDED
#endif

#include "portable/gemm_tiles.h"
#include "portable/tile_product.h"

#ifdef EPILOGUE
#include "portable/epilogue.h"
#endif

PARAMS_FROM(GemmParameters)

RESIDENT_KERNEL(THREADS, RESIDENT) {
  FIND_TILE(tile)
  START_SUMS()

  // The first round only fetches.
  i32 side = 0;
  for (i32 left = tile.depth; left > -SLICE; left -= SLICE) {
    u32x4 a_packs[LOADS(TILE_M)];
    u32x4 b_packs[LOADS(TILE_N)];
    FETCH_SLICE(a_packs, tile.a, p.a, A_DTYPE, A_ACCESS, A_ALONG_K, TILE_M, tile.rows, left)
    FETCH_SLICE(b_packs, tile.b, p.b, B_DTYPE, B_ACCESS, B_ALONG_K, TILE_N, tile.columns, left)
    if (left < tile.depth) MULTIPLY_SLICES(side)
    side ^= 1;
    SHARE_SLICE(a_slices[side], a_packs, A_DTYPE, A_ALONG_K, TILE_M)
    SHARE_SLICE(b_slices[side], b_packs, B_DTYPE, B_ALONG_K, TILE_N)
    barrier();
  }

  const i32 bytes = bytes_of(OUT_DTYPE);
  UNROLL_IF_EXACT
  for (i32 m = 0; m < THREAD_M; ++m) {
    const i32 row = spread(first_row, m);
    UNROLL_IF_EXACT
    for (i32 n = 0; n < THREAD_N; n += VECTOR) {
      const i32 column = spread(first_column, n);
      const u64 element = tile.out_index + u64(i64(row) * p.b.outer + i64(column));
      const i32 valid = row < tile.rows ? tile.columns - column : 0;
      u32x4 results = bits32(0u);
      UNROLL
      for (i32 j = 0; j < VECTOR; ++j) {
        T sum = sums[m][n + j];
#ifdef EPILOGUE
        if (j < valid) {
          sum = finished(sum, p.epilogue, ACTIVATION, OUT_DTYPE, element + u64(j), tile.first_column + u64(column + j));
        }
#endif
        results = with_value(results, OUT_DTYPE, j, sum);
      }
      store_pack(p.target + element * u64(bytes), i64(bytes), bytes, OUT_ACCESS, valid, results);
    }
  }
}

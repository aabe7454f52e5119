// A matrix product for any dtypes and strides, on a GPU's ordinary arithmetic units.
//
// A workgroup computes one tile, 16 by 16 threads each holding a block of it in registers. It walks along k in
// slices of 8: while one slice is multiplied out of shared memory, the next is on its way from global memory.
// The rate of multiply-adds bounds it. Each sum runs in the order of k, whatever the tile.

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

#define THREADS 256
#define SLICE 8
#define THREAD_M (TILE_M / 16)
#define THREAD_N (TILE_N / 16)
// The packs of a slice that one thread moves; the threads beyond a small slice move none.
#define LOADS(tile_extent) ((tile_extent * SLICE / VECTOR + THREADS - 1) / THREADS)

// The padding keeps the transposing stores off each other's banks. Without it, c128 just fits 32 KiB.
#define PADDING (COMPUTE == DTYPE_C128 ? 0 : 4)
SHARED T a_slices[2][SLICE][TILE_M + PADDING];
SHARED T b_slices[2][SLICE][TILE_N + PADDING];

// Where in a slice a pack starts. Packs run along whichever axis is closer together in memory.
struct Spot {
  i32 outer;
  i32 k;
};

FUNCTION Spot spot_of(u32 pack, u32 tile_extent, i32 along_k) {
  const u32 element = pack * u32(VECTOR);
  Spot spot;
  spot.outer = i32(along_k != 0 ? element / u32(SLICE) : element % tile_extent);
  spot.k = i32(along_k != 0 ? element % u32(SLICE) : element / tile_extent);
  return spot;
}

// A pack of the slice that starts at `corner`, with zeros outside the `outer` by `depth` elements that exist.
INLINE_IF_EXACT u32x4 fetch(u64 corner, i64 outer_stride, i64 k_stride, i32 dtype, i32 access, i32 along_k, Spot spot,
                            i32 outer, i32 depth) {
  const i32 along = along_k != 0 ? depth - spot.k : outer - spot.outer;
  const bool across = along_k != 0 ? spot.outer < outer : spot.k < smaller(depth, SLICE);
  return load_pack(corner + u64(i64(spot.outer) * outer_stride + i64(spot.k) * k_stride),
                   along_k != 0 ? k_stride : outer_stride, bytes_of(dtype), access, across ? along : 0);
}

#define FETCH_SLICE(packs, corner, operand, dtype, access, along_k, tile_extent, outer, depth)                    \
  UNROLL                                                                                                          \
  for (i32 i = 0; i < LOADS(tile_extent); ++i) {                                                                  \
    const Spot spot = spot_of(local_id + u32(i * THREADS), u32(tile_extent), along_k);                            \
    packs[i] = fetch(corner, operand.outer_stride, operand.k_stride, dtype, access, along_k, spot, outer, depth); \
  }                                                                                                               \
  corner += u64(i64(SLICE) * operand.k_stride);

#define SHARE_SLICE(slice, packs, dtype, along_k, tile_extent)                                                    \
  UNROLL                                                                                                          \
  for (i32 i = 0; i < LOADS(tile_extent); ++i) {                                                                  \
    const u32 pack = local_id + u32(i * THREADS);                                                                 \
    const Spot spot = spot_of(pack, u32(tile_extent), along_k);                                                   \
    if (tile_extent * SLICE / VECTOR >= THREADS || pack < u32(tile_extent * SLICE / VECTOR)) {                    \
      UNROLL                                                                                                      \
      for (i32 j = 0; j < VECTOR; ++j) {                                                                          \
        slice[spot.k + (along_k != 0 ? j : 0)][spot.outer + (along_k != 0 ? 0 : j)] = unpack(packs[i], dtype, j); \
      }                                                                                                           \
    }                                                                                                             \
  }

// A thread's rows, and its columns, come in runs of 16 bytes, each one shared load. The 16 threads take turns.
#define RUN (COMPUTE == DTYPE_C128 ? 1 : COMPUTE == DTYPE_I32 || COMPUTE == DTYPE_F32 ? 4 : 2)
FUNCTION i32 spread(i32 first, i32 i) { return first + i / RUN * (16 * RUN) + i % RUN; }

PARAMS_FROM(GemmParameters)

RESIDENT_KERNEL(THREADS, RESIDENT) {
  FIND_TILE(tile)
  // 32 neighbouring threads cover 4 by 8 blocks, which asks the fewest distinct words of shared memory.
  const i32 first_row = RUN * i32((local_id >> 6) * 4u + ((local_id >> 3) & 3u));
  const i32 first_column = RUN * i32(((local_id >> 5) & 1u) * 8u + (local_id & 7u));

  T sums[THREAD_M][THREAD_N];
  UNROLL
  for (i32 m = 0; m < THREAD_M; ++m) {
    UNROLL
    for (i32 n = 0; n < THREAD_N; ++n) sums[m][n] = to_value(false);
  }

  // The first round only fetches.
  i32 side = 0;
  for (i32 left = tile.depth; left > -SLICE; left -= SLICE) {
    u32x4 a_packs[LOADS(TILE_M)];
    u32x4 b_packs[LOADS(TILE_N)];
    FETCH_SLICE(a_packs, tile.a, p.a, A_DTYPE, A_ACCESS, A_ALONG_K, TILE_M, tile.rows, left)
    FETCH_SLICE(b_packs, tile.b, p.b, B_DTYPE, B_ACCESS, B_ALONG_K, TILE_N, tile.columns, left)
    if (left < tile.depth) {
      UNROLL
      for (i32 k = 0; k < SLICE; ++k) {
        T a[THREAD_M];
        T b[THREAD_N];
        UNROLL
        for (i32 m = 0; m < THREAD_M; ++m) a[m] = a_slices[side][k][spread(first_row, m)];
        UNROLL
        for (i32 n = 0; n < THREAD_N; ++n) b[n] = b_slices[side][k][spread(first_column, n)];
        UNROLL
        for (i32 m = 0; m < THREAD_M; ++m) {
          UNROLL
          for (i32 n = 0; n < THREAD_N; ++n) sums[m][n] = nc_fma(a[m], b[n], sums[m][n]);
        }
      }
    }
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
      u32x4 results = bits32(0u);
      UNROLL
      for (i32 j = 0; j < VECTOR; ++j) results = with_value(results, OUT_DTYPE, j, sums[m][n + j]);
      store_pack(p.target + (tile.out_index + u64(i64(row) * p.b.outer + i64(column))) * u64(bytes), i64(bytes), bytes,
                 OUT_ACCESS, row < tile.rows ? tile.columns - column : 0, results);
    }
  }
}

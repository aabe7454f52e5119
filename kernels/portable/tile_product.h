// The parts of a TILE_M by TILE_N product on a GPU's ordinary arithmetic units.
//
// 16 by 16 threads each hold a block of the tile in registers. They walk along k in slices of 8: while one slice is
// multiplied out of shared memory, the next is on its way from global memory. Each sum runs in the order of k,
// whatever the tile.

#define THREADS 256
#define SLICE 8
#define THREAD_M (TILE_M / 16)
#define THREAD_N (TILE_N / 16)
// The packs of a slice that one thread moves; the threads beyond a small slice move none.
#define LOADS(tile_extent) ((tile_extent * SLICE / VECTOR + THREADS - 1) / THREADS)

// The padding keeps the transposing stores off each other's banks. Without it, the largest tiles just fit 32 KiB.
#define PADDING (COMPUTE == DTYPE_C128 || (COMPUTE == DTYPE_F64 && TILE_N > 64) ? 0 : 4)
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

// Declares a thread's `sums`, and the `first_row` and `first_column` that `spread` takes. 32 neighbouring threads
// cover 4 by 8 blocks, which asks the fewest distinct words of shared memory.
#define START_SUMS()                                                                 \
  const i32 first_row = RUN * i32((local_id >> 6) * 4u + ((local_id >> 3) & 3u));    \
  const i32 first_column = RUN * i32(((local_id >> 5) & 1u) * 8u + (local_id & 7u)); \
  T sums[THREAD_M][THREAD_N];                                                        \
  UNROLL                                                                             \
  for (i32 m = 0; m < THREAD_M; ++m) {                                               \
    UNROLL                                                                           \
    for (i32 n = 0; n < THREAD_N; ++n) sums[m][n] = to_value(false);                 \
  }

#define MULTIPLY_SLICES(side)                                                               \
  {                                                                                         \
    UNROLL                                                                                  \
    for (i32 k = 0; k < SLICE; ++k) {                                                       \
      T a[THREAD_M];                                                                        \
      T b[THREAD_N];                                                                        \
      UNROLL                                                                                \
      for (i32 m = 0; m < THREAD_M; ++m) a[m] = a_slices[side][k][spread(first_row, m)];    \
      UNROLL                                                                                \
      for (i32 n = 0; n < THREAD_N; ++n) b[n] = b_slices[side][k][spread(first_column, n)]; \
      UNROLL                                                                                \
      for (i32 m = 0; m < THREAD_M; ++m) {                                                  \
        UNROLL                                                                              \
        for (i32 n = 0; n < THREAD_N; ++n) sums[m][n] = nc_fma(a[m], b[n], sums[m][n]);     \
      }                                                                                     \
    }                                                                                       \
  }

// The parts of a TILE_M by TILE_N product of f16 or bf16 on cooperative matrices.
//
// Four subgroups of 32 compute a quarter each. They walk along k in slices of SLICE: while one slice is multiplied out
// of shared memory, the next is on its way to registers. Each operand is contiguous along one axis, with rows aligned
// to 16 bytes.

#include "vulkan/cooperative_matrix.h"

#include "portable/runs.h"

#define THREADS 128
#define BLOCKS_M (TILE_M / 32)
#define BLOCKS_N (TILE_N / 32)

// A slice is stored as it lies in memory, in rows of packs of 8 elements. One more pack a row staggers the banks.
#define ROW_PACKS(extent, along_k) ((along_k != 0 ? SLICE : extent) / 8)
#define PITCH(extent, along_k) (ROW_PACKS(extent, along_k) + 1)
#define SLICE_PACKS(extent, along_k) ((along_k != 0 ? extent : SLICE) * PITCH(extent, along_k))
#define LOADS(extent) (extent * SLICE / 8 / THREADS)
#define LEFT_PACKS SLICE_PACKS(TILE_M, A_ALONG_K)

// A second stage would save a barrier, but on an H200 leaves room for only one workgroup on each multiprocessor, and
// takes half as long again.
shared u32x4 slices[LEFT_PACKS + SLICE_PACKS(TILE_N, B_ALONG_K)];

// The two short rows that 8 threads store together are 4 apart, which puts them in different banks.
u32 interleaved(u32 row) { return (row & ~7u) | ((row & 1u) << 2) | ((row >> 1) & 3u); }

// Where in a stored slice a thread's pack number `i` lies.
#define PACK_ROW(i, extent, along_k) \
  (i32(interleaved(local_id / u32(ROW_PACKS(extent, along_k)))) + i * (THREADS / ROW_PACKS(extent, along_k)))
#define PACK_COLUMN(extent, along_k) i32(local_id % u32(ROW_PACKS(extent, along_k)))

// How many elements of that pack exist, in a slice of `outer` by `depth`.
#define PACK_VALID(i, extent, along_k, outer, depth)                       \
  (PACK_ROW(i, extent, along_k) < (along_k != 0 ? outer : depth)           \
       ? (along_k != 0 ? depth : outer) - 8 * PACK_COLUMN(extent, along_k) \
       : 0)

#define FETCH_SLICE(packs, corner, anywhere, row_stride, extent, along_k, outer, depth)                           \
  UNROLL                                                                                                          \
  for (i32 i = 0; i < LOADS(extent); ++i) {                                                                       \
    const i64 offset = i64(PACK_ROW(i, extent, along_k)) * (row_stride) + i64(16 * PACK_COLUMN(extent, along_k)); \
    packs[i] = load_if(PACK_VALID(i, extent, along_k, outer, depth), corner + u64(offset), anywhere);             \
  }

// What lies past the edge of the outer axis only reaches sums that are never stored, but past that of k it must be
// zero.
#define TRIM_SLICE(packs, extent, along_k, outer, depth)                                 \
  if (depth < SLICE) {                                                                   \
    UNROLL                                                                               \
    for (i32 i = 0; i < LOADS(extent); ++i)                                              \
      packs[i] = first_elements(packs[i], PACK_VALID(i, extent, along_k, outer, depth)); \
  }

#define SHARE_SLICE(slice, packs, extent, along_k)                                                                   \
  UNROLL                                                                                                             \
  for (i32 i = 0; i < LOADS(extent); ++i) {                                                                          \
    slices[slice + PACK_ROW(i, extent, along_k) * PITCH(extent, along_k) + PACK_COLUMN(extent, along_k)] = packs[i]; \
  }

// The first pack of the 16 by 16 block at these positions of a slice.
#define BLOCK(slice, extent, along_k, outer, k) \
  slices[slice +                                \
         (along_k != 0 ? (outer)*PITCH(extent, along_k) + ((k) >> 3) : (k)*PITCH(extent, along_k) + ((outer) >> 3))]

// Declares a subgroup's `sums`, and the corner of its quarter.
#define START_SUMS()                                               \
  const i32 first_row = i32(gl_SubgroupID >> 1) * (TILE_M / 2);    \
  const i32 first_column = i32(gl_SubgroupID & 1u) * (TILE_N / 2); \
  SumMatrix sums[BLOCKS_M * BLOCKS_N];                             \
  UNROLL                                                           \
  for (i32 i = 0; i < BLOCKS_M * BLOCKS_N; ++i) sums[i] = filled_sums(0.0);

#define MULTIPLY_SLICES()                                                                            \
  UNROLL                                                                                             \
  for (i32 k = 0; k < SLICE; k += 16) {                                                              \
    RightMatrix b[BLOCKS_N];                                                                         \
    UNROLL                                                                                           \
    for (i32 n = 0; n < BLOCKS_N; ++n) {                                                             \
      b[n] = load_right(BLOCK(LEFT_PACKS, TILE_N, B_ALONG_K, first_column + 16 * n, k),              \
                        B_ALONG_K != 0 ? COLUMN_MAJOR : ROW_MAJOR, PITCH(TILE_N, B_ALONG_K));        \
    }                                                                                                \
    UNROLL                                                                                           \
    for (i32 m = 0; m < BLOCKS_M; ++m) {                                                             \
      LeftMatrix a = load_left(BLOCK(0, TILE_M, A_ALONG_K, first_row + 16 * m, k),                   \
                               A_ALONG_K != 0 ? ROW_MAJOR : COLUMN_MAJOR, PITCH(TILE_M, A_ALONG_K)); \
      UNROLL                                                                                         \
      for (i32 n = 0; n < BLOCKS_N; ++n)                                                             \
        sums[m * BLOCKS_N + n] = multiply_accumulate(a, b[n], sums[m * BLOCKS_N + n]);               \
    }                                                                                                \
  }

// The whole walk, for a kernel that defines FETCH(unfetched) to fill `a_packs` and `b_packs`, and TRIM(unfetched).
#define MULTIPLY_TILE(depth)                              \
  {                                                       \
    u32x4 a_packs[LOADS(TILE_M)];                         \
    u32x4 b_packs[LOADS(TILE_N)];                         \
    i32 unfetched = depth;                                \
    FETCH(unfetched)                                      \
    while (unfetched > 0) {                               \
      TRIM(unfetched)                                     \
      SHARE_SLICE(0, a_packs, TILE_M, A_ALONG_K)          \
      SHARE_SLICE(LEFT_PACKS, b_packs, TILE_N, B_ALONG_K) \
      unfetched -= SLICE;                                 \
      FETCH(unfetched)                                    \
      barrier();                                          \
      MULTIPLY_SLICES()                                   \
      barrier();                                          \
    }                                                     \
  }

// Which thread holds which sum is not specified, so they leave through shared memory, in BLOCKS_M bands of 32 rows.
#define BAND_PITCH (TILE_N / 4 + 1)

// Stages the next band, and moves the later ones up. A loop over the bands then names the same sums each time; if it
// indexed them, and a driver did not unroll it, they would all leave the registers.
#define STAGE_BAND()                                                                                                \
  barrier();                                                                                                        \
  UNROLL                                                                                                            \
  for (i32 n = 0; n < BLOCKS_N; ++n) {                                                                              \
    store_sums(slices[i32(gl_SubgroupID >> 1) * 16 * BAND_PITCH + (first_column >> 2) + 4 * n], sums[n], ROW_MAJOR, \
               BAND_PITCH);                                                                                         \
  }                                                                                                                 \
  UNROLL                                                                                                            \
  for (i32 i = BLOCKS_N; i < BLOCKS_M * BLOCKS_N; ++i) sums[i - BLOCKS_N] = sums[i];                                \
  barrier();

// The row of the tile that is number `staged` in a band.
i32 row_in_tile(i32 band, i32 staged) { return (staged >> 4) * (TILE_M / 2) + 16 * band + (staged & 15); }

f32 staged_sum(i32 staged, i32 column) { return from_bits(slices[staged * BAND_PITCH + (column >> 2)][column & 3]); }

Run staged_run(i32 staged, i32 column) {
  return run_of(slices[staged * BAND_PITCH + (column >> 2)], slices[staged * BAND_PITCH + (column >> 2) + 1]);
}

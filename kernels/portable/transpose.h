// A copy whose source and output are contiguous along different axes, for elements of BYTES bytes.
//
// A workgroup reads a square tile down its columns into shared memory and writes it along its rows, so that both
// sides are coalesced. Memory bandwidth bounds it.

#include "portable/memory.h"

#define THREADS 256
#define WORDS ((BYTES + 3) / 4)
#define PASSES (TILE * TILE / THREADS)

// The odd row length spreads a column over all the banks.
SHARED u32 tile[WORDS][TILE][TILE + 1];

PARAMS_FROM(TransposeParameters)

KERNEL(THREADS) {
  const u32 tile_rows = u32((p.rows + i64(TILE - 1)) / i64(TILE));
  const u32 tile_columns = u32((p.columns + i64(TILE - 1)) / i64(TILE));
  const i64 first_column = i64(group_id % tile_columns) * i64(TILE);
  const i64 first_row = i64(group_id / tile_columns % tile_rows) * i64(TILE);
  const i32 rows = how_many(p.rows - first_row, TILE);
  const i32 columns = how_many(p.columns - first_column, TILE);
  u64 corner[2];
  corner[0] = p.target + u64(first_row * p.out_row_stride + first_column * p.out_column_stride);
  corner[1] = p.source + u64(first_row * p.source_row_stride + first_column * p.source_column_stride);
#ifdef EXACT
  ADVANCE(corner, 2, 0, LOOP_LIMIT, group_id / tile_columns / tile_rows)
#else
  ADVANCE(corner, 2, 0, p.rank, group_id / tile_columns / tile_rows)
#endif

  const i32 fast = i32(local_id % u32(TILE));
  const i32 slow = i32(local_id / u32(TILE));
  const u64 source = corner[1] + u64(i64(fast) * p.source_row_stride);
  u32x4 held[PASSES];
  UNROLL
  for (i32 pass = 0; pass < PASSES; ++pass) {
    const i32 column = slow + pass * (THREADS / TILE);
    held[pass] = bits32(0u);
    if (fast < rows && column < columns)
      held[pass] = load_bits(source + u64(i64(column) * p.source_column_stride), BYTES);
  }
  UNROLL
  for (i32 pass = 0; pass < PASSES; ++pass) {
    const u32 words[4] = {held[pass].x, held[pass].y, held[pass].z, held[pass].w};
    UNROLL
    for (i32 word = 0; word < WORDS; ++word) tile[word][fast][slow + pass * (THREADS / TILE)] = words[word];
  }
  barrier();

  const u64 target = corner[0] + u64(i64(fast) * p.out_column_stride);
  UNROLL
  for (i32 pass = 0; pass < PASSES; ++pass) {
    const i32 row = slow + pass * (THREADS / TILE);
    u32 words[4] = {0u, 0u, 0u, 0u};
    UNROLL
    for (i32 word = 0; word < WORDS; ++word) words[word] = tile[word][row][fast];
    if (row < rows && fast < columns) {
      store_bits(target + u64(i64(row) * p.out_row_stride), BYTES, make_u32x4(words[0], words[1], words[2], words[3]));
    }
  }
}

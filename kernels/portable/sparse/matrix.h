// A sparse matrix times a dense one. The threads of a team take neighbouring columns, so each entry reads a piece of a
// dense row at once, and the teams of a workgroup take the rows of its tile in turn. Memory bounds it.

#include "portable/sparse/common.h"

#include "portable/sparse/tile.h"

#define LOADS 6

PARAMS_FROM(SparseProductParameters)

KERNEL(SPARSE_THREADS) {
  const Tile tile = tile_at(p.tiles, i64(group_id / p.strips), IS_WIDE);
  const i64 column = (i64(group_id % p.strips) << p.lane_bits) + i64(local_id & ((1u << p.lane_bits) - 1u));
  if (column >= p.width) return;

  const i64 end_row = END_ROW(tile);
  NO_UNROLL
  for (i64 row = tile.top + i64(local_id >> p.lane_bits); row < end_row; row += i64(SPARSE_THREADS >> p.lane_bits)) {
    const i64 start = index_at(p.a.pointers, row, IS_WIDE);
    const i64 first = greatest(start, tile.first_entry);
    const i32 count = i32(least(index_at(p.a.pointers, row + i64(1), IS_WIDE), tile.end_entry) - first);
    T sum = ZERO;
    NO_UNROLL
    for (i32 done = 0; done < count; done += LOADS) {
      // Past the end, a thread reads the last entry again. A branch would keep the loads from overlapping.
      T terms[LOADS];
      UNROLL
      for (i32 i = 0; i < LOADS; ++i) {
        const i64 entry = first + i64(smaller(done + i, count - 1));
        const i64 place = index_at(p.a.columns, entry, IS_WIDE) * p.x_stride + column;
        terms[i] = nc_multiply(value_at(p.a.values, entry), value_at(p.x, place));
      }
      T part = terms[0];
      UNROLL
      for (i32 i = 1; i < LOADS; ++i) part = nc_add(part, done + i < count ? terms[i] : ZERO);
      sum = nc_add(sum, part);
    }
    DELIVER(tile, row, start, column, sum)
  }
}

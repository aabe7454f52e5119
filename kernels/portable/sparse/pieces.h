// Adds up the pieces of the rows that a sparse product's tiles have split. A thread takes the row that ends in its
// tile, unless that has many pieces, and the whole workgroup then takes it. Memory latency bounds it.

#include "dialect/atomics.h"
#include "portable/sparse/common.h"

#include "portable/sparse/group_sum.h"
#include "portable/sparse/tile.h"

#define FEW_PIECES 64
#define LOADS 16

SHARED u32 long_rows;
SHARED u32 long_row_tiles[SPARSE_THREADS];

// The tile in which a row has its first step.
FUNCTION i64 first_tile_of(i64 row, i64 start) { return i64(quotient(u64(start + row), u64(TILE_STEPS))); }

#define FINISH(tile, column, earlier)                                                   \
  {                                                                                     \
    const i64 at = tile.top * p.width + column;                                         \
    const T whole = nc_add(earlier, value_at(p.pieces, PIECE(column, tile.number, 0))); \
    set_value(p.target, at, relaxed(p.relaxation, tile.top, at, whole));                \
  }

PARAMS_FROM(SparseProductParameters)

KERNEL(SPARSE_THREADS) {
  const u32 number = group_id / p.strips * u32(SPARSE_THREADS) + local_id;
  const i64 column = i64(group_id % p.strips);
  if (local_id == 0u) long_rows = 0u;
  barrier();

  if (number < p.tile_count) {
    const Tile tile = tile_at(p.tiles, i64(number), IS_WIDE);
    const i64 start = index_at(p.a.pointers, tile.top, IS_WIDE);
    if (tile.top < tile.bottom && start < tile.first_entry) {
      const i64 first = first_tile_of(tile.top, start);
      if (tile.number - first > i64(FEW_PIECES)) {
        long_row_tiles[add_to_shared(long_rows, 1u)] = number;
      } else {
        T sum = ZERO;
        for (i64 t = first; t < tile.number; t += i64(LOADS)) {
          T some[LOADS];
          UNROLL
          for (i32 i = 0; i < LOADS; ++i) {
            some[i] = value_at(p.pieces, PIECE(column, least(t + i64(i), tile.number - i64(1)), 1));
          }
          UNROLL
          for (i32 i = 0; i < LOADS; ++i) {
            if (t + i64(i) < tile.number) sum = nc_add(sum, some[i]);
          }
        }
        FINISH(tile, column, sum)
      }
    }
  }
  barrier();

  NO_UNROLL
  for (u32 i = 0u; i < long_rows; ++i) {
    const Tile tile = tile_at(p.tiles, i64(long_row_tiles[i]), IS_WIDE);
    const i64 first = first_tile_of(tile.top, index_at(p.a.pointers, tile.top, IS_WIDE));
    T sum = ZERO;
    for (i64 t = first + i64(local_id); t < tile.number; t += i64(SPARSE_THREADS)) {
      sum = nc_add(sum, value_at(p.pieces, PIECE(column, t, 1)));
    }
    sum = group_sum(sum);
    if (local_id == 0u) FINISH(tile, column, sum)
  }
}

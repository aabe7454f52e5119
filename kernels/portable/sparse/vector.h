// A sparse matrix times a vector, or times each of a few. A workgroup reads its tile's entries in order, whatever rows
// they are in, and leaves their terms in shared memory. Then a thread adds up each row. Memory bounds it.

#include "portable/sparse/common.h"

#include "portable/sparse/tile.h"

#define LOADS (TILE_ENTRIES / SPARSE_THREADS)
#define RUN 16
// A gap after each run keeps the threads that sum rows of even lengths in different banks.
#define PLACE(term) ((term) + (term) / RUN)

SHARED T terms[PLACE(TILE_ENTRIES)];

// The gap after a run holds its sum, so that a long row takes few additions.
FUNCTION T sum_of_terms(u32 first, u32 end, bool has_runs) {
  T sum = ZERO;
  const u32 first_run = (first + u32(RUN - 1)) / u32(RUN);
  const u32 end_run = end / u32(RUN);
  if (has_runs && first_run < end_run) {
    for (u32 run = first_run; run < end_run; ++run) sum = nc_add(sum, terms[run * u32(RUN + 1) + u32(RUN)]);
    for (u32 k = end_run * u32(RUN); k < end; ++k) sum = nc_add(sum, terms[k + end_run]);
    end = first_run * u32(RUN);
  }
  NO_UNROLL
  for (u32 k = first; k < end; ++k) sum = nc_add(sum, terms[PLACE(k)]);
  return sum;
}

PARAMS_FROM(SparseProductParameters)

KERNEL(SPARSE_THREADS) {
  const Tile tile = tile_at(p.tiles, i64(group_id / p.strips), IS_WIDE);
  const i64 column = i64(group_id % p.strips);
  const u32 count = u32(tile.end_entry - tile.first_entry);

  if (count > 0u) {
    // Past the end, a thread reads the last entry again. A branch would keep the loads from overlapping.
    i64 places[LOADS];
    T values[LOADS];
    UNROLL
    for (i32 i = 0; i < LOADS; ++i) {
      const u32 k = local_id + u32(i * SPARSE_THREADS);
      const i64 entry = tile.first_entry + i64(k < count ? k : count - 1u);
      places[i] = index_at(p.a.columns, entry, IS_WIDE);
      values[i] = value_at(p.a.values, entry);
    }
    UNROLL
    for (i32 i = 0; i < LOADS; ++i) values[i] = nc_multiply(values[i], value_at(p.x, places[i] * p.x_stride + column));
    UNROLL
    for (i32 i = 0; i < LOADS; ++i) terms[PLACE(local_id + u32(i * SPARSE_THREADS))] = values[i];
  }
  barrier();

  if (p.has_long_rows != 0) {
    if (local_id < count / u32(RUN)) {
      T sum = ZERO;
      UNROLL
      for (u32 k = 0u; k < u32(RUN); ++k) sum = nc_add(sum, terms[local_id * u32(RUN + 1) + k]);
      terms[local_id * u32(RUN + 1) + u32(RUN)] = sum;
    }
    barrier();
  }

  const i64 end_row = END_ROW(tile);
  NO_UNROLL
  for (i64 row = tile.top + i64(local_id); row < end_row; row += i64(SPARSE_THREADS)) {
    const i64 start = index_at(p.a.pointers, row, IS_WIDE);
    const i64 end = least(index_at(p.a.pointers, row + i64(1), IS_WIDE), tile.end_entry);
    const T sum = sum_of_terms(u32(greatest(start - tile.first_entry, i64(0))), u32(end - tile.first_entry),
                               p.has_long_rows != 0);
    DELIVER(tile, row, start, column, sum)
  }
}

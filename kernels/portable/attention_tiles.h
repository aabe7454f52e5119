// Which part of an attention a workgroup computes: TILE_QUERIES queries, against one split of the keys, for
// TILE_VALUES columns of the values.

#include "portable/online_softmax.h"

#ifdef EXACT
#define RANK LOOP_LIMIT
#else
#define RANK p.rank
#endif

struct Tile {
  u64 q;  // The first element that it reads of each operand.
  u64 k;
  u64 v;
  u64 mask;
  u64 out_row;  // The number of its first query among those of all the matrices.
  i32 queries;
  i32 keys;      // Less those that causality hides from all its queries.
  i32 diagonal;  // Query i sees the keys up to diagonal + i.
  i32 first_value;
  i32 values;
  i32 split;
};

// Under a causal mask the last queries take longest, so they start first. Matrices are taken a few at a time, whose
// keys and values stay in the L2 cache.
#define BAND_MATRICES 32u

// Declares this workgroup's `tile`.
#define FIND_TILE(tile)                                                                               \
  Tile tile;                                                                                          \
  {                                                                                                   \
    const u32 value_tiles = (u32(p.value_width) + u32(TILE_VALUES - 1)) / u32(TILE_VALUES);           \
    const u32 query_tiles = u32((p.queries + i64(TILE_QUERIES - 1)) / i64(TILE_QUERIES));             \
    const u32 number = group_id / value_tiles / u32(p.splits);                                        \
    const u32 band_start = number / query_tiles / BAND_MATRICES * BAND_MATRICES;                      \
    const u32 band_size = at_most(u32(p.matrices) - band_start, BAND_MATRICES);                       \
    const u32 in_band = number - band_start * query_tiles;                                            \
    const u32 matrix = band_start + in_band % band_size;                                              \
    const i64 first_query = i64(query_tiles - 1u - in_band / band_size) * i64(TILE_QUERIES);          \
    tile.split = i32(group_id / value_tiles % u32(p.splits));                                         \
    const i64 first_key = i64(tile.split) * i64(p.chunk);                                             \
    tile.queries = how_many(p.queries - first_query, TILE_QUERIES);                                   \
    const i64 diagonal = p.causal != 0 ? first_query - first_key : i64(p.chunk);                      \
    tile.diagonal = how_many(diagonal + i64(TILE_QUERIES), p.chunk + TILE_QUERIES) - TILE_QUERIES;    \
    tile.keys = smaller(how_many(p.keys - first_key, p.chunk), tile.diagonal + tile.queries);         \
    tile.first_value = i32(group_id % value_tiles) * TILE_VALUES;                                     \
    tile.values = smaller(p.value_width - tile.first_value, TILE_VALUES);                             \
    tile.out_row = u64(i64(matrix) * p.queries + first_query);                                        \
    u64 corner[4] = {p.q.address, p.k.address, p.v.address, p.mask.address};                          \
    ADVANCE(corner, 4, 0, RANK, matrix)                                                               \
    tile.q = corner[0] + u64(first_query * p.q.row_stride);                                           \
    tile.k = corner[1] + u64(first_key * p.k.row_stride);                                             \
    tile.v = corner[2] + u64(first_key * p.v.row_stride + i64(tile.first_value) * p.v.column_stride); \
    tile.mask = corner[3] + u64(first_query * p.mask.row_stride + first_key * p.mask.column_stride);  \
  }

// How many of the tile's keys a query sees. One past the end sees none.
FUNCTION i32 visible_keys(Tile tile, i32 query) {
  return query < tile.queries ? smaller(tile.keys, tile.diagonal + query + 1) : 0;
}

FUNCTION u64 mask_address(Tile tile, AttentionOperand mask, i32 query, i32 key) {
  return tile.mask + u64(i64(query) * mask.row_stride + i64(key) * mask.column_stride);
}

// The number of the first element of a query's partial result.
FUNCTION u64 partial_index(Tile tile, i32 query, i32 splits, i32 value_width) {
  return ((tile.out_row + u64(query)) * u64(splits) + u64(tile.split)) * (u64(value_width) + u64(2));
}

// Stores one column of a query's result, whole or partial.
#define STORE_RESULT(tile, query, column, sum, peak, total, dtype)                       \
  {                                                                                      \
    const i32 value = tile.first_value + (column);                                       \
    if (p.splits == 1) {                                                                 \
      const u64 element = (tile.out_row + u64(query)) * u64(p.value_width) + u64(value); \
      store(p.target + element * u64(bytes_of(dtype)), dtype, normalized(sum, total));   \
    } else {                                                                             \
      const u64 partial = partial_index(tile, query, p.splits, p.value_width);           \
      AT(T, p.target, partial + u64(value)) = sum;                                       \
      if (value == 0) STORE_STATISTICS(partial, peak, total)                             \
    }                                                                                    \
  }

#define STORE_STATISTICS(partial, peak, total)                      \
  {                                                                 \
    AT(T, p.target, partial + u64(p.value_width)) = peak;           \
    AT(T, p.target, partial + u64(p.value_width) + u64(1)) = total; \
  }

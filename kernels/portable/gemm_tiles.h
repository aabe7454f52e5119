// Which tile of which matrix a workgroup computes, for every matrix-product kernel. Tiles are TILE_M by TILE_N.

#include "portable/gemm_parameters.h"

#ifdef EXACT
#define RANK LOOP_LIMIT
#else
#define RANK p.rank
#endif

struct Tile {
  u64 a;  // The first element that it reads of each operand.
  u64 b;
  u64 out_index;  // The number of its first element in the output.
  u64 first_column;
  i32 rows;  // Its extents, which at an edge are less than those of a whole tile.
  i32 columns;
  i32 depth;   // How much of k it sums over.
  u32 matrix;  // Its place in the batch.
};

// Tiles are visited in bands of a few rows, column by column, so that the workgroups that run together share most of
// what they read through the L2 cache.
#define BAND_ROWS 8u

// The operands' addresses are those for the first matrix of the batch.
FUNCTION Tile tile_of(u32 group, GemmOperand a, GemmOperand b, i64 k, i32 chunk, i32 splits) {
  const u32 tile_rows = u32((a.outer + i64(TILE_M - 1)) / i64(TILE_M));
  const u32 tile_columns = u32((b.outer + i64(TILE_N - 1)) / i64(TILE_N));
  const u32 layer = group / (tile_rows * tile_columns);
  const u32 in_layer = group % (tile_rows * tile_columns);
  const u32 band_start = in_layer / tile_columns / BAND_ROWS * BAND_ROWS;
  const u32 band_height = at_most(tile_rows - band_start, BAND_ROWS);
  const u32 in_band = in_layer - band_start * tile_columns;
  const i64 row = i64(band_start + in_band % band_height) * i64(TILE_M);
  const i64 column = i64(in_band / band_height) * i64(TILE_N);
  const i64 first_k = i64(layer % u32(splits)) * i64(chunk);

  Tile tile;
  tile.a = a.address + u64(row * a.outer_stride + first_k * a.k_stride);
  tile.b = b.address + u64(column * b.outer_stride + first_k * b.k_stride);
  tile.out_index = u64((i64(layer) * a.outer + row) * b.outer + column);
  tile.first_column = u64(column);
  tile.rows = how_many(a.outer - row, TILE_M);
  tile.columns = how_many(b.outer - column, TILE_N);
  tile.depth = how_many(k - first_k, chunk);
  tile.matrix = layer / u32(splits);
  return tile;
}

// Declares this workgroup's `tile`.
#define FIND_TILE(tile)                                            \
  Tile tile = tile_of(group_id, p.a, p.b, p.k, p.chunk, p.splits); \
  {                                                                \
    u64 corner[2] = {tile.a, tile.b};                              \
    ADVANCE(corner, 2, 0, RANK, tile.matrix)                       \
    tile.a = corner[0];                                            \
    tile.b = corner[1];                                            \
  }

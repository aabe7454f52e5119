// A workgroup's tile of a sparse product, and where the sums of its rows go.

// The rows from `top` up to `bottom` end in it. Row `bottom` may have entries in it too.
struct Tile {
  i64 number;
  i64 top;
  i64 bottom;
  i64 first_entry;
  i64 end_entry;
};

FUNCTION Tile tile_at(u64 tiles, i64 number, i32 is_wide) {
  Tile tile;
  tile.number = number;
  tile.top = index_at(tiles, i64(2) * number, is_wide);
  tile.first_entry = index_at(tiles, i64(2) * number + i64(1), is_wide);
  tile.bottom = index_at(tiles, i64(2) * number + i64(2), is_wide);
  tile.end_entry = index_at(tiles, i64(2) * number + i64(3), is_wide);
  return tile;
}

// One past the last row that the tile has a sum for.
#define END_ROW(tile) (p.pieces != u64(0) ? least(tile.bottom + i64(1), p.rows) : tile.bottom)

#define PIECE(column, tile_number, goes_on) (i64(2) * ((column)*i64(p.tile_count) + (tile_number)) + i64(goes_on))

// `start` is the row's first entry, in whatever tile.
#define DELIVER(tile, row, start, column, sum)                                                           \
  if (row == tile.bottom || start < tile.first_entry) {                                                  \
    set_value(p.pieces, PIECE(column, tile.number, row == tile.bottom ? 1 : 0), sum);                    \
  } else {                                                                                               \
    set_value(p.target, row* p.width + column, relaxed(p.relaxation, row, row * p.width + column, sum)); \
  }

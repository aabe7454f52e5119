// Where a team of threads keeps a small matrix while it works on it. On the CPU a team is one thread.
//
// A team has room for two column-major matrices, LEFT and RIGHT, and for three lists. Mostly each lane takes a column.
// Teams that share a workgroup pass the same barriers. The includer supplies SHARED, `barrier`, ROOM_THREADS (of a
// workgroup), ROOM_EXTENT (at least the block's `extent`), and ROOM_FUNCTION, which goes before whatever uses the room.

// Columns are padded with zeros to a multiple of four, for unrolled loops. The odd pitch spreads them over the banks.
#define ROOM_PITCH(extent) (((extent) + 3) / 4 * 4 + 1)
#define ROOM_COLUMNS (ROOM_EXTENT > 16 ? ROOM_EXTENT : 32)

SHARED T left_room[ROOM_COLUMNS * ROOM_PITCH(ROOM_EXTENT)];
SHARED T right_room[ROOM_COLUMNS * ROOM_PITCH(ROOM_EXTENT)];
SHARED T number_room[32];
SHARED PART size_room[32];
SHARED i32 place_room[32];

struct Team {
  i64 matrix;
  bool exists;  // A team beyond the batch repeats the last matrix, and stores nothing.
  i32 lane;
  i32 lanes;
  i32 first;  // Its first column in the workgroup's rooms.
  i32 pitch;
};

#define LEFT(row, column) left_room[(team.first + (column)) * team.pitch + (row)]
#define RIGHT(row, column) right_room[(team.first + (column)) * team.pitch + (row)]
#define NUMBER(index) number_room[team.first + (index)]
#define SIZE(index) size_room[team.first + (index)]
#define PLACE(index) place_room[team.first + (index)]

// Runs the statement that follows for those `index` from `begin` to `end` that are this lane's.
#define FOR_LANES(index, begin, end) for (i32 index = (begin) + team.lane; index < (end); index += team.lanes)

// The same for each element of a matrix of `x`, such that the lanes take neighbours in memory.
#define FOR_ELEMENTS(row, column, x, rows, columns)                                       \
  for (i32 line = 0; line < (has_dense_rows(x) ? (rows) : (columns)); ++line)             \
    for (i32 row = has_dense_rows(x) ? line : team.lane, column = line + team.lane - row; \
         row < (rows) && column < (columns);                                              \
         row += has_dense_rows(x) ? 0 : team.lanes, column += has_dense_rows(x) ? team.lanes : 0)

FUNCTION bool has_dense_rows(Matrices x) { return x.row_stride != i64(T_BYTES); }

ROOM_FUNCTION void load_left(Team team, Matrices x, i32 rows, i32 columns) {
  FOR_ELEMENTS(i, j, x, rows, columns) LEFT(i, j) = load_number(address_in(x, team.matrix, i, j));
  FOR_LANES(j, 0, columns) {
    for (i32 i = rows; i < team.pitch - 1; ++i) LEFT(i, j) = zero();
  }
  barrier();
}

ROOM_FUNCTION void set_right_to_identity(Team team, i32 columns) {
  FOR_LANES(j, 0, columns) {
    for (i32 i = 0; i < team.pitch - 1; ++i) RIGHT(i, j) = i == j ? one() : zero();
  }
  barrier();
}

ROOM_FUNCTION void store_element(Team team, Matrices x, i32 row, i32 column, T value) {
  if (team.exists) store_number(address_in(x, team.matrix, row, column), value);
}

// The largest part in a column of LEFT; infinite or NaN if any is.
ROOM_FUNCTION PART largest_in_column(Team team, i32 column, i32 rows) {
  PART largest = PART(0);
  bool is_finite = true;
  for (i32 i = 0; i < rows; ++i) {
    largest = larger(largest, larger_part(LEFT(i, column)));
    is_finite = both(is_finite, nc_isfinite(LEFT(i, column)));
  }
  return is_finite ? largest : two_to(PART_BIAS + 1);
}

// Scales a column of LEFT so that a part as large as `largest` comes near 2^(PART_BIAS / 5). Squares of that leave
// room to be multiplied, and so do those of its rounding errors. If it is not finite, the column becomes NaN.
FUNCTION i32 shift_for(PART largest) { return PART_BIAS / 5 - exponent_of(largest); }

ROOM_FUNCTION void scale_column(Team team, i32 column, i32 rows, PART largest) {
  const T poison = from_real(nc_isfinite(largest) ? PART(0) : nc_sqrt(PART(-1)));
  for (i32 i = 0; i < rows; ++i) LEFT(i, column) = nc_add(shifted(LEFT(i, column), shift_for(largest)), poison);
}

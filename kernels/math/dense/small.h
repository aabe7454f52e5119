// Each factorisation of a small matrix, from its load to its store. parameters.h says what the blocks hold.

#include "math/dense/room.h"

#include "math/dense/direct.h"

#include "math/dense/jacobi.h"

ROOM_FUNCTION void small_lu(Team team, SmallParameters block) {
  const i32 steps = block.rows < block.columns ? block.rows : block.columns;
  load_left(team, block.a, block.rows, block.columns);
  eliminate(team, block.rows, block.columns, 0);
  FOR_ELEMENTS(i, j, block.first, block.rows, block.columns) store_element(team, block.first, i, j, LEFT(i, j));
  if (!team.exists) return;
  FOR_LANES(i, 0, steps) AT(i64, address_in(block.second, team.matrix, i, 0), 0) = i64(PLACE(i));
  FOR_LANES(i, 0, block.rows) {
    i32 source = i;
    for (i32 j = steps - 1; j >= 0; --j) source = source == j ? PLACE(j) : source == PLACE(j) ? j : source;
    AT(i64, address_in(block.third, team.matrix, i, 0), 0) = i64(source);
  }
}

// These two return the first bad pivot, or -1.

ROOM_FUNCTION i32 small_solve(Team team, SmallParameters block) {
  const i32 sides = block.second_columns;
  if (block.second.address == u64(0)) {
    set_right_to_identity(team, sides);
  } else {
    FOR_ELEMENTS(i, j, block.second, block.rows, sides) {
      RIGHT(i, j) = load_number(address_in(block.second, team.matrix, i, j));
    }
  }
  load_left(team, block.a, block.rows, block.rows);
  eliminate(team, block.rows, block.rows, sides);
  substitute_back(team, block.rows, sides);
  FOR_ELEMENTS(i, j, block.first, block.rows, sides) store_element(team, block.first, i, j, RIGHT(i, j));
  return first_bad_pivot(team, block.rows, false);
}

ROOM_FUNCTION i32 small_cholesky(Team team, SmallParameters block) {
  load_left(team, block.a, block.rows, block.rows);
  factor_definite(team, block.rows);
  FOR_ELEMENTS(i, j, block.first, block.rows, block.rows) {
    store_element(team, block.first, i, j, i >= j ? LEFT(i, j) : zero());
  }
  return first_bad_pivot(team, block.rows, true);
}

ROOM_FUNCTION void small_qr(Team team, SmallParameters block) {
  const i32 inner = block.second_columns;
  load_left(team, block.a, block.rows, block.columns);
  triangularize(team, block.rows, block.columns, inner);
  FOR_ELEMENTS(i, j, block.first, inner, block.columns) {
    store_element(team, block.first, i, j, i <= j ? shifted(LEFT(i, j), -shift_for(SIZE(j))) : zero());
  }
  FOR_ELEMENTS(i, j, block.second, block.rows, inner) store_element(team, block.second, i, j, RIGHT(i, j));
}

ROOM_FUNCTION void small_eigen(Team team, SmallParameters block) {
  const i32 order = block.rows;
  load_left(team, block.a, order, order);
  FOR_LANES(j, 0, order) {
    for (i32 i = 0; i < j; ++i) LEFT(i, j) = conjugate(LEFT(j, i));
    LEFT(j, j) = from_real(real_part(LEFT(j, j)));
  }
  set_right_to_identity(team, order);
  const i32 exponent = scale_left(team, order, order);
  diagonalize(team, order);

  FOR_LANES(j, 0, order) SIZE(j) = real_part(LEFT(j, j));
  order_sizes(team, order);
  if (!team.exists) return;
  FOR_LANES(j, 0, order) AT(PART, address_in(block.first, team.matrix, j, 0), 0) = scale_by(SIZE(PLACE(j)), exponent);
  if (block.second.address == u64(0)) return;
  FOR_ELEMENTS(i, j, block.second, order, order) {
    store_element(team, block.second, i, j, is_nan(SIZE(0)) ? from_real(SIZE(0)) : RIGHT(i, PLACE(j)));
  }
}

// For no fewer rows than columns. Once A V has orthogonal columns, U is the Q of its QR factorisation, which is unitary
// and complete whatever the rank.
ROOM_FUNCTION void small_svd(Team team, SmallParameters block) {
  const i32 rows = block.rows;
  const i32 columns = block.columns;
  load_left(team, block.a, rows, columns);
  set_right_to_identity(team, columns);
  const i32 exponent = scale_left(team, rows, columns);
  orthogonalize(team, rows, columns);

  // The lengths are negated, so that the longest comes first.
  FOR_LANES(j, 0, columns) {
    const i32 shift = shift_for(largest_in_column(team, j, rows));
    PART squares = PART(0);
    for (i32 i = 0; i < rows; ++i) squares = plus_square(squares, shifted(LEFT(i, j), shift));
    SIZE(j) = -scale_by(native_sqrt(squares), -shift);
  }
  order_sizes(team, columns);
  FOR_LANES(j, 0, columns) {
    if (team.exists) AT(PART, address_in(block.first, team.matrix, j, 0), 0) = scale_by(-SIZE(PLACE(j)), exponent);
  }
  if (block.second.address == u64(0)) return;
  FOR_ELEMENTS(i, j, block.third, columns, columns) {
    store_element(team, block.third, i, j, is_nan(SIZE(0)) ? from_real(SIZE(0)) : conjugate(RIGHT(j, PLACE(i))));
  }
  barrier();

  FOR_LANES(i, 0, rows) {
    for (i32 j = 0; j < columns; ++j) RIGHT(i, j) = LEFT(i, PLACE(j));
    for (i32 j = 0; j < columns; ++j) LEFT(i, j) = RIGHT(i, j);
  }
  barrier();
  triangularize(team, rows, columns, block.second_columns);
  FOR_ELEMENTS(i, j, block.second, rows, block.second_columns) {
    const bool turns_over = j < columns && real_part(LEFT(j, j)) < PART(0);
    store_element(team, block.second, i, j, turns_over ? negated(RIGHT(i, j)) : RIGHT(i, j));
  }
}

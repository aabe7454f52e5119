// Elimination and Householder's QR, for a matrix in a team's room.

// Factors LEFT as P L U, with the pivots in PLACE. The first `sides` columns of RIGHT go through the same steps.
ROOM_FUNCTION void eliminate(Team team, i32 rows, i32 columns, i32 sides) {
  for (i32 j = 0; j < rows && j < columns; ++j) {
    i32 pivot = j;
    PART best = PART(0);
    for (i32 i = j; i < rows; ++i) {
      const PART size = rough_size(LEFT(i, j));
      pivot = size > best ? i : pivot;
      best = larger(size, best);
    }
    const Divisor divisor = divisor_of(best > PART(0) ? LEFT(pivot, j) : one());
    barrier();
    if (team.lane == 0) PLACE(j) = pivot;
    FOR_LANES(c, 0, columns) {
      const T top = LEFT(j, c);
      LEFT(j, c) = LEFT(pivot, c);
      LEFT(pivot, c) = top;
    }
    barrier();
    FOR_LANES(i, j + 1, rows) LEFT(i, j) = divided(LEFT(i, j), divisor);
    barrier();
    FOR_LANES(c, j + 1, columns) {
      const T factor = LEFT(j, c);
      for (i32 i = j + 1; i < rows; ++i) LEFT(i, c) = minus_product(LEFT(i, c), LEFT(i, j), factor);
    }
    FOR_LANES(c, 0, sides) {
      const T factor = RIGHT(pivot, c);
      RIGHT(pivot, c) = RIGHT(j, c);
      RIGHT(j, c) = factor;
      for (i32 i = j + 1; i < rows; ++i) RIGHT(i, c) = minus_product(RIGHT(i, c), LEFT(i, j), factor);
    }
    barrier();
  }
}

// Solves with the upper triangle of LEFT for each of those columns.
ROOM_FUNCTION void substitute_back(Team team, i32 order, i32 sides) {
  for (i32 j = order - 1; j >= 0; --j) {
    const Divisor divisor = divisor_of(LEFT(j, j));
    FOR_LANES(c, 0, sides) {
      const T solved = divided(RIGHT(j, c), divisor);
      RIGHT(j, c) = solved;
      for (i32 i = 0; i < j; ++i) RIGHT(i, c) = minus_product(RIGHT(i, c), LEFT(i, j), solved);
    }
  }
  barrier();
}

// Turns the lower triangle of LEFT into its Cholesky factor.
ROOM_FUNCTION void factor_definite(Team team, i32 order) {
  for (i32 j = 0; j < order; ++j) {
    const T root = from_real(nc_sqrt(real_part(LEFT(j, j))));
    const Divisor divisor = divisor_of(root);
    barrier();
    FOR_LANES(i, j, order) LEFT(i, j) = i == j ? root : divided(LEFT(i, j), divisor);
    barrier();
    FOR_LANES(c, j + 1, order) {
      const T factor = conjugate(LEFT(c, j));
      for (i32 i = c; i < order; ++i) LEFT(i, c) = minus_product(LEFT(i, c), LEFT(i, j), factor);
    }
    barrier();
  }
}

// The first place on the diagonal of LEFT that has a bad pivot, or -1.
ROOM_FUNCTION i32 first_bad_pivot(Team team, i32 order, bool must_be_positive) {
  i32 found = -1;
  for (i32 j = order - 1; j >= 0; --j) found = is_bad_pivot(LEFT(j, j), must_be_positive) ? j : found;
  return found;
}

// Applies I - tau v v^H, with v in column j of LEFT, to a column of LEFT or RIGHT.
#define REFLECT(room, column, j, tau)                                                                             \
  {                                                                                                               \
    T product = room(j, column);                                                                                  \
    for (i32 i = (j) + 1; i < rows; ++i) product = plus_product(product, conjugate(LEFT(i, j)), room(i, column)); \
    product = times(tau, product);                                                                                \
    room(j, column) = nc_subtract(room(j, column), product);                                                      \
    for (i32 i = (j) + 1; i < rows; ++i) room(i, column) = minus_product(room(i, column), LEFT(i, j), product);   \
  }

// Leaves R in the upper triangle of LEFT, and the first `q_columns` of Q in RIGHT. Each column of R is scaled for the
// largest part that the column had, which SIZE then holds.
ROOM_FUNCTION void triangularize(Team team, i32 rows, i32 columns, i32 q_columns) {
  FOR_LANES(c, 0, columns) {
    SIZE(c) = largest_in_column(team, c, rows);
    scale_column(team, c, rows, SIZE(c));
  }
  set_right_to_identity(team, q_columns);
  const i32 steps = rows < columns ? rows : columns;
  for (i32 j = 0; j < steps; ++j) {
    PART tail_squares = PART(0);
    for (i32 i = j + 1; i < rows; ++i) tail_squares = plus_square(tail_squares, LEFT(i, j));
    const Reflector reflector = reflector_of(LEFT(j, j), tail_squares);
    barrier();
    if (team.lane == 0) NUMBER(j) = reflector.tau;
    FOR_LANES(i, j, rows) LEFT(i, j) = i == j ? from_real(reflector.beta) : times(LEFT(i, j), reflector.scale);
    barrier();
    FOR_LANES(c, j + 1, columns) REFLECT(LEFT, c, j, conjugate(reflector.tau)) barrier();
  }
  for (i32 j = steps - 1; j >= 0; --j) {
    FOR_LANES(c, j, q_columns) REFLECT(RIGHT, c, j, NUMBER(j)) barrier();
  }
}

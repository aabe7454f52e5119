// Jacobi's methods for a matrix in a team's room: his own for eigenvalues, and Hestenes's for singular values.
//
// A lane rotates one pair of columns. The pairs of a round share no column, and the rounds of a sweep make every pair,
// as in a round-robin tournament. Convergence is quadratic, and takes 5 to 15 sweeps.

#define MOST_SWEEPS 30

// A plane rotation, with its cosine as 1 - versine, which keeps small rotations unitary (Rutishauser, 1966).
struct Rotation {
  T sine;
  PART versine;
};

// The smaller one that makes the Hermitian matrix [a, g; conj(g), b] diagonal.
FUNCTION Rotation rotation_of(PART a, PART b, T g) {
  const PART gap = PART(0.5) * (b - a);
  const PART radius = native_sqrt(plus_square(gap * gap, g));
  const T tangent = scaled(g, times_sign(PART(1) / (native_abs(gap) + radius), gap));
  const PART secant = native_sqrt(plus_square(PART(1), tangent));
  Rotation rotation;
  rotation.sine = scaled(tangent, PART(1) / secant);
  rotation.versine = plus_square(PART(0), tangent) / multiply_add(secant, secant, secant);
  return rotation;
}

#define ROTATE(x, y, sine, versine)                                                       \
  {                                                                                       \
    const T old_x = x;                                                                    \
    const T old_y = y;                                                                    \
    x = nc_subtract(old_x, plus_product(scaled(old_x, versine), conjugate(sine), old_y)); \
    y = nc_subtract(old_y, minus_product(scaled(old_y, versine), sine, old_x));           \
  }

// All four rows are read before any is written, so that the compiler need not know that the columns differ.
#define ROTATE_COLUMNS(room, pair, rows, rotation)                     \
  for (i32 start = 0; start < (rows); start += 4) {                    \
    T lows[4];                                                         \
    T highs[4];                                                        \
    UNROLL                                                             \
    for (i32 i = 0; i < 4; ++i) {                                      \
      lows[i] = room(start + i, pair.low);                             \
      highs[i] = room(start + i, pair.high);                           \
      ROTATE(lows[i], highs[i], rotation.sine, rotation.versine)       \
    }                                                                  \
    UNROLL                                                             \
    for (i32 i = 0; i < 4; ++i) room(start + i, pair.low) = lows[i];   \
    UNROLL                                                             \
    for (i32 i = 0; i < 4; ++i) room(start + i, pair.high) = highs[i]; \
  }

struct Pair {
  i32 low;
  i32 high;  // With an odd count of columns, one pair of each round has the column that is not there.
};

FUNCTION i32 rounds_of(i32 columns) { return (columns - 1) | 1; }

FUNCTION Pair pair_of(i32 columns, i32 turn, i32 number) {
  const i32 rounds = rounds_of(columns);
  const i32 ahead = turn + number - (turn + number >= rounds ? rounds : 0);
  const i32 behind = turn - number + (turn < number ? rounds : 0);
  Pair pair;
  pair.low = ahead < behind ? ahead : behind;
  pair.high = number == 0 ? rounds : ahead + behind - pair.low;
  return pair;
}

// Whether any thread of the workgroup says so. A matrix that has converged goes through further sweeps unchanged.
ROOM_FUNCTION bool any_thread(Team team, bool says_so) {
  place_room[team.first + team.lane] = says_so ? 1 : 0;
  barrier();
  i32 count = 0;
  UNROLL
  for (i32 i = 0; i < ROOM_THREADS; ++i) count += place_room[i];
  barrier();
  return count > 0;
}

// Scales all of LEFT alike, and returns the exponent that undoes it.
ROOM_FUNCTION i32 scale_left(Team team, i32 rows, i32 columns) {
  FOR_LANES(c, 0, columns) SIZE(c) = largest_in_column(team, c, rows);
  barrier();
  PART largest = PART(0);
  for (i32 c = 0; c < columns; ++c) largest = larger(largest, SIZE(c));
  FOR_LANES(c, 0, columns) scale_column(team, c, rows, largest);
  barrier();
  return -shift_for(largest);
}

// The square of a number that is less than a rounding error of a rounding error of that scaled matrix.
FUNCTION PART negligible_square() { return two_to(2 * (PART_BIAS / 5) - 4 * PART_MANTISSA + 4); }

// Makes the Hermitian LEFT diagonal, and applies the rotations to RIGHT.
ROOM_FUNCTION void diagonalize(Team team, i32 order) {
  bool has_turned = true;
  for (i32 sweep = 0; sweep < MOST_SWEEPS && any_thread(team, has_turned); ++sweep) {
    has_turned = false;
    for (i32 turn = 0; turn < rounds_of(order); ++turn) {
      FOR_LANES(number, 0, (order + 1) / 2) {
        const Pair pair = pair_of(order, turn, number);
        PLACE(number) = 0;
        if (pair.high == order) continue;
        const PART a = real_part(LEFT(pair.low, pair.low));
        const PART b = real_part(LEFT(pair.high, pair.high));
        const T g = LEFT(pair.low, pair.high);
        const PART least = larger(native_abs(a * b) * (PART(0.25) * epsilon() * epsilon()), negligible_square());
        if (!nc_less(least, plus_square(PART(0), g))) continue;
        const Rotation rotation = rotation_of(a, b, g);
        ROTATE_COLUMNS(LEFT, pair, order, rotation)
        ROTATE_COLUMNS(RIGHT, pair, order, rotation)
        NUMBER(number) = conjugate(rotation.sine);
        SIZE(number) = rotation.versine;
        PLACE(number) = 1;
        has_turned = true;
      }
      barrier();
      FOR_LANES(number, 0, (order + 1) / 2) {
        if (PLACE(number) == 0) continue;
        const Pair pair = pair_of(order, turn, number);
        const T sine = NUMBER(number);
        const PART versine = SIZE(number);
        for (i32 c = 0; c < order; ++c) ROTATE(LEFT(pair.low, c), LEFT(pair.high, c), sine, versine)
        LEFT(pair.low, pair.high) = zero();
        LEFT(pair.high, pair.low) = zero();
      }
      barrier();
    }
  }
}

// Makes the columns of LEFT orthogonal, and applies the rotations to RIGHT.
ROOM_FUNCTION void orthogonalize(Team team, i32 rows, i32 columns) {
  bool has_turned = true;
  for (i32 sweep = 0; sweep < MOST_SWEEPS && any_thread(team, has_turned); ++sweep) {
    has_turned = false;
    for (i32 turn = 0; turn < rounds_of(columns); ++turn) {
      FOR_LANES(number, 0, (columns + 1) / 2) {
        const Pair pair = pair_of(columns, turn, number);
        if (pair.high == columns) continue;
        PART a = PART(0);
        PART b = PART(0);
        T g = zero();
        for (i32 start = 0; start < rows; start += 4) {
          UNROLL
          for (i32 i = 0; i < 4; ++i) {
            a = plus_square(a, LEFT(start + i, pair.low));
            b = plus_square(b, LEFT(start + i, pair.high));
            g = plus_product(g, conjugate(LEFT(start + i, pair.low)), LEFT(start + i, pair.high));
          }
        }
        if (!nc_less(negligible_square(), smaller(a, b))) continue;
        if (!nc_less(a * b * (PART(4) * epsilon() * epsilon()), plus_square(PART(0), g))) continue;
        const Rotation rotation = rotation_of(a, b, g);
        ROTATE_COLUMNS(LEFT, pair, rows, rotation)
        ROTATE_COLUMNS(RIGHT, pair, columns, rotation)
        has_turned = true;
      }
      barrier();
    }
  }
}

// Puts in PLACE the column whose SIZE comes at each place of the ascending order.
ROOM_FUNCTION void order_sizes(Team team, i32 count) {
  barrier();
  FOR_LANES(c, 0, count) {
    // Either all are NaN or none is.
    i32 place = 0;
    for (i32 other = 0; other < count; ++other) {
      place += (other < c ? !nc_less(SIZE(c), SIZE(other)) : nc_less(SIZE(other), SIZE(c))) ? 1 : 0;
    }
    PLACE(place) = c;
  }
  barrier();
}

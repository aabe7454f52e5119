// Distances and the products of semirings in tiles, as for a matrix product. A workgroup stages a slice of the
// coordinates of its points in shared memory, and each thread keeps a square of SIDE by SIDE totals in registers.
// Arithmetic bounds it.

#include "portable/elements.h"

#include "portable/indexing_parameters.h"
#include "portable/statistics_parameters.h"

#define TILE (DISTANCE_LANES * SIDE)
#define SLICE DISTANCE_LANES
#define PITCH (TILE + 1)  // Keeps the threads that store one point's coordinates in different banks.
#define RUN (8 * SLICE)   // Terms are added in runs of this many, which keeps a long sum accurate.

SHARED T a_slice[SLICE * PITCH];
SHARED T b_slice[SLICE * PITCH];

#define TAKES_LEAST (TERM == TERM_MIN_PLUS || TERM == TERM_MIN_MAX)
#define TAKES_GREATEST (TERM == TERM_GREATEST || TERM == TERM_MAX_PLUS || TERM == TERM_MAX_MIN)

FUNCTION T combine(T a, T b) {
  return TAKES_LEAST ? nc_minimum(a, b) : TAKES_GREATEST ? nc_maximum(a, b) : nc_add(a, b);
}

// The total of no terms.
FUNCTION T neutral() {
#if COMPUTE == DTYPE_I32
  const T most = 0x7FFFFFFF;
#elif COMPUTE == DTYPE_I64
  const T most = i64(~u64(0) >> 1);
#else
  const T most = T(from_bits(0x7F800000u));
#endif
  return TAKES_LEAST ? most : TAKES_GREATEST ? -most - T(1) : T(0);
}

FUNCTION T with_term(T total, T x, T y, T exponent) {
#if TERM == TERM_SQUARE
  return multiply_add(x - y, x - y, total);
#elif TERM == TERM_POWER
  return total + nc_pow(native_abs(x - y), exponent);
#elif TERM == TERM_UNEQUAL
  return x == y ? total : total + T(1);
#elif TERM == TERM_MIN_PLUS || TERM == TERM_MAX_PLUS
  return combine(total, nc_add(x, y));
#elif TERM == TERM_MAX_MIN
  return combine(total, nc_minimum(x, y));
#elif TERM == TERM_MIN_MAX || TERM == TERM_PLUS_MAX
  return combine(total, nc_maximum(x, y));
#else
  return combine(total, native_abs(x - y));
#endif
}

// Zero outside the matrix.
FUNCTION T coordinate(u64 points, i64 count, i32 depth, i64 point, i32 k) {
  if (point >= count || k >= depth) return T(0);
  return AT(T, points, point * i64(depth) + i64(k));
}

PARAMS_FROM(DistanceParameters)

KERNEL(DISTANCE_LANES* DISTANCE_LANES) {
  const i32 lane = i32(local_id % u32(DISTANCE_LANES));
  const i32 team = i32(local_id / u32(DISTANCE_LANES));
  const i64 top = i64(group_id / p.tiles_across) * i64(TILE);
  const i64 left = i64(group_id % p.tiles_across) * i64(TILE);
  const i32 depth = p.is_condensed != 0 && left < top ? 0 : p.depth;
  const T exponent = decode(bits64(p.exponent), COMPUTE);

  T totals[SIDE * SIDE];
  UNROLL
  for (i32 i = 0; i < SIDE * SIDE; ++i) totals[i] = neutral();
  NO_UNROLL
  for (i32 run = 0; run < depth; run += RUN) {
    T parts[SIDE * SIDE];
    UNROLL
    for (i32 i = 0; i < SIDE * SIDE; ++i) parts[i] = neutral();
    NO_UNROLL
    for (i32 start = run; start < run + RUN && start < depth; start += SLICE) {
      barrier();
      UNROLL
      for (i32 i = 0; i < SIDE; ++i) {
        const i32 point = team + i * DISTANCE_LANES;
        a_slice[lane * PITCH + point] = coordinate(p.a, p.rows, depth, top + i64(point), start + lane);
        b_slice[lane * PITCH + point] = coordinate(p.b, p.columns, depth, left + i64(point), start + lane);
      }
      barrier();
      const i32 steps = how_many(i64(depth - start), SLICE);
      for (i32 k = 0; k < steps; ++k) {
        UNROLL
        for (i32 i = 0; i < SIDE * SIDE; ++i) {
          parts[i] = with_term(parts[i], a_slice[k * PITCH + team + i / SIDE * DISTANCE_LANES],
                               b_slice[k * PITCH + lane + i % SIDE * DISTANCE_LANES], exponent);
        }
      }
    }
    UNROLL
    for (i32 i = 0; i < SIDE * SIDE; ++i) totals[i] = combine(totals[i], parts[i]);
  }

  UNROLL
  for (i32 i = 0; i < SIDE * SIDE; ++i) {
    const i64 row = top + i64(team + i / SIDE * DISTANCE_LANES);
    const i64 column = left + i64(lane + i % SIDE * DISTANCE_LANES);
    const i64 left_out = p.is_condensed != 0 ? (row + i64(1)) * (row + i64(2)) >> 1 : i64(0);
    if (row < p.rows && column < p.columns && (p.is_condensed == 0 || column > row)) {
#if TERM < TERM_MIN_PLUS
      if (p.square_root != 0) totals[i] = nc_sqrt(totals[i]);
#endif
      AT(T, p.target, row * p.columns + column - left_out) = totals[i];
    }
  }
}

// Forward substitution with a triangle of up to 128 rows.
//
// A team has a thread for each row, which holds that row of a few right-hand sides. In each step one thread publishes
// its row, now solved, and those below subtract it. The chain of those steps bounds it, so the triangle's columns are
// fetched a chunk ahead.

#include "portable/dense/numbers.h"

#define CHUNK 8

SHARED T solved[SUBSTITUTION_SIDES][SUBSTITUTION_THREADS];

PARAMS_FROM(SubstitutionParameters)

KERNEL(SUBSTITUTION_THREADS) {
  const i32 row = i32(local_id) & ((1 << p.lane_bits) - 1);
  const i32 first_thread = i32(local_id) - row;
  const u32 team = u32(global_id >> p.lane_bits);
  const i64 matrix = i64(team / p.teams_of_matrix);
  const i32 first_side = i32(team % p.teams_of_matrix) * SUBSTITUTION_SIDES;
  const bool exists = team < p.teams && row < p.order;

  T values[SUBSTITUTION_SIDES];
  UNROLL
  for (i32 i = 0; i < SUBSTITUTION_SIDES; ++i) {
    values[i] = exists && first_side + i < p.sides ? load_number(address_in(p.b, matrix, row, first_side + i)) : zero();
  }
  const bool divides = exists && p.has_unit_diagonal == 0;
  const Divisor divisor = divisor_of(divides ? load_number(address_in(p.a, matrix, row, row)) : one());

  // The first round only fetches.
  T entries[CHUNK];
  for (i32 start = -CHUNK; start < p.order; start += CHUNK) {
    T later[CHUNK];
    UNROLL
    for (i32 j = 0; j < CHUNK; ++j) {
      const i32 column = start + CHUNK + j;
      later[j] = exists && column < row ? load_number(address_in(p.a, matrix, row, column)) : zero();
    }
    UNROLL
    for (i32 j = 0; j < CHUNK; ++j) {
      const i32 column = start + j;
      if (column >= 0 && column < p.order) {
        if (row == column) {
          UNROLL
          for (i32 i = 0; i < SUBSTITUTION_SIDES; ++i) {
            if (divides) values[i] = divided(values[i], divisor);
            solved[i][local_id] = values[i];
          }
        }
        barrier();
        if (row > column) {
          UNROLL
          for (i32 i = 0; i < SUBSTITUTION_SIDES; ++i) {
            values[i] = minus_product(values[i], entries[j], solved[i][first_thread + column]);
          }
        }
      }
    }
    UNROLL
    for (i32 j = 0; j < CHUNK; ++j) entries[j] = later[j];
  }

  UNROLL
  for (i32 i = 0; i < SUBSTITUTION_SIDES; ++i) {
    if (exists && first_side + i < p.sides) store_number(address_in(p.b, matrix, row, first_side + i), values[i]);
  }
}

// The second half of the step that reduce_column.h starts. A team applies the pending update to one of the later
// columns, and multiplies it by the new reflector. That is one pass over the rest of the matrix, which bounds it.

#include "portable/dense/numbers.h"

#include "portable/dense/teams.h"

PARAMS_FROM(ReductionParameters)

#define ENTRY(vector, index) element_address(p.vector + u64(team.matrix * p.vector_stride), i64(index))

KERNEL(TEAM_THREADS) {
  const Team team = team_of(p.teams);
  const i32 rows = team.exists ? p.rows : 0;
  const i32 column = p.column + 1 + team.line;
  const u64 own = address_in(p.a, team.matrix, 0, column);
  const bool is_hermitian = p.diagonal != u64(0);
  const bool updates = p.earlier_tau != u64(0);
  const T own_earlier = updates ? load_number(ENTRY(earlier, column)) : zero();
  const T own_weight = is_hermitian ? load_number(ENTRY(weights, column)) : zero();

  T product = zero();
  FOR_CHUNKS(start, p.head, rows) {
    T values[CHUNK];
    FOR_CHUNK(held, i, start, rows) values[held] = load_number(own + u64(i64(i) * p.a.row_stride));
    FOR_CHUNK(held, i, start, rows) {
      const T weight = load_number(ENTRY(weights, i));
      values[held] = minus_product(values[held], weight, is_hermitian ? conjugate(own_earlier) : own_earlier);
      if (is_hermitian && updates) {
        values[held] = minus_product(values[held], load_number(ENTRY(earlier, i)), conjugate(own_weight));
      }
      product = plus_product(product, conjugate(load_number(ENTRY(reflector, i))), values[held]);
    }
    FOR_CHUNK(held, i, start, rows) store_number(own + u64(i64(i) * p.a.row_stride), values[held]);
  }
  product = team_sum(team, product);
  if (team.exists && team.lane == 0) store_number(ENTRY(products, column), product);
}

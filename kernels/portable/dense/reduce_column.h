// The first half of a step of a reduction to tridiagonal or bidiagonal form: a team for each matrix completes the last
// step's update, applies it to one column, and makes that column's reflector. Latency bounds it.
//
// The update is `a -= weights earlier^T`. For a Hermitian matrix it is `a -= weights earlier^H + earlier weights^H`.

#include "portable/dense/numbers.h"

#include "portable/dense/teams.h"

PARAMS_FROM(ReductionParameters)

#define ENTRY(vector, index) element_address(p.vector + u64(team.matrix * p.vector_stride), i64(index))
#define ELEMENT(row) address_in(p.a, team.matrix, row, p.column)

KERNEL(TEAM_THREADS) {
  const Team team = team_of(p.teams);
  const i32 rows = team.exists ? p.rows : 0;
  const i64 number = team.matrix * p.number_stride;
  const bool is_hermitian = p.diagonal != u64(0);
  const bool updates = p.earlier_tau != u64(0);
  const i32 begin = is_hermitian ? p.column : p.head;
  const T tau = updates ? load_number(element_address(p.earlier_tau, number)) : zero();

  // The share of the earlier reflector in the weights, and the weight of this column.
  PART share = PART(0);
  T own_weight = zero();
  if (updates && is_hermitian) {
    const T own_product = load_number(ENTRY(products, p.column));
    T form = zero();
    FOR_CHUNKS(start, begin, rows) {
      FOR_CHUNK(held, i, start, rows) {
        form = plus_product(form, load_number(ENTRY(products, i)), load_number(ENTRY(earlier, i)));
      }
    }
    share = PART(-0.5) * plus_square(PART(0), tau) * real_part(team_sum(team, form));
    own_weight = plus_product(from_real(share), tau, conjugate(own_product));
  }

  PART squares = PART(0);
  FOR_CHUNKS(start, begin, rows) {
    T values[CHUNK];
    T products[CHUNK];
    T earlier[CHUNK];
    FOR_CHUNK(held, i, start, rows) {
      values[held] = load_number(ELEMENT(i));
      products[held] = updates ? load_number(ENTRY(products, i)) : zero();
      earlier[held] = updates && is_hermitian ? load_number(ENTRY(earlier, i)) : zero();
    }
    FOR_CHUNK(held, i, start, rows) {
      const T product = times(conjugate(tau), products[held]);
      const T weight = is_hermitian ? nc_add(conjugate(product), scaled(earlier[held], share)) : product;
      const T value = minus_product(nc_subtract(values[held], weight), earlier[held], conjugate(own_weight));
      store_number(ENTRY(weights, i), weight);
      store_number(ENTRY(reflector, i), value);
      if (i < p.head) AT(PART, p.diagonal, number) = real_part(value);
      if (i == p.head) team_heads[team.number] = value;
      squares = i > p.head ? plus_square(squares, value) : squares;
    }
  }

  squares = real_part(team_sum(team, from_real(squares)));
  if (p.head >= rows) return;
  const Reflector reflector = reflector_of(team_heads[team.number], squares);
  if (team.lane == 0) {
    store_number(element_address(p.tau, number), reflector.tau);
    AT(PART, p.beta, number) = reflector.beta;
  }
  FOR_CHUNKS(start, begin, rows) {
    T values[CHUNK];
    FOR_CHUNK(held, i, start, rows) values[held] = load_number(ENTRY(reflector, i));
    FOR_CHUNK(held, i, start, rows) {
      const T entry = i > p.head ? times(values[held], reflector.scale) : one();
      store_number(ENTRY(reflector, i), entry);
      store_number(ELEMENT(i), entry);
    }
  }
}

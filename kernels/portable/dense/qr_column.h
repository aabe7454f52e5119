// One column's turn in a panel of Householder's QR.
//
// A team applies the finished column's reflector to one of those after it. The team of the next column goes on to make
// its reflector, so a column takes one launch, whose latency bounds it.

#include "portable/dense/numbers.h"

#include "portable/dense/teams.h"

PARAMS_FROM(PanelParameters)

KERNEL(TEAM_THREADS) {
  const Team team = team_of(p.teams);
  const i32 rows = team.exists ? p.rows : 0;
  const i32 next = p.column + 1;
  const u64 own = address_in(p.a, team.matrix, 0, next + team.line);
  const u64 earlier = address_in(p.a, team.matrix, 0, p.column);
  const u64 taus = element_address(p.results, team.matrix * i64(p.steps));
  const bool reflects = p.column >= p.begin;

  T factor = zero();
  if (reflects) {
    const bool has_top = team.exists && team.lane == 0;
    const T tau = load_number(element_address(taus, i64(p.column)));
    const T top = has_top ? load_number(element_address(own, i64(p.column))) : zero();
    T product = top;
    FOR_CHUNKS(start, next, rows) {
      T values[CHUNK];
      T vector[CHUNK];
      FOR_CHUNK(held, i, start, rows) {
        values[held] = load_number(element_address(own, i64(i)));
        vector[held] = load_number(element_address(earlier, i64(i)));
      }
      T part = zero();
      FOR_CHUNK(held, i, start, rows) part = plus_product(part, conjugate(vector[held]), values[held]);
      product = nc_add(product, part);
    }
    factor = times(conjugate(tau), team_sum(team, product));
    if (has_top) store_number(element_address(own, i64(p.column)), nc_subtract(top, factor));
  }

  PART squares = PART(0);
  FOR_CHUNKS(start, next, rows) {
    T values[CHUNK];
    T vector[CHUNK];
    FOR_CHUNK(held, i, start, rows) {
      values[held] = load_number(element_address(own, i64(i)));
      if (reflects) vector[held] = load_number(element_address(earlier, i64(i)));
    }
    PART part = PART(0);
    FOR_CHUNK(held, i, start, rows) {
      const T value = reflects ? minus_product(values[held], vector[held], factor) : values[held];
      store_number(element_address(own, i64(i)), value);
      if (i == next) team_heads[team.number] = value;
      part = i == next ? part : plus_square(part, value);
    }
    squares += part;
  }

  squares = real_part(team_sum(team, from_real(squares)));
  if (!team.exists || team.line > 0) return;
  const Reflector reflector = reflector_of(team_heads[team.number], squares);
  if (team.lane == 0) store_number(element_address(taus, i64(next)), reflector.tau);
  FOR_CHUNKS(start, next, rows) {
    T values[CHUNK];
    FOR_CHUNK(held, i, start, rows) values[held] = load_number(element_address(own, i64(i)));
    FOR_CHUNK(held, i, start, rows) {
      store_number(element_address(own, i64(i)),
                   i == next ? from_real(reflector.beta) : times(values[held], reflector.scale));
    }
  }
}

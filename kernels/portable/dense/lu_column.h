// One column's turn in a panel of LU with partial pivoting.
//
// A team eliminates with the finished column in one of those after it. The team of the next column goes on to choose
// its pivot and finish it, so a column takes one launch, whose latency bounds it. Further workgroups exchange the two
// rows in the rest of the matrix.

#include "portable/dense/numbers.h"

#include "portable/dense/teams.h"

SHARED i32 lane_rows[TEAM_THREADS];
SHARED i32 part_rows[TEAM_THREADS];
SHARED T team_factors[TEAM_THREADS / 16];
SHARED T team_tops[TEAM_THREADS / 16];

struct Candidate {
  T value;
  i32 row;
};

FUNCTION Candidate better_of(Candidate best, T value, i32 row) {
  const PART size = rough_size(value);
  const bool wins =
      !is_nan(size) && (size > rough_size(best.value) || (size == rough_size(best.value) && row < best.row));
  best.value = wins ? value : best.value;
  best.row = wins ? row : best.row;
  return best;
}

FUNCTION Candidate team_best(Team team, Candidate best) {
  const i32 first = team.number * team.lanes;
  lane_values[first + team.lane] = best.value;
  lane_rows[first + team.lane] = best.row;
  barrier();
  if (team.lane < 16) {
    for (i32 i = team.lane + 16; i < team.lanes; i += 16) {
      best = better_of(best, lane_values[first + i], lane_rows[first + i]);
    }
    part_values[first + team.lane] = best.value;
    part_rows[first + team.lane] = best.row;
  }
  barrier();
  UNROLL
  for (i32 i = 0; i < 16; ++i) best = better_of(best, part_values[first + i], part_rows[first + i]);
  return best;
}

PARAMS_FROM(PanelParameters)

#define PIVOT(matrix, column) AT(i64, p.results, (matrix)*i64(p.steps) + i64(column))

KERNEL(TEAM_THREADS) {
  const u32 team_groups = u32(((u64(p.teams.count) << p.teams.lane_bits) + u64(TEAM_THREADS - 1)) >> 8);
  if (group_id >= team_groups) {
    const u64 item = global_id - u64(team_groups) * u64(TEAM_THREADS);
    const i64 matrix = i64(quotient(item, u64(p.columns)));
    const i32 column = i32(item - u64(matrix) * u64(p.columns));
    if (matrix >= p.count || (column >= p.column && column < p.end)) return;
    const u64 upper = address_in(p.a, matrix, p.column, column);
    const u64 lower = address_in(p.a, matrix, i32(PIVOT(matrix, p.column)), column);
    const T top = load_number(upper);
    store_number(upper, load_number(lower));
    store_number(lower, top);
    return;
  }

  const Team team = team_of(p.teams);
  const i32 rows = team.exists ? p.rows : 0;
  const i32 next = p.column + 1;
  const u64 own = address_in(p.a, team.matrix, 0, next + team.line);
  const u64 multipliers = address_in(p.a, team.matrix, 0, p.column);
  const bool eliminates = p.column >= p.begin;
  const i32 pivot = eliminates ? i32(PIVOT(team.matrix, p.column)) : -1;
  if (eliminates && team.exists && team.lane == 0) {
    const T factor = load_number(element_address(own, i64(pivot)));
    team_tops[team.number] = load_number(element_address(own, i64(p.column)));
    team_factors[team.number] = factor;
    store_number(element_address(own, i64(p.column)), factor);
  }
  barrier();

  Candidate best;
  best.value = zero();
  best.row = next;
  FOR_CHUNKS(start, next, rows) {
    T values[CHUNK];
    T factors[CHUNK];
    FOR_CHUNK(held, i, start, rows) {
      values[held] = load_number(element_address(own, i64(i)));
      if (eliminates) factors[held] = load_number(element_address(multipliers, i64(i)));
    }
    FOR_CHUNK(held, i, start, rows) {
      T value = values[held];
      if (eliminates) {
        value = minus_product(i == pivot ? team_tops[team.number] : value, factors[held], team_factors[team.number]);
        store_number(element_address(own, i64(i)), value);
      }
      if (i == next) team_heads[team.number] = value;
      best = better_of(best, value, i);
    }
  }

  best = team_best(team, best);
  if (!team.exists || team.line > 0) return;
  if (team.lane == 0) PIVOT(team.matrix, next) = i64(best.row);
  if (!is_nonzero(best.value)) return;
  const Divisor divisor = divisor_of(best.value);
  FOR_CHUNKS(start, next, rows) {
    T values[CHUNK];
    FOR_CHUNK(held, i, start, rows) values[held] = load_number(element_address(own, i64(i)));
    FOR_CHUNK(held, i, start, rows) {
      const T multiplier = divided(i == best.row ? team_heads[team.number] : values[held], divisor);
      store_number(element_address(own, i64(i)), i == next ? best.value : multiplier);
    }
  }
}

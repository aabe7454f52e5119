// Each row of x times the matrix that its index chooses. All are DTYPE, in aligned rows.
//
// A team has one row and TEAM_OUTPUTS outputs, along whose weights its threads take a pack at a time. Neighbouring
// teams have neighbouring outputs, so even short rows are read in whole lines. The L2 cache bounds it.

#define EXACT 1  // The dtypes are constants, so their conversions are inlined.
#include "portable/elements.h"

#include "portable/indices.h"
#include "portable/lowbit/parameters.h"

#define SUMS TEAM_OUTPUTS
#include "portable/lowbit/team_sums.h"

#define BYTES (16 / VECTOR)

PARAMS_FROM(GatherMatmulParameters)

KERNEL(256) {
  const i32 lane = i32(local_id) & ((1 << p.lane_bits) - 1);
  const u64 team = global_id >> p.lane_bits;
  const i32 teams_in_row = (p.outputs + TEAM_OUTPUTS - 1) / TEAM_OUTPUTS;
  const i64 row = i64(quotient(team, u64(teams_in_row)));
  const i32 first_output = i32(team - u64(row * i64(teams_in_row)));

  const i64 index = row < p.rows ? load_index(p.indices + u64(row * p.index_stride), p.index_dtype) : i64(0);
  const i64 matrix = position_of(index, p.index_dtype, p.matrices);
  if (matrix == p.matrices) report_index(p.fault, p.operation, index, p.index_dtype, p.matrices);
  const i32 inputs = row < p.rows && matrix < p.matrices ? p.inputs : 0;

  const u64 x = p.x + u64(row * p.x_stride);
  u64 lines[SUMS];
  T sums[SUMS];
  UNROLL
  for (i32 j = 0; j < SUMS; ++j) {
    lines[j] =
        p.w + u64(matrix * p.matrix_stride + i64(smaller(first_output + j * teams_in_row, p.outputs - 1)) * p.w_stride);
    sums[j] = T(0);
  }
  const i32 packs = inputs / VECTOR;
  for (i32 pack = lane; pack < packs; pack += 1 << p.lane_bits) {
    const u64 offset = u64(16) * u64(pack);
    const u32x4 factors = load_wide(x + offset);
    u32x4 w[SUMS];
    UNROLL
    for (i32 j = 0; j < SUMS; ++j) w[j] = load_wide(lines[j] + offset);
    UNROLL
    for (i32 term = 0; term < VECTOR * SUMS; ++term) {
      const i32 j = term % SUMS;
      sums[j] = multiply_add(unpack(factors, DTYPE, term / SUMS), unpack(w[j], DTYPE, term / SUMS), sums[j]);
    }
  }
  NO_UNROLL
  for (i32 rest = packs * VECTOR + lane; rest < inputs; rest += 1 << p.lane_bits) {
    const u64 offset = u64(BYTES) * u64(rest);
    UNROLL
    for (i32 j = 0; j < SUMS; ++j)
      sums[j] = multiply_add(load(x + offset, DTYPE), load(lines[j] + offset, DTYPE), sums[j]);
  }

  ADD_OVER_TEAM(sums, lane, p.lane_bits)
  if (lane > 0 || row >= p.rows) return;
  UNROLL
  for (i32 j = 0; j < SUMS; ++j) {
    const i32 column = first_output + j * teams_in_row;
    if (column < p.outputs)
      store(p.target + u64((row * i64(p.outputs) + i64(column)) * i64(BYTES)), DTYPE, lane_sums[j][local_id]);
  }
}

// A few rows times packed weights, on a GPU's ordinary arithmetic units.
//
// A team has ROWS rows of x and TEAM_OUTPUTS rows of weights, along which its threads take four at a time and unpack
// them in registers. x has the compute type, in aligned rows that are padded with zeros. The unpacking bounds it.

#define EXACT 1  // The dtypes are constants, so their conversions are inlined.
#include "portable/elements.h"

#include "portable/lowbit/quads.h"

#define SUMS (ROWS * TEAM_OUTPUTS)
#include "portable/lowbit/team_sums.h"

PARAMS_FROM(PackedParameters)

KERNEL(256) {
  const i32 lane = i32(local_id) & ((1 << p.lane_bits) - 1);
  const u32 row_tiles = u32(p.rows + ROWS - 1) / u32(ROWS);
  const u32 outputs_in_group = u32((256 * TEAM_OUTPUTS) >> p.lane_bits);
  const u32 output_tiles = (u32(p.outputs) + outputs_in_group - 1u) / outputs_in_group;
  const i32 first_row = i32(group_id % row_tiles) * ROWS;
  const i32 first_output =
      i32(group_id / row_tiles % output_tiles * outputs_in_group) + i32(local_id >> p.lane_bits) * TEAM_OUTPUTS;
  const i32 split = i32(group_id / row_tiles / output_tiles);

  T sums[SUMS];
  UNROLL
  for (i32 i = 0; i < SUMS; ++i) sums[i] = T(0);
  const i32 end = (smaller(p.inputs, (split + 1) * p.chunk) + 3) >> 2;
  for (i32 quad = (split * p.chunk >> 2) + lane; quad < end; quad += 1 << p.lane_bits) {
    Quad quads[TEAM_OUTPUTS];
    UNROLL
    for (i32 j = 0; j < TEAM_OUTPUTS; ++j)
      quads[j] = quad_of(p.weights, i64(smaller(first_output + j, p.outputs - 1)), quad);
    UNROLL
    for (i32 i = 0; i < ROWS; ++i) {
      const u64 x = p.x + u64(i64(smaller(first_row + i, p.rows - 1)) * p.x_stride + i64(quad) * i64(64 / VECTOR));
      UNROLL
      for (i32 first = 0; first < 4; first += VECTOR) {
        const u32x4 pack = load_wide(x + u64(8 * first));
        UNROLL
        for (i32 term = 0; term < VECTOR * TEAM_OUTPUTS; ++term) {
          const i32 j = term % TEAM_OUTPUTS;
          sums[i * TEAM_OUTPUTS + j] =
              multiply_add(unpack(pack, COMPUTE, term / TEAM_OUTPUTS), quads[j].weight[first + term / TEAM_OUTPUTS],
                           sums[i * TEAM_OUTPUTS + j]);
        }
      }
    }
  }

  ADD_OVER_TEAM(sums, lane, p.lane_bits)
  barrier();
  for (i32 i = lane; i < SUMS; i += 1 << p.lane_bits) {
    const i32 row = first_row + i / TEAM_OUTPUTS;
    const i32 column = first_output + i % TEAM_OUTPUTS;
    if (row >= p.rows || column >= p.outputs) continue;
    const T scale = PACKING == PACKING_PRUNED ? T(1) : T(AT(f32, p.weights.numbers, column));
    const i64 element = (i64(split) * i64(p.rows) + i64(row)) * i64(p.outputs) + i64(column);
    store(p.target + u64(element * i64(bytes_of(p.out_dtype))), p.out_dtype,
          scale * lane_sums[i][i32(local_id) - lane]);
  }
}

// One stage of a level-scheduled substitution, for one column a workgroup. The batches of a wide level each have a
// workgroup. One workgroup takes a run of narrow levels in turn, since its barrier costs less than a launch. The
// latency of a level bounds it.

#include "dialect/coherent.h"
#include "portable/sparse/common.h"

#if T_IS_COMPLEX
FUNCTION T solved_at(u64 solved, i64 at) {
  return make_complex(COHERENT_AT(PART, solved, at + at), COHERENT_AT(PART, solved, at + at + i64(1)));
}
FUNCTION void set_solved(u64 solved, i64 at, T value) {
  COHERENT_AT(PART, solved, at + at) = value.re;
  COHERENT_AT(PART, solved, at + at + i64(1)) = value.im;
}
#else
FUNCTION T solved_at(u64 solved, i64 at) { return COHERENT_AT(T, solved, at); }
FUNCTION void set_solved(u64 solved, i64 at, T value) { COHERENT_AT(T, solved, at) = value; }
#endif

SHARED T rests[SPARSE_THREADS];

PARAMS_FROM(SubstituteParameters)

KERNEL(SPARSE_THREADS) {
  const i64 width = i64(p.width);
  const i64 column = i64(group_id % p.width);
  const i64 first_batch = p.first_batch + i64(group_id / p.width);

  NO_UNROLL
  for (i64 batch = first_batch; batch < first_batch + i64(p.in_turn); ++batch) {
    const u32 lane_bits = u32(index_at(p.batches, i64(2) * batch + i64(1), IS_WIDE));
    const u32 lanes = 1u << lane_bits;
    const u32 lane = local_id & (lanes - 1u);
    const i64 row = index_at(p.batches, i64(2) * batch, IS_WIDE) + i64(local_id >> lane_bits);
    const bool has_row = row < index_at(p.batches, i64(2) * batch + i64(2), IS_WIDE);

    T rest = ZERO;
    T divisor = ZERO;
    if (has_row) {
      const i64 source = index_at(p.sources, row, IS_WIDE);
      const i64 end = index_at(p.a.pointers, row + i64(1), IS_WIDE);
      i64 first = index_at(p.a.pointers, row, IS_WIDE) + i64(lane);
      divisor = value_at(p.divisors, row);
      if (lane == 0u && source != i64(-1)) rest = value_at(p.b, source * width + column);
      NO_UNROLL
      for (; first < end; first += i64(lanes * u32(ENTRIES_PER_ROUND))) {
        UNROLL
        for (u32 i = 0u; i < u32(ENTRIES_PER_ROUND); ++i) {
          // Past the end, a thread reads the last entry again. A branch would keep the loads from overlapping.
          const i64 entry = least(first + i64(i * lanes), end - i64(1));
          const T known = solved_at(p.target, index_at(p.a.columns, entry, IS_WIDE) * width + column);
          const T term = nc_multiply(value_at(p.a.values, entry), known);
          rest = nc_subtract(rest, first + i64(i * lanes) < end ? term : ZERO);
        }
      }
    }

    NO_UNROLL
    for (u32 reach = lanes >> 1; reach > 0u; reach >>= 1) {
      if (lane >= reach && lane < reach + reach) rests[local_id] = rest;
      barrier();
      if (lane < reach) rest = nc_add(rest, rests[local_id + reach]);
    }
    if (has_row && lane == 0u) set_solved(p.target, row * width + column, nc_divide(rest, divisor));
    memory_barrier();
  }
}

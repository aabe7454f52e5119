// Follows each element's index, in no order, and does the ACTION that indexing_parameters.h describes.
// The rate of atomics in the last-level cache bounds adding. An index out of range is recorded for the host.

#include "dialect/atomics.h"
#include "portable/elements.h"
#include "portable/indexing_parameters.h"
#include "portable/indices.h"

#ifdef EXACT
#define RANK LOOP_LIMIT
#else
#define RANK p.rank
#define A_DTYPE p.dtype
#define INDEX_DTYPE p.index_dtype
#endif

#ifdef ADDS_F64
#define TOTAL f64
#else
#define TOTAL i64
#endif

#if ACTION == SCATTER_EXTREME
// Most values change nothing, which a plain load shows. A stale one only costs an atomic that was not needed.
FUNCTION void keep_extreme(u64 address, T value, bool keeps_greater) {
  const T seen = AT(T, address, 0);
#if T_IS_INTEGER
  if (keeps_greater && value > seen) raise_in_memory(address, value);
  if (!keeps_greater && value < seen) lower_in_memory(address, value);
#else
  if (is_nan(seen) || (keeps_greater ? value < seen : value > seen) || bits_of(value) == bits_of(seen)) return;
  // The bits of positive floats are in order as signed integers, and those of negative ones in reverse as unsigned
  // integers. A NaN becomes the one that wins either way.
  const u32 bits = is_nan(value) ? (keeps_greater ? 0x7FFFFFFFu : 0xFFFFFFFFu) : bits_of(value);
  const bool is_positive = i32(bits) >= 0;
  if (keeps_greater && is_positive) raise_in_memory(address, i32(bits));
  if (keeps_greater && !is_positive) lower_in_memory(address, bits);
  if (!keeps_greater && is_positive) lower_in_memory(address, i32(bits));
  if (!keeps_greater && !is_positive) raise_in_memory(address, bits);
#endif
}
#endif

PARAMS_FROM(ScatterParameters)

KERNEL(INDEXING_THREADS) {
  const u64 first = u64(group_id) * u64(INDEXING_THREADS * INDEX_STEPS) + u64(local_id);
  const u64 copy = p.target + u64(group_id & (p.copies - 1u)) * u64(p.copy_stride);
  u64 target[INDEX_STEPS];
  T value[INDEX_STEPS];
  i64 index[INDEX_STEPS];
  UNROLL_IF_EXACT
  for (i32 i = 0; i < INDEX_STEPS; ++i) {
    // Past the end, a thread reads the last element again. A branch would keep the loads from overlapping.
    const u64 number = first + u64(i * INDEXING_THREADS);
    u64 address[3] = {copy, p.values, p.indices};
    ADVANCE(address, 3, 0, RANK, number < p.count ? number : p.count - u64(1))
    target[i] = address[0];
    index[i] = load_index(address[2], INDEX_DTYPE);
#if ACTION != SCATTER_KEY
    value[i] = load(address[1], A_DTYPE);
#endif
  }

  UNROLL_IF_EXACT
  for (i32 i = 0; i < INDEX_STEPS; ++i) {
    if (first + u64(i * INDEXING_THREADS) >= p.count) return;
    const i64 position = position_of(index[i], INDEX_DTYPE, p.axis_extent);
    if (position == p.axis_extent) report_index(p.fault, p.operation, index[i], INDEX_DTYPE, p.axis_extent);
#if ACTION == SCATTER_KEY
    value[i] = bits64(u64(position));
    store(target[i], A_DTYPE, value[i]);
#else
    if (position == p.axis_extent) continue;
    const u64 address = target[i] + u64(position * p.axis_stride);
#if ACTION == SCATTER_STORE
    store(address, A_DTYPE, value[i]);
#elif ACTION == SCATTER_ADD
    add_to_memory(address, TOTAL(value[i]));
#else
    keep_extreme(address, value[i], p.keeps_greater != 0);
#endif
#endif
  }
}

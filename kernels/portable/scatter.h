// Follows each element's index, in no order, and does the ACTION that indexing_parameters.h describes.
// Adding is bound by the rate of atomics in the last-level cache. An index out of range is recorded for the host.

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
#elif ACTION == SCATTER_STORE
    if (position < p.axis_extent) store(target[i] + u64(position * p.axis_stride), A_DTYPE, value[i]);
#else
    if (position < p.axis_extent) add_to_memory(target[i] + u64(position * p.axis_stride), TOTAL(value[i]));
#endif
  }
}

// out[..., i, ...] = source[..., indices[..., i, ...], ...]. Where whole rows are chosen, the host passes 16 bytes of
// one as an element. Memory latency bounds it, so a thread has several loads in flight.
// An index out of range is recorded for the host, and its element becomes zero.

#include "portable/dtypes.h"

#include "portable/indexing_parameters.h"
#include "portable/indices.h"

#ifdef EXACT
#define RANK LOOP_LIMIT
#else
#define RANK p.rank
#define BYTES p.bytes
#define INDEX_DTYPE p.index_dtype
#endif

PARAMS_FROM(GatherParameters)

KERNEL(INDEXING_THREADS) {
  const u64 first = u64(group_id) * u64(INDEXING_THREADS * INDEX_STEPS) + u64(local_id);
  u64 target[INDEX_STEPS];
  u64 source[INDEX_STEPS];
  i64 index[INDEX_STEPS];
  UNROLL_IF_EXACT
  for (i32 i = 0; i < INDEX_STEPS; ++i) {
    // Past the end, a thread reads the last element again. A branch would keep the loads from overlapping.
    const u64 number = first + u64(i * INDEXING_THREADS);
    u64 address[3] = {p.target, p.source, p.indices};
    ADVANCE(address, 3, 0, RANK, number < p.count ? number : p.count - u64(1))
    target[i] = address[0];
    source[i] = address[1];
    index[i] = load_index(address[2], INDEX_DTYPE);
  }

  u32x4 element[INDEX_STEPS];
  UNROLL_IF_EXACT
  for (i32 i = 0; i < INDEX_STEPS; ++i) {
    const i64 position = position_of(index[i], INDEX_DTYPE, p.axis_extent);
    element[i] = bits32(0u);
    if (position < p.axis_extent) element[i] = load_bits(source[i] + u64(position * p.axis_stride), BYTES);
  }
  UNROLL_IF_EXACT
  for (i32 i = 0; i < INDEX_STEPS; ++i) {
    if (first + u64(i * INDEXING_THREADS) >= p.count) return;
    store_bits(target[i], BYTES, element[i]);
    if (position_of(index[i], INDEX_DTYPE, p.axis_extent) == p.axis_extent) {
      report_index(p.fault, p.operation, index[i], INDEX_DTYPE, p.axis_extent);
    }
  }
}

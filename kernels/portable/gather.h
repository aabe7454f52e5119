// out[..., i, ...] = source[..., indices[..., i, ...], ...], an element a thread. Memory latency bounds it.
// An index out of range is recorded for the host, and its element becomes zero.

#define COMPUTE DTYPE_I64
#include "portable/elements.h"

#ifdef EXACT
#define RANK LOOP_LIMIT
#else
#define RANK p.rank
#define BYTES p.bytes
#define INDEX_DTYPE p.index_dtype
#endif

PARAMS_FROM(GatherParameters)

KERNEL(256) {
  if (global_id >= p.count) return;
  u64 address[3] = {p.target, p.source, p.indices};
  ADVANCE(address, 3, 0, RANK, global_id)

  const i64 given = load(address[2], INDEX_DTYPE);
  const bool is_signed = INDEX_DTYPE <= DTYPE_I64;
  const i64 index = is_signed && given < i64(0) ? given + p.axis_extent : given;
  u32x4 element = bits32(0u);
  if (u64(index) < u64(p.axis_extent)) {
    element = load_bits(address[1] + u64(index * p.axis_stride), BYTES);
  } else if (atomic_exchange(p.fault + u64(8 * FAULT_RAISED), 1u) == 0u) {
    AT(u64, p.fault, FAULT_OPERATION) = p.operation;
    AT(u64, p.fault, FAULT_INDEX) = u64(given);
    AT(u64, p.fault, FAULT_IS_SIGNED) = is_signed ? u64(1) : u64(0);
    AT(u64, p.fault, FAULT_EXTENT) = u64(p.axis_extent);
  }
  store_bits(address[0], BYTES, element);
}

// Scatters by sorted indices, so that the values for one position are a run, and one thread writes each position.
//
// Runs may be of any length, so they fold as a tree. A launch for each level leaves the fold of the first run in each
// aligned block of 16^level values. Then the thread at the head of a run takes single values up to a multiple of 16,
// blocks of 16 up to a multiple of 256, and so on. The order depends on the indices alone. Memory latency bounds it.

#include "portable/elements.h"
#include "portable/indexing_parameters.h"

#ifndef EXACT
#define A_DTYPE p.dtype
#define COMBINE p.combine
#endif

FUNCTION i64 blocks_in(i64 size, i32 level) { return ((size - i64(1)) >> (FOLD_BITS * level)) + i64(1); }
FUNCTION i64 key_at(u64 keys, i32 bytes, i64 at) {
  return i64(low_half(load_bits(keys + u64(at * i64(bytes)), bytes)));
}

#if COMPUTE != DTYPE_BITS
FUNCTION T combined(T a, T b, i32 combine) {
#if !T_IS_COMPLEX
  if (combine == COMBINE_MAX) return nc_maximum(a, b);
  if (combine == COMBINE_MIN) return nc_minimum(a, b);
#endif
  return combine == COMBINE_SUM ? nc_add(a, b) : nc_multiply(a, b);
}

// The number of a partial result, among those of all levels.
FUNCTION i64 partial_at(i64 size, i64 outers, i32 level, i64 outer, i64 at) {
  i64 below = i64(0);
  for (i32 lower = 1; lower < level; ++lower) below += blocks_in(size, lower);
  return below * outers + outer * blocks_in(size, level) + (at >> (FOLD_BITS * level));
}
#endif

PARAMS_FROM(FoldParameters)

KERNEL(INDEXING_THREADS) {
  const i64 blocks = blocks_in(p.size, p.level);
  const i64 row = i64(quotient(global_id, u64(p.inner)));
  const i64 inner = i64(global_id) - row * p.inner;
  const i64 outer = i64(quotient(u64(row), u64(blocks)));
  if (outer >= p.outer) return;
  const i64 first = (row - outer * blocks) << (FOLD_BITS * p.level);

  const i64 line = (outer * p.line_stride[0] + inner * p.line_stride[1]) * p.size;
  const u64 keys = p.keys + u64(line * i64(p.key_bytes));
  const u64 values = p.values + u64(outer * p.value_stride[0] + inner * p.value_stride[2]);
  const i64 key = key_at(keys, p.key_bytes, first);
  if (key == p.extent) return;
  const i64 element = (outer * p.extent + key) * p.inner + inner;

#if COMPUTE == DTYPE_BITS
  if (first + i64(1) < p.size && key_at(keys, p.key_bytes, first + i64(1)) == key) return;
  const T last = load(values + u64(AT(i64, p.order, line + first) * p.value_stride[1]), A_DTYPE);
  store(p.target + u64(element * i64(bytes_of(A_DTYPE))), A_DTYPE, last);
#else
  if (p.level == 0 && first > i64(0) && key_at(keys, p.key_bytes, first - i64(1)) == key) return;
  const i64 bytes = i64(bytes_of(COMPUTE));
  T total = to_value(false);
  i64 at = first;
  bool goes_on = true;
  for (i32 level = p.level == 0 ? 0 : p.level - 1; goes_on; ++level) {
    const i64 start = at;
    const i64 step = i64(1) << (FOLD_BITS * level);
    u64 partial = p.partials + u64((partial_at(p.size, p.outer, level, outer, at) * p.inner + inner) * bytes);
    T part = total;
    do {
      T next;
      if (level == 0) {
        next = load(values + u64(AT(i64, p.order, line + at) * p.value_stride[1]), A_DTYPE);
      } else {
        next = load(partial, COMPUTE);
      }
      part = at == start ? next : combined(part, next, COMBINE);
      at += step;
      partial += u64(p.inner * bytes);
      goes_on = at < p.size && key_at(keys, p.key_bytes, at) == key;
    } while (goes_on && (at & ((step << FOLD_BITS) - i64(1))) != i64(0));
    total = start == first ? part : combined(total, part, COMBINE);
    if (p.level > 0) {
      store(p.partials + u64((partial_at(p.size, p.outer, p.level, outer, first) * p.inner + inner) * bytes), COMPUTE,
            total);
      return;
    }
  }
  const u64 target = p.target + u64(element * bytes);
  store(target, COMPUTE, combined(load(target, COMPUTE), total, COMBINE));
#endif
}

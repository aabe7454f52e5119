// The first half of a pass of the radix sort: how often each digit occurs in each tile. A workgroup counts a span of
// tiles, which leaves few enough totals for the host to have them scanned. Memory bandwidth bounds it.

#include "dialect/atomics.h"
#include "portable/keys.h"

SHARED u32 counts[DIGITS];

PARAMS_FROM(RadixParameters)

KERNEL(INDEXING_THREADS) {
  const u32 row = group_id / p.spans;
  const u32 span = group_id - row * p.spans;
  const u32 end = span * p.span + u32(how_many(i64(p.tiles - span * p.span), i32(p.span)));
  counts[local_id] = 0u;
  NO_UNROLL
  for (u32 tile = span * p.span; tile < end; ++tile) {
    const u32 first = tile * u32(TILE_SIZE) + local_id;
    const i32 left = how_many(i64(p.size) - i64(first), TILE_SIZE);
    const u64 source = p.source + (u64(row) * u64(p.size) + u64(first)) * u64(BYTES);
    KEY bits[TILE_ITEMS];
    UNROLL
    for (i32 i = 0; i < TILE_ITEMS; ++i) {
      bits[i] = KEY(0);
      if (i * INDEXING_THREADS < left) bits[i] = load_word(source + u64(i * INDEXING_THREADS * BYTES), BYTES);
    }
    AT(u32, p.earlier, (u64(row) * u64(p.tiles) + u64(tile)) * u64(DIGITS) + u64(local_id)) = counts[local_id];
    barrier();
    UNROLL
    for (i32 i = 0; i < TILE_ITEMS; ++i) {
      if (i * INDEXING_THREADS < left) add_to_shared(counts[digit_of(key_of(bits[i], p.code, IS_FLOAT), p.shift)], 1u);
    }
    barrier();
  }
  AT(u32, p.totals, (u64(row) * u64(DIGITS) + u64(local_id)) * u64(p.spans) + u64(span)) = counts[local_id];
}

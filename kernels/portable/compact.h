// With TALLY, counts the true elements in each tile of a mask. Otherwise copies what they choose to where the running
// counts say: threads list the chosen slots in shared memory, and then take turns, so that they store neighbours.
// Memory bandwidth bounds both.

#define VECTOR 16

#include "dialect/atomics.h"
#include "portable/memory.h"

#include "portable/indexing_parameters.h"
#include "portable/prefix.h"

#ifndef EXACT
#define BYTES p.bytes
#endif

// A bit for each byte that is not zero.
FUNCTION u32 flags_of(u32 word) {
  const u32 high_bits = (((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | word) & 0x80808080u;
  return (high_bits * 0x00204081u) >> 28;
}

#ifndef TALLY
SHARED u32 chosen[TILE_SIZE];
#endif

PARAMS_FROM(CompactParameters)

KERNEL(INDEXING_THREADS) {
  const u64 tile_start = u64(group_id) * u64(TILE_SIZE);
  const u32 slot = local_id * u32(TILE_ITEMS);
  const u32x4 mask = load_pack(p.mask + tile_start + u64(slot), i64(1), 1,
                               (p.mask & u64(15)) == u64(0) ? ACCESS_PACKED : ACCESS_STRIDED,
                               how_many(p.count - i64(tile_start + u64(slot)), TILE_ITEMS));
  const u32 flags = flags_of(mask.x) | (flags_of(mask.y) << 4) | (flags_of(mask.z) << 8) | (flags_of(mask.w) << 12);
  u32 total;

#ifdef TALLY
  sum_before(count_ones(flags), total);
  if (local_id == 0u) AT(i64, p.target, group_id) = i64(total);
#else
  const u64 end = u64(AT(i64, p.ends, group_id));
  u32 place = sum_before(count_ones(flags), total);
  UNROLL
  for (u32 i = 0u; i < u32(TILE_ITEMS); ++i) {
    if ((flags & (1u << i)) != 0u) chosen[place++] = slot + i;
  }
  barrier();

  // The running counts bound the stores, even if a racing writer has changed the mask since it was tallied.
  const u64 begin = group_id == 0u ? u64(0) : u64(AT(i64, p.ends, group_id - 1u));
  const u32 count = u32(how_many(i64(end - begin), i32(total)));
  for (u32 first = local_id; first < count; first += u32(INDEXING_THREADS * INDEX_STEPS)) {
    u32x4 elements[INDEX_STEPS];
    UNROLL
    for (i32 i = 0; i < INDEX_STEPS; ++i) {
      const u32 number = first + u32(i * INDEXING_THREADS);
      const u64 position = tile_start + u64(chosen[number < count ? number : first]);
      elements[i] = bits64(position);
      if (p.source != u64(0)) elements[i] = load_bits(p.source + position * u64(BYTES), BYTES);
    }
    UNROLL
    for (i32 i = 0; i < INDEX_STEPS; ++i) {
      const u32 number = first + u32(i * INDEXING_THREADS);
      if (number < count) store_bits(p.target + (begin + u64(number)) * u64(BYTES), BYTES, elements[i]);
    }
  }
#endif
}

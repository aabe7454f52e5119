// Keeps the least keys of each tile, in the order in which they lie, with ties going to the earlier.
//
// The tile stays in registers while histograms find the last key to keep, from its highest digit down. That ends as
// soon as all keys with the digits so far are wanted. So memory is read once, and arithmetic bounds it.

#include "dialect/atomics.h"
#include "portable/keys.h"
#include "portable/prefix.h"

SHARED u32 counts[DIGITS];
SHARED u32 found_digit;
SHARED u32 found_wanted;
SHARED u32 found_count;

PARAMS_FROM(SelectParameters)

KERNEL(INDEXING_THREADS) {
  const u32 row = group_id / p.tiles;
  const u32 tile = group_id - row * p.tiles;
  const i64 tile_start = i64(tile) * i64(TILE_SIZE);
  const i64 first = tile_start + i64(local_id * u32(TILE_ITEMS));
  const i32 held = how_many(p.size - first, TILE_ITEMS);
  const u64 source = p.source + u64(i64(row) * p.size + first) * u64(BYTES);

  KEY keys[TILE_ITEMS];
  const i32 access = (source & u64(15)) == u64(0) ? ACCESS_PACKED : ACCESS_STRIDED;
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; i += VECTOR) {
    const u32x4 pack = load_pack(source + u64(i * BYTES), i64(BYTES), BYTES, access, held - i);
    UNROLL
    for (i32 j = 0; j < VECTOR; ++j) keys[i + j] = KEY(low_half(element_of(pack, BYTES, j)));
  }
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) keys[i] = key_of(keys[i], p.code, IS_FLOAT);

  // Of the keys that have the `known` bits of `limit`, the first `wanted` are kept.
  KEY limit = KEY(0);
  KEY known = KEY(0);
  u32 wanted = u32(how_many(p.size - tile_start, i32(p.kept)));
  u32 total;
  NO_UNROLL
  for (i32 shift = 8 * BYTES - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
    counts[local_id] = 0u;
    barrier();
    UNROLL
    for (i32 i = 0; i < TILE_ITEMS; ++i) {
      if (i < held && (keys[i] & known) == limit) add_to_shared(counts[digit_of(keys[i], shift)], 1u);
    }
    barrier();
    const u32 count = counts[local_id];
    const u32 before = sum_before(count, total);
    if (before < wanted && wanted <= before + count) {
      found_digit = local_id;
      found_wanted = wanted - before;
      found_count = count;
    }
    barrier();
    limit |= KEY(found_digit) << shift;
    known |= KEY(DIGITS - 1) << shift;
    wanted = found_wanted;
    if (wanted == found_count) break;
  }

  u32 below = 0u;
  u32 tied = 0u;
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    below |= keys[i] < limit ? 1u << i : 0u;
    tied |= (keys[i] & known) == limit ? 1u << i : 0u;
  }
  below &= (1u << held) - 1u;
  tied &= (1u << held) - 1u;
  const u32 earlier = sum_before(count_ones(below) | (count_ones(tied) << 16), total);
  u32 ties = earlier >> 16;
  u64 place =
      u64(i64(row) * p.out_size) + u64(tile) * u64(p.kept) + u64((earlier & 0xFFFFu) + (ties < wanted ? ties : wanted));

  // Few are kept, so reading those again costs less than going through all that the thread holds.
  for (u32 left = below | tied; left != 0u; left &= left - 1u) {
    const u32 bit = left & (0u - left);
    if ((tied & bit) != 0u && ++ties > wanted) continue;
    const i32 item = 31 - leading_zeros(bit);
    const KEY key = key_of(load_word(source + u64(item * BYTES), BYTES), p.code, IS_FLOAT);
    store_word(p.keys + place * u64(BYTES), BYTES, key);
    AT(i64, p.positions, place) = first + i64(item);
    place += u64(1);
  }
}

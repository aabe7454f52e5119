// The second half of a pass of the radix sort: each tile's elements go where the counts say. They are first ordered
// in shared memory, so that those of one digit are stored together (Satish, Harris and Garland, 2009).
// Elements move as they are, and their keys are worked out anew, which keeps the sign of a zero and the bits of a NaN.
// Ordering the tile and the scattered stores bound it.

#include "portable/radix_tile.h"

#ifndef EXACT
#define POSITION_BYTES p.position_bytes
#endif

// For each digit, what to add to a slot of the ordered tile to get a place in the row.
SHARED u32 offsets[DIGITS];

PARAMS_FROM(RadixParameters)

RESIDENT_KERNEL(INDEXING_THREADS, RESIDENT) {
  const u32 row = group_id / p.tiles;
  const u32 tile = group_id - row * p.tiles;
  const u32 first = tile * u32(TILE_SIZE);
  const u64 row_start = u64(row) * u64(p.size);
  const u32 count = u32(how_many(i64(p.size - first), TILE_SIZE));
  const i32 held = items_held(count);
  const bool takes_part = team_takes_part(count);
  Keys elements = load_tile(p.source + (row_start + u64(first)) * u64(BYTES), BYTES, held);

  const u32 total = local_id * p.spans + tile / p.span;
  u32 before = AT(u32, p.earlier, u64(group_id) * u64(DIGITS) + u64(local_id));
  if (total > 0u) before += u32(AT(i64, p.totals, u64(row) * u64(DIGITS) * u64(p.spans) + u64(total - 1u)));

  Words places;
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    places.at[i] = digit_of(i < held ? key_of(KEY_AT(elements, i), p.code, IS_FLOAT) : ~KEY(0), p.shift);
  }
  const u32 start = place_by_digit(places, takes_part);
  offsets[local_id] = before - start;
  EXCHANGE_KEYS(elements, places, takes_part);

  Words positions;
  if (POSITION_BYTES != 0) {
    UNROLL
    for (i32 i = 0; i < TILE_ITEMS; ++i) {
      positions.at[i] = first + slot_of(i);
      if (i < held && p.source_positions != u64(0)) {
        positions.at[i] = AT(u32, p.source_positions, row_start + u64(first + slot_of(0)) + u64(i * TEAM));
      }
    }
    exchange(positions, places, takes_part);
  }

  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    if (i < held) {
      const KEY bits = KEY_AT(elements, i);
      const u64 place = row_start + u64(offsets[digit_of(key_of(bits, p.code, IS_FLOAT), p.shift)] + slot_of(i));
      if (p.target != u64(0)) store_word(p.target + place * u64(BYTES), BYTES, bits);
      if (POSITION_BYTES == 4) AT(u32, p.target_positions, place) = positions.at[i];
      if (POSITION_BYTES == 8) AT(u64, p.target_positions, place) = u64(positions.at[i]);
    }
  }
}

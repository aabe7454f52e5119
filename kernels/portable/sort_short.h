// Sorts rows that fit in a tile, without leaving shared memory: a radix sort from the lowest digit up. A workgroup
// takes as many rows as fit, sorts them as one, and parts them again with the number of the row as a last digit.
// The passes through shared memory bound it.

#include "portable/radix_tile.h"

PARAMS_FROM(SortParameters)

RESIDENT_KERNEL(INDEXING_THREADS, RESIDENT) {
  const u32 rows = u32(TILE_SIZE) / p.size;
  const u64 first_row = u64(group_id) * u64(rows);
  const u64 first = first_row * u64(p.size);
  const u32 count = u32(how_many(i64(p.count - first), i32(rows * p.size)));
  const i32 held = items_held(count);
  const bool takes_part = team_takes_part(count);
  const u64 source = p.source + first * u64(BYTES);
  // Multiplying by this divides a slot by the size of a row.
  const u32 reciprocal = 0xFFFFFFFFu / p.size + 1u;

  Keys keys = load_tile(source, BYTES, held);
  Words origins;
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    const KEY key = i < held ? key_of(KEY_AT(keys, i), p.code, IS_FLOAT) : ~KEY(0);
    SET_KEY(keys, i, key);
    origins.at[i] = slot_of(i);
  }

  const i32 end = count > p.size ? p.key_bits + DIGIT_BITS : p.key_bits;
  NO_UNROLL
  for (i32 shift = 0; shift < end; shift += DIGIT_BITS) {
    Words places;
    UNROLL
    for (i32 i = 0; i < TILE_ITEMS; ++i) {
      places.at[i] = shift < p.key_bits ? digit_of(KEY_AT(keys, i), shift)
                                        : multiply_high(origins.at[i], reciprocal) & u32(DIGITS - 1);
    }
    place_by_digit(places, takes_part);
    exchange(origins, places, takes_part);
    if (shift + DIGIT_BITS < p.key_bits) EXCHANGE_KEYS(keys, places, takes_part);
  }

  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    const u32 row = multiply_high(slot_of(i), reciprocal);
    const u32 place = slot_of(i) - row * p.size;
    if (i < held && place < p.kept) {
      const u64 element = first_row * u64(p.kept) + u64(row * p.kept + place);
      // From the source, since a key has lost the sign of a zero and the bits of a NaN.
      if (p.values != u64(0)) {
        store_word(p.values + element * u64(BYTES), BYTES, load_word(source + u64(origins.at[i] * u32(BYTES)), BYTES));
      }
      if (p.positions != u64(0)) AT(i64, p.positions, element) = i64(origins.at[i] - row * p.size);
    }
  }
}

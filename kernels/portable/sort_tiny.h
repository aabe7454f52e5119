// Sorts rows of a few elements. A thread takes one, and counts those of its row that come before it. The first-level
// cache serves the repeated reads, and arithmetic bounds it.

#include "portable/keys.h"

PARAMS_FROM(SortParameters)

KERNEL(INDEXING_THREADS) {
  if (global_id >= p.count) return;
  const u64 row = quotient(global_id, u64(p.size));
  const u32 position = u32(global_id - row * u64(p.size));
  const u64 source = p.source + row * u64(p.size) * u64(BYTES);
  const KEY bits = load_word(source + u64(position * u32(BYTES)), BYTES);
  const KEY key = key_of(bits, p.code, IS_FLOAT);
  u32 place = 0u;
  for (u32 i = 0u; i < p.size; ++i) {
    const KEY other = key_of(load_word(source + u64(i * u32(BYTES)), BYTES), p.code, IS_FLOAT);
    place += (i < position ? other <= key : other < key) ? 1u : 0u;
  }
  if (place >= p.kept) return;
  const u64 element = row * u64(p.kept) + u64(place);
  if (p.values != u64(0)) store_word(p.values + element * u64(BYTES), BYTES, bits);
  if (p.positions != u64(0)) AT(i64, p.positions, element) = i64(position);
}

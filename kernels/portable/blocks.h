// What a kernel that draws includes: its compute type, and the blocks of its stream.

#include "portable/elements.h"

#include "math/random.h"
#include "portable/random_parameters.h"

#ifdef EXACT
#define OUT_ACCESS ACCESS_PACKED
#else
#define IS_STORED (p.source.stored != u64(0))
#define OUT_DTYPE p.out_dtype
#define OUT_ACCESS ACCESS_STRIDED
#endif

FUNCTION Words stored_block(u64 address, u64 block) {
  const u32x4 bits = load_wide(address + block * u64(16));
  Words words = {{bits.x, bits.y, bits.z, bits.w}};
  return words;
}

FUNCTION Words philox_block(u64 key, u64 counter_low, u64 counter_high, u64 block) {
  const u64 counter = counter_low + block;
  return philox(key, counter, counter_high + (counter < counter_low ? u64(1) : u64(0)));
}

// A block past the end is never stored, so the first stands in for it.
#define BLOCK(number, is_wanted)                                                    \
  (bool(IS_STORED) ? stored_block(p.source.stored, (is_wanted) ? (number) : u64(0)) \
                   : philox_block(p.source.key, p.source.counter_low, p.source.counter_high, number))

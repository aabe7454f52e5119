// How normalize.h and its gradient spread a row over threads, which take its packs of 16 bytes in turn. The macros read
// the kernel's `lane`, `turn`, `row_length` and `dense_offset`.

#include "portable/across_row.h"

#ifdef EXACT
#define MOST_ITEMS ITEMS
#else
#define MOST_ITEMS NORMALIZE_ITEMS
#define NORMALIZER p.normalizer
#define PARTS p.parts
#define DTYPE p.dtype
#define VECTOR_DTYPE p.vector_dtype
#define LANE_BITS p.lane_bits
#define ITEMS p.items
#define IN_ROUNDS (p.rounds - 1)
#define ACCESS ACCESS_STRIDED
#endif

#define LANES (1 << LANE_BITS)
#define ROUNDS (IN_ROUNDS != 0 ? p.rounds : 1)
#define BYTES bytes_of(DTYPE)
#define PACK (16 / BYTES)
#define IS_NORM (NORMALIZER >= NORMALIZER_LAYER)

// A pack of a vector that may be wider than the rows, from its element `at` on.
FUNCTION void load_vector(u64 vector, i32 at, i32 dtype, i32 access, i32 valid, OUT(u32x4) low, OUT(u32x4) high) {
  const i32 bytes = bytes_of(dtype);
  const u64 address = vector + u64(at * bytes);
  if (VECTOR * bytes <= 16) {
    low = high = load_pack(address, i64(bytes), bytes, access, valid);
  } else {
    low = load_wide(address);
    high = load_wide(address + u64(16));
  }
}

FUNCTION T vector_element(u32x4 low, u32x4 high, i32 dtype, i32 index) {
  const i32 in_low = 16 / bytes_of(dtype);
  return index < in_low ? unpack(low, dtype, index) : unpack(high, dtype, index - in_low);
}

// Where in the row this thread's element number `item` of a round lies. It is the same for every VECTOR.
#define COLUMN(item) (((turn * ITEMS + (item)) / PACK * LANES + lane) * PACK + (item) % PACK)
// A vector lies wholly inside the row or wholly outside.
#define IS_INSIDE(item) (COLUMN((item) - (item) % VECTOR) < row_length)
#define VALID(item) (IS_INSIDE(item) ? VECTOR : 0)
#define FOR_EACH_ITEM(step) \
  UNROLL_IF_EXACT           \
  for (i32 item = 0; item < ITEMS; item += (step))
#define FOR_EACH_IN_VECTOR \
  UNROLL                   \
  for (i32 i = 0; i < VECTOR; ++i)
#define LOAD_AT(row_address, item) \
  load_pack((row_address) + u64(COLUMN(item) * BYTES), i64(BYTES), BYTES, ACCESS, VALID(item))
#define STORE_AT(base, item, pack) \
  store_pack((base) + dense_offset + u64(COLUMN(item) * BYTES), i64(BYTES), BYTES, ACCESS, VALID(item), pack)

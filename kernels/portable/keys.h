// Elements as unsigned keys, of type KEY, that are in the order in which the elements sort.

#include "portable/memory.h"

#include "portable/indexing_parameters.h"

#ifndef EXACT
#define BYTES p.code.bytes
#define IS_FLOAT p.code.is_float
#endif

#if KEY_BYTES == 8
#define KEY u64
FUNCTION u64 load_word(u64 address, i32 bytes) { return AT(u64, address, 0); }
FUNCTION void store_word(u64 address, i32 bytes, u64 bits) { AT(u64, address, 0) = bits; }
#else
#define KEY u32
FUNCTION u32 load_word(u64 address, i32 bytes) {
  if (bytes == 4) return AT(u32, address, 0);
  return bytes == 2 ? u32(AT(u16, address, 0)) : u32(AT(u8, address, 0));
}
FUNCTION void store_word(u64 address, i32 bytes, u32 bits) {
  if (bytes == 4) {
    AT(u32, address, 0) = bits;
  } else if (bytes == 2) {
    AT(u16, address, 0) = u16(bits);
  } else {
    AT(u8, address, 0) = u8(bits);
  }
}
#endif

// As `Ordering::key_of` on the host.
FUNCTION KEY key_of(KEY bits, KeyCode code, i32 is_float) {
  const KEY sign_bit = KEY(code.sign_bit);
  if (is_float == 0) return bits ^ sign_bit ^ KEY(code.flip);
  const KEY magnitude = bits & ~sign_bit;
  const KEY number = bits == magnitude ? sign_bit + magnitude : sign_bit - magnitude;
  return (magnitude > KEY(code.greatest) ? sign_bit | (sign_bit - KEY(1)) : number) ^ KEY(code.flip);
}

FUNCTION u32 digit_of(KEY key, i32 shift) { return u32(key >> shift) & u32(DIGITS - 1); }

// Finding and moving elements as bits. Up to 16 bytes of them travel in a u32x4, the first in the low bits.
//
// A kernel gives the same results in every variant. Its exact variants define EXACT, and turn values of the parameter
// block into constants, so that the choices below are made by the compiler. VECTOR, the number of elements that a
// thread moves at once, is 1 unless it is defined.

#ifdef EXACT
#define UNROLL_IF_EXACT UNROLL
#define INLINE_IF_EXACT FUNCTION
#else
#define UNROLL_IF_EXACT NO_UNROLL
#define INLINE_IF_EXACT RARE_FUNCTION
#endif

#ifndef VECTOR
#define VECTOR 1
#endif

#include "portable/parameters.h"

FUNCTION i32 smaller(i32 a, i32 b) { return a < b ? a : b; }

// How many of `most` things are left, when `left` may be negative or far more.
FUNCTION i32 how_many(i64 left, i32 most) {
  const i64 capped = left < i64(most) ? left : i64(most);
  return i32(capped > i64(0) ? capped : i64(0));
}

// GPUs have no 64-bit division, and few indices need it.
FUNCTION u64 quotient(u64 a, u64 b) {
  if (((a | b) >> 32) == u64(0)) return u64(u32(a) / u32(b));
  return a / b;
}

// Adds to each of the `operands` addresses its offset at step number `step` of `count` loops from p.loops[first].
#define ADVANCE(addresses, operands, first, count, step)                         \
  {                                                                              \
    u64 rest = u64(step);                                                        \
    UNROLL_IF_EXACT                                                              \
    for (i32 inward = (count)-1; inward >= 0; --inward) {                        \
      const u64 extent = u64(p.loops[(first) + inward].extent);                  \
      const u64 further = inward > 0 ? quotient(rest, extent) : u64(0);          \
      const u64 within = rest - further * extent;                                \
      UNROLL                                                                     \
      for (i32 each = 0; each < (operands); ++each) {                            \
        addresses[each] += within * u64(p.loops[(first) + inward].stride[each]); \
      }                                                                          \
      rest = further;                                                            \
    }                                                                            \
  }

FUNCTION u32x4 bits32(u32 x) { return make_u32x4(x, 0u, 0u, 0u); }
FUNCTION u32x4 bits128(u64 low, u64 high) { return make_u32x4(u32(low), u32(low >> 32), u32(high), u32(high >> 32)); }
FUNCTION u32x4 bits64(u64 x) { return bits128(x, u64(0)); }
FUNCTION u64 low_half(u32x4 bits) { return u64(bits.x) | (u64(bits.y) << 32); }
FUNCTION u64 high_half(u32x4 bits) { return u64(bits.z) | (u64(bits.w) << 32); }

FUNCTION u32x4 load_bits(u64 address, i32 bytes) {
  if (bytes == 1) return bits32(u32(AT(u8, address, 0)));
  if (bytes == 2) return bits32(u32(AT(u16, address, 0)));
  if (bytes == 4) return bits32(AT(u32, address, 0));
  if (bytes == 8) return bits64(AT(u64, address, 0));
  return load_wide(address);
}

FUNCTION void store_bits(u64 address, i32 bytes, u32x4 bits) {
  if (bytes == 1) {
    AT(u8, address, 0) = u8(bits.x);
  } else if (bytes == 2) {
    AT(u16, address, 0) = u16(bits.x);
  } else if (bytes == 4) {
    AT(u32, address, 0) = bits.x;
  } else if (bytes == 8) {
    AT(u64, address, 0) = low_half(bits);
  } else {
    store_wide(address, bits);
  }
}

FUNCTION u32 low_bytes(u32 word, i32 bytes) { return bytes >= 4 ? word : word & ((1u << (8 * (bytes & 3))) - 1u); }

// Element number `index` of a pack.
FUNCTION u32x4 element_of(u32x4 pack, i32 bytes, i32 index) {
  if (VECTOR == 1) return pack;
  if (bytes == 8) return bits64(index == 0 ? low_half(pack) : high_half(pack));
  const i32 at = index * bytes;
  const u32 word = at < 8 ? (at < 4 ? pack.x : pack.y) : (at < 12 ? pack.z : pack.w);
  return bits32(low_bytes(word >> (8 * (at & 3)), bytes));
}

// A pack with element number `index`, which was zero, set.
FUNCTION u32x4 with_element(u32x4 pack, i32 bytes, i32 index, u32x4 element) {
  if (VECTOR == 1) return element;
  if (bytes == 8) {
    return index == 0 ? make_u32x4(element.x, element.y, pack.z, pack.w)
                      : make_u32x4(pack.x, pack.y, element.x, element.y);
  }
  const i32 at = index * bytes;
  const u32 word = low_bytes(element.x, bytes) << (8 * (at & 3));
  return make_u32x4(pack.x | (at >> 2 == 0 ? word : 0u), pack.y | (at >> 2 == 1 ? word : 0u),
                    pack.z | (at >> 2 == 2 ? word : 0u), pack.w | (at >> 2 == 3 ? word : 0u));
}

// The first `valid` of VECTOR elements, and zeros after them. Nothing here needs the loaded values when the pack is
// whole, so the loads of several calls are in flight together.
FUNCTION u32x4 load_pack(u64 address, i64 stride, i32 bytes, i32 access, i32 valid) {
  if (access == ACCESS_PACKED && valid >= VECTOR) return load_bits(address, bytes * VECTOR);
  const i64 step = access == ACCESS_PACKED ? i64(bytes) : stride;
  u32x4 pack = bits32(0u);
  UNROLL
  for (i32 i = 0; i < VECTOR; ++i) {
    if (i < valid) pack = with_element(pack, bytes, i, load_bits(address + u64(i64(i) * step), bytes));
  }
  return pack;
}

FUNCTION void store_pack(u64 address, i64 stride, i32 bytes, i32 access, i32 valid, u32x4 pack) {
  if (access == ACCESS_PACKED && valid >= VECTOR) {
    store_bits(address, bytes * VECTOR, pack);
    return;
  }
  const i64 step = access == ACCESS_PACKED ? i64(bytes) : stride;
  UNROLL
  for (i32 i = 0; i < VECTOR; ++i) {
    if (i < valid) store_bits(address + u64(i64(i) * step), bytes, element_of(pack, bytes, i));
  }
}

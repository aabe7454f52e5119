// What a kernel with one compute type, T, includes: loading and storing elements of any dtype as that type.

#include "portable/dtypes.h"

#include "portable/conversions.h"

FUNCTION T load(u64 address, i32 dtype) { return decode(load_bits(address, bytes_of(dtype)), dtype); }
FUNCTION void store(u64 address, i32 dtype, T value) { store_bits(address, bytes_of(dtype), encode(value, dtype)); }

// Element number `index` of a pack, and a pack with that element set.
FUNCTION T unpack(u32x4 pack, i32 dtype, i32 index) { return decode(element_of(pack, bytes_of(dtype), index), dtype); }
FUNCTION u32x4 with_value(u32x4 pack, i32 dtype, i32 index, T value) {
  return with_element(pack, bytes_of(dtype), index, encode(value, dtype));
}

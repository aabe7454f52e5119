// Four neighbouring weights of a packed row, without their scale. Pruned ones are kept as DTYPE.

#include "portable/lowbit/parameters.h"

#include "portable/lowbit/codes.h"

struct Quad {
  T weight[4];
};

#if PACKING == PACKING_PRUNED

FUNCTION Quad quad_of(Weights weights, i64 row, i32 quad) {
  const u32 places = u32(AT(u8, weights.codes + u64(row * weights.codes_stride), quad >> 1)) >> (4 * (quad & 1));
  const u64 kept = weights.numbers + u64(row * weights.numbers_stride + i64(quad) * i64(2 * bytes_of(DTYPE)));
  const T first = load(kept, DTYPE);
  const T second = load(kept + u64(bytes_of(DTYPE)), DTYPE);
  Quad result;
  UNROLL
  for (u32 i = 0u; i < 4u; ++i)
    result.weight[i] = (places & 3u) == i ? first : ((places >> 2) & 3u) == i ? second : T(0);
  return result;
}

#else

// Both put the bits into an f32, which is quicker than converting.
FUNCTION f32 level_of(u32 code) {
#if PACKING == PACKING_FP6
  return fp6_level(code);
#else
  return from_bits((code & 255u) | 0x4B000000u) - f32(8388608 + INTEGER_BIAS);
#endif
}

#define GROUP_WORD(i) AT(u32, group, i)

FUNCTION Quad quad_of(Weights weights, i64 row, i32 quad) {
  const u64 group = weights.codes + u64(row * weights.codes_stride + i64((quad >> 3) * (4 * GROUP_WORDS)));
  const u32 codes = CODES_OF(GROUP_WORD, quad & 7);
  Quad result;
  UNROLL
  for (i32 i = 0; i < 4; ++i) result.weight[i] = T(level_of(codes >> (8 * i)));
  return result;
}

#endif

// Random elements that need no rejection. A block of four words gives VECTOR elements: four for f32 or raw bits, two
// for f64 or a bool, one for an integer. A thread takes DRAW_STEPS blocks, a workgroup's width apart. The generator's
// multiplications bound it.

#include "portable/blocks.h"

#ifndef EXACT
#define DISTRIBUTION p.distribution
#endif

// The elements of one block, as a pack.
FUNCTION u32x4 draw(Words words, u64 first_bits, u64 second_bits, u64 third_bits, i32 distribution, i32 dtype) {
  T values[VECTOR];
#if COMPUTE == DTYPE_U32
  UNROLL
  for (i32 i = 0; i < 4; ++i) values[i] = words.word[i];
#elif COMPUTE == DTYPE_U64 && VECTOR == 1
  values[0] = bounded_integer(words, first_bits, second_bits);
#elif COMPUTE == DTYPE_U64
  UNROLL
  for (i32 i = 0; i < 2; ++i) values[i] = bernoulli_trial(words.word[2 * i], words.word[2 * i + 1], first_bits);
#else
  const T location = decode_part(bits64(first_bits), COMPUTE);
  const T scale = decode_part(bits64(second_bits), COMPUTE);
  const T highest = decode_part(bits64(third_bits), COMPUTE);
  if (distribution == DISTRIBUTION_NORMAL) {
#if COMPUTE == DTYPE_F32
    normal_pair_f32(words.word[0], words.word[1], location, scale, values[0], values[1]);
    normal_pair_f32(words.word[2], words.word[3], location, scale, values[2], values[3]);
#else
    normal_pair_f64(words, location, scale, values[0], values[1]);
#endif
  } else {
    const bool is_uniform = distribution == DISTRIBUTION_UNIFORM;
    const bool is_two_sided = distribution == DISTRIBUTION_LAPLACE;
    UNROLL
    for (i32 i = 0; i < VECTOR; ++i) {
#if COMPUTE == DTYPE_F32
      values[i] = is_uniform ? uniform_f32(words.word[i], location, scale, highest)
                             : exponential_f32(words.word[i], location, scale, is_two_sided);
#else
      values[i] = is_uniform ? uniform_f64(words.word[2 * i], words.word[2 * i + 1], location, scale, highest)
                             : exponential_f64(words.word[2 * i], words.word[2 * i + 1], location, scale, is_two_sided);
#endif
    }
  }
#endif
  u32x4 pack = bits32(0u);
  UNROLL
  for (i32 i = 0; i < VECTOR; ++i) pack = with_value(pack, dtype, i, values[i]);
  return pack;
}

PARAMS_FROM(DrawParameters)

KERNEL(256) {
  const i32 bytes = bytes_of(OUT_DTYPE);
  const u64 first_block = u64(group_id) * u64(256 * DRAW_STEPS) + u64(local_id);
  const i32 left = how_many(p.count - i64(first_block) * i64(VECTOR), 256 * DRAW_STEPS * VECTOR);
  UNROLL_IF_EXACT
  for (i32 step = 0; step < DRAW_STEPS; ++step) {
    const u64 block = first_block + u64(256 * step);
    const i32 valid = left - 256 * step * VECTOR;
    store_pack(p.target + block * u64(VECTOR * bytes), i64(bytes), bytes, OUT_ACCESS, valid,
               draw(BLOCK(block, valid > 0), p.parameter[0], p.parameter[1], p.parameter[2], DISTRIBUTION, OUT_DTYPE));
  }
}

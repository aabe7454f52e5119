// Random elements from Philox. A block of four words gives VECTOR elements: four for f32 or raw bits,
// two for f64, one for an integer. A thread takes RANDOM_STEPS blocks, a workgroup's width apart. The generator's
// multiplications bound it.

#include "portable/elements.h"

#include "math/random.h"

#ifdef EXACT
#define OUT_ACCESS ACCESS_PACKED
#else
#define IS_NORMAL p.is_normal
#define OUT_DTYPE p.out_dtype
#define OUT_ACCESS ACCESS_STRIDED
#endif

// The elements of one block, as a pack.
FUNCTION u32x4 draw(Words words, u64 first_bits, u64 second_bits, u64 third_bits, bool is_normal, i32 dtype) {
  T values[VECTOR];
#if COMPUTE == DTYPE_U32
  UNROLL
  for (i32 i = 0; i < 4; ++i) values[i] = words.word[i];
#elif COMPUTE == DTYPE_U64
  values[0] = bounded_integer(words, first_bits, second_bits);
#else
  const T location = decode_part(bits64(first_bits), COMPUTE);
  const T scale = decode_part(bits64(second_bits), COMPUTE);
  const T highest = decode_part(bits64(third_bits), COMPUTE);
#if COMPUTE == DTYPE_F32
  if (is_normal) {
    normal_pair_f32(words.word[0], words.word[1], location, scale, values[0], values[1]);
    normal_pair_f32(words.word[2], words.word[3], location, scale, values[2], values[3]);
  } else {
    UNROLL
    for (i32 i = 0; i < 4; ++i) values[i] = uniform_f32(words.word[i], location, scale, highest);
  }
#else
  if (is_normal) {
    normal_pair_f64(words, location, scale, values[0], values[1]);
  } else {
    values[0] = uniform_f64(words.word[0], words.word[1], location, scale, highest);
    values[1] = uniform_f64(words.word[2], words.word[3], location, scale, highest);
  }
#endif
#endif
  u32x4 pack = bits32(0u);
  UNROLL
  for (i32 i = 0; i < VECTOR; ++i) pack = with_value(pack, dtype, i, values[i]);
  return pack;
}

PARAMS_FROM(RandomParameters)

KERNEL(256) {
  const i32 bytes = bytes_of(OUT_DTYPE);
  const u64 first_block = u64(group_id) * u64(256 * RANDOM_STEPS) + u64(local_id);
  const i32 left = how_many(p.count - i64(first_block) * i64(VECTOR), 256 * RANDOM_STEPS * VECTOR);
  UNROLL_IF_EXACT
  for (i32 step = 0; step < RANDOM_STEPS; ++step) {
    const u64 block = first_block + u64(256 * step);
    const u64 counter = p.counter_low + block;
    const Words words = philox(p.key, counter, p.counter_high + (counter < p.counter_low ? u64(1) : u64(0)));
    store_pack(p.target + block * u64(VECTOR * bytes), i64(bytes), bytes, OUT_ACCESS, left - 256 * step * VECTOR,
               draw(words, p.parameter[0], p.parameter[1], p.parameter[2], IS_NORMAL != 0, OUT_DTYPE));
  }
}

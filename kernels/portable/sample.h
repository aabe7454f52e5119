// Random elements that are drawn by rejection. A block gives VECTOR elements: two gamma draws, or one count. A thread
// takes DRAW_STEPS blocks, a workgroup's width apart. Arithmetic bounds it, and a subgroup repeats an attempt until all
// of its threads have succeeded.

#include "portable/blocks.h"

#define TIER TIER_SPECIAL
#include "math/special/special.h"

#include "math/samplers.h"

#ifndef EXACT
#define SAMPLER p.method
#define HAS_VECTORS 1
#endif

FUNCTION T parameter_at(u64 parameter, u64 period, u64 element) {
  if (HAS_VECTORS == 0 || period == u64(0)) return decode_part(bits64(parameter), COMPUTE);
  return AT(T, parameter, element - quotient(element, period) * period);
}

PARAMS_FROM(SampleParameters)

KERNEL(256) {
  const i32 bytes = bytes_of(OUT_DTYPE);
  const u64 first_block = u64(group_id) * u64(256 * DRAW_STEPS) + u64(local_id);
  const i32 left = how_many(p.count - i64(first_block) * i64(VECTOR), 256 * DRAW_STEPS * VECTOR);
  NO_UNROLL
  for (i32 step = 0; step < DRAW_STEPS && 256 * step * VECTOR < left; ++step) {
    const u64 block = first_block + u64(256 * step);
    const u64 element = block * u64(VECTOR);
    const Words origin = BLOCK(block, true);
    const T first = parameter_at(p.parameter[0], p.period[0], element);
    const T second = parameter_at(p.parameter[1], p.period[1], element);
#if VECTOR == 2
    T a = T(not_a_number_f32());
    T b = a;
    gamma_pair(origin, 0u, first, parameter_at(p.parameter[0], p.period[0], element + u64(1)), second,
               SAMPLER == SAMPLER_LOG_GAMMA, a, b);
    const u32x4 pack = with_value(with_value(bits32(0u), OUT_DTYPE, 0, a), OUT_DTYPE, 1, b);
#else
    const T count = SAMPLER == SAMPLER_POISSON ? poisson_draw(origin, first) : binomial_draw(origin, first, second);
    const u32x4 pack = encode(count, OUT_DTYPE);
#endif
    store_pack(p.target + element * u64(bytes), i64(bytes), bytes, OUT_ACCESS, left - 256 * step * VECTOR, pack);
  }
}

// Points of a Sobol or a Halton sequence, a coordinate to a thread. The digits of a point's index bound it.

#include "portable/elements.h"

#include "math/sequences.h"
#include "portable/random_parameters.h"

PARAMS_FROM(SequenceParameters)

KERNEL(256) {
  if (global_id >= p.count) return;
  const u64 row = quotient(global_id, p.dimensions);
  const u64 column = global_id - row * p.dimensions;
  const u32 index = p.skip + u32(row);
  T value;
  if (p.is_sobol != 0) {
    u32 digits = 0u;
    u64 place = column;
    for (u32 rest = gray_code(index); rest != 0u; rest >>= 1) {
      if ((rest & 1u) != 0u) digits ^= AT(u32, p.table, place);
      place += p.dimensions;
    }
    value = T(digits) * T(power_of_two_f32(-32));
  } else {
    const Fraction fraction = radical_inverse(index, AT(u32, p.table, column));
    value = T(fraction.numerator) / T(fraction.denominator);
  }
  store(p.target + global_id * u64(bytes_of(p.out_dtype)), p.out_dtype,
        smaller(value, decode_part(bits64(p.highest), COMPUTE)));
}

// The arithmetic of a softmax that sees its scores a few at a time (Milakov and Gimelshein, 2018): weights are
// relative to the highest score so far, and what has been summed is scaled down whenever that rises.
//
// A maximum may drop a NaN, which reaches the result through its own weight.

#include "portable/attention_parameters.h"

FUNCTION T no_score() { return T(from_bits(0xFF800000u)); }

// What to subtract from scores. While all are masked it must not be their maximum, or their weights would be NaN.
FUNCTION T base_of(T peak) { return peak == no_score() ? T(0) : peak; }

// A mask is bool, f16, bf16 or of the compute type.
FUNCTION T masked(T score, u64 address, i32 dtype) {
  if (dtype == DTYPE_BOOL) return u32(AT(u8, address, 0)) != 0u ? score : no_score();
  if (dtype == COMPUTE) return score + AT(T, address, 0);
  const u32 bits = u32(AT(u16, address, 0));
  return score + T(dtype == DTYPE_F16 ? decode_f16(bits) : decode_bf16(bits));
}

FUNCTION T normalized(T sum, T total) { return is_nonzero(total) ? sum / total : T(0); }

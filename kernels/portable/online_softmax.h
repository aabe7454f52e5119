// The arithmetic of a softmax that sees its scores a few at a time (Milakov and Gimelshein, 2018): weights are
// relative to the highest score so far, and what has been summed is scaled down whenever that rises.
//
// A maximum may drop a NaN, which reaches the result through its own weight.

#include "portable/attention_parameters.h"

FUNCTION T no_score() { return T(from_bits(0xFF800000u)); }

// What to subtract from scores. While all are masked it must not be their maximum, or their weights would be NaN.
FUNCTION T base_of(T peak) { return peak == no_score() ? T(0) : peak; }

FUNCTION T normalized(T sum, T total) { return is_nonzero(total) ? sum / total : T(0); }

// From the words of a group of 32 weights to a word with the codes of four, one in each byte. docs/lowbit.md has the
// layouts.

#include "math/fp6.h"

#define GROUP_WORDS (PACKING == PACKING_FP6 ? 6 : PACKING == PACKING_INT8 ? 8 : 4)
#define INTEGER_BIAS (PACKING == PACKING_INT8 ? 128 : 8)
#define FP6_BITS 0x9F9F9F9Fu

// For quad number `quad`, from 0 to 7. `WORD(i)` reads the group.
#if PACKING == PACKING_FP6
#define CODES_OF(WORD, quad) \
  ((quad) < 6 ? WORD(quad) & FP6_BITS : fp6_from_spare_bits(WORD((quad)&1), WORD(2 + ((quad)&1)), WORD(4 + ((quad)&1))))
#elif PACKING == PACKING_INT8
#define CODES_OF(WORD, quad) WORD(quad)
#else
#define CODES_OF(WORD, quad) ((WORD((quad)&3) >> ((quad)&4)) & 0x0F0F0F0Fu)
#endif

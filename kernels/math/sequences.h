// Coordinates of low-discrepancy sequences, as exact fractions.

struct Fraction {
  u64 numerator;
  u64 denominator;
};

// The digits of `index` in `base`, mirrored about the point.
FUNCTION Fraction radical_inverse(u32 index, u32 base) {
  Fraction fraction = {u64(0), u64(1)};
  for (u32 rest = index; rest != 0u; rest /= base) {
    fraction.numerator = fraction.numerator * u64(base) + u64(rest % base);
    fraction.denominator *= u64(base);
  }
  return fraction;
}

// A Sobol coordinate is the exclusive or of the direction numbers that the bits of this choose, over 2^32.
FUNCTION u32 gray_code(u32 index) { return index ^ (index >> 1); }

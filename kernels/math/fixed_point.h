// Arithmetic on integers of 64 bits and more, and the reduction of huge angles that rests on it.

FUNCTION u64 join_words(u32 low, u32 high) { return (u64(high) << 32) | u64(low); }

FUNCTION i32 leading_zeros(u64 x) {
  const u32 high = u32(x >> 32);
  return high != 0u ? leading_zeros(high) : 32 + leading_zeros(u32(x));
}

// The upper half of the 128-bit product.
FUNCTION u64 multiply_high(u64 a, u64 b) {
  const u64 a_low = u64(u32(a));
  const u64 b_low = u64(u32(b));
  const u64 first = (a >> 32) * b_low + ((a_low * b_low) >> 32);
  const u64 second = a_low * (b >> 32) + u64(u32(first));
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

// The upper half of a 128-bit number after a left shift by 0 to 63.
FUNCTION u64 shifted_high(u64 high, u64 low, i32 count) { return (high << count) | ((low >> 1) >> (63 - count)); }

// An angle of `quadrant` quarter turns, plus or minus `magnitude` * 2^`exponent` radians, which is at most pi / 4.
struct ReducedAngle {
  u32 quadrant;
  bool negative;
  u64 magnitude;
  i32 exponent;
};

// Reduces `significand` * 2^`exponent` radians, for an exponent of -62 or more (Payne and Hanek, 1983). The digits of
// 2 / pi that would add whole turns are skipped, and the next 192 leave 64 good bits even for the f64 that lies
// closest to a multiple of pi / 2.
FUNCTION ReducedAngle reduce_huge_angle(u64 significand, i32 exponent) {
  const i32 first = (exponent + 62) >> 6;
  const i32 offset = (exponent + 62) & 63;
  const u64 digits_high = shifted_high(two_over_pi_words[first], two_over_pi_words[first + 1], offset);
  const u64 digits_middle = shifted_high(two_over_pi_words[first + 1], two_over_pi_words[first + 2], offset);
  const u64 digits_low = shifted_high(two_over_pi_words[first + 2], two_over_pi_words[first + 3], offset);

  // The angle in units of 2^-128 turns.
  const u64 middle = significand * digits_middle;
  const u64 turns_low = middle + multiply_high(significand, digits_low);
  const u64 carry = turns_low < middle ? u64(1) : u64(0);
  const u64 turns_high = significand * digits_high + multiply_high(significand, digits_middle) + carry;

  // The distance to the nearest quarter turn. Inverting the bits negates it, to within the last one.
  const bool negative = ((turns_high >> 61) & u64(1)) != u64(0);
  const u64 inversion = negative ? ~u64(0) : u64(0);
  const u64 high = shifted_high(turns_high, turns_low, 2) ^ inversion;
  const u64 low = (turns_low << 2) ^ inversion;
  const i32 zeros = leading_zeros(high | u64(1));

  ReducedAngle angle = {u32(turns_high >> 62) + (negative ? 1u : 0u), negative,
                        multiply_high(shifted_high(high, low, zeros), quarter_pi_word), -63 - zeros};
  return angle;
}

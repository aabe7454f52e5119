// Random bits, and the distributions that are drawn straight from them. It is included after math.h.
// Bits, uniform numbers and integers come out the same on every target, so nothing in them is fused.

struct Words {
  u32 word[4];
};

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011).
CONSTANT u32 philox_rounds = 10u;

FUNCTION Words philox_start(u64 counter_low, u64 counter_high) {
  Words words = {{u32(counter_low), u32(counter_low >> 32), u32(counter_high), u32(counter_high >> 32)}};
  return words;
}

FUNCTION Words philox_round(Words words, u64 key, u32 number) {
  const u32 key_low = u32(key) + number * 0x9E3779B9u;
  const u32 key_high = u32(key >> 32) + number * 0xBB67AE85u;
  Words next = {{multiply_high(0xCD9E8D57u, words.word[2]) ^ words.word[1] ^ key_low, 0xCD9E8D57u * words.word[2],
                 multiply_high(0xD2511F53u, words.word[0]) ^ words.word[3] ^ key_high, 0xD2511F53u * words.word[0]}};
  return next;
}

FUNCTION Words philox(u64 key, u64 counter_low, u64 counter_high) {
  Words words = philox_start(counter_low, counter_high);
  UNROLL
  for (u32 number = 0u; number < philox_rounds; ++number) words = philox_round(words, key, number);
  return words;
}

// Rounding can carry low + width * unit up to the excluded end, hence `highest`.
FUNCTION f32 uniform_f32(u32 word, f32 low, f32 width, f32 highest) {
  return smaller(low + width * (f32(i32(word >> 8)) * power_of_two_f32(-24)), highest);
}

// Box and Muller (1958), from a `unit` in (0, 1] and an angle of `turn` / 2^32 turns plus `extra` times that step.
// The angle's top bits are its quadrant, so its reduction is exact and free.
#define DEFINE_BOX_MULLER(real, step)                                                                \
  FUNCTION void box_muller(real unit, u32 turn, real extra, real mean, real stddev, OUT(real) first, \
                           OUT(real) second) {                                                       \
    const real radius = stddev * native_sqrt(real(-2) * normal_log(unit));                           \
    const i32 quadrant = i32((turn + 0x20000000u) >> 30);                                            \
    const real r = (real(i32(turn << 2) >> 2) + extra) * (step);                                     \
    first = multiply_add(radius, cos_in_quadrant(r, quadrant), mean);                                \
    second = multiply_add(radius, sin_in_quadrant(r, quadrant), mean);                               \
  }

DEFINE_BOX_MULLER(f32, half_pi_high_f32* power_of_two_f32(-30))

// In (0, 1]. Each word stands for the middle of its interval, so the logarithm is finite.
FUNCTION f32 positive_unit_f32(u32 word) { return (f32(i32(word >> 1)) + f32(0.5)) * power_of_two_f32(-31); }

// The tails end at 6.66 deviations.
FUNCTION void normal_pair_f32(u32 a, u32 b, f32 mean, f32 stddev, OUT(f32) first, OUT(f32) second) {
  box_muller(positive_unit_f32(a), b, f32(0.5), mean, stddev, first, second);
}

// If it `is_two_sided`, the bit that the unit leaves unused picks the side.
FUNCTION f32 exponential_f32(u32 word, f32 origin, f32 scale, bool is_two_sided) {
  const bool is_below = both(is_two_sided, (word & 1u) != 0u);
  return multiply_add(is_below ? scale : -scale, normal_log(positive_unit_f32(word)), origin);
}

#if HAS_F64
// The top 53 bits, as a fraction.
FUNCTION f64 unit_f64(u32 low_word, u32 high_word) {
  return f64(high_word) * power_of_two_f64(-32) + f64(i32(low_word >> 11)) * power_of_two_f64(-53);
}

FUNCTION f64 positive_unit_f64(u32 low_word, u32 high_word) {
  return unit_f64(low_word, high_word) + power_of_two_f64(-53);
}

FUNCTION f64 exponential_f64(u32 low_word, u32 high_word, f64 origin, f64 scale, bool is_two_sided) {
  const bool is_below = both(is_two_sided, (low_word & 1u) != 0u);
  return multiply_add(is_below ? scale : -scale, normal_log(positive_unit_f64(low_word, high_word)), origin);
}

FUNCTION f64 uniform_f64(u32 low_word, u32 high_word, f64 low, f64 width, f64 highest) {
  return smaller(low + width * unit_f64(low_word, high_word), highest);
}

DEFINE_BOX_MULLER(f64, half_pi_high_f64* power_of_two_f64(-30))

FUNCTION void normal_pair_f64(Words words, f64 mean, f64 stddev, OUT(f64) first, OUT(f64) second) {
  const f64 unit = positive_unit_f64(words.word[0], words.word[1]);
  box_muller(unit, words.word[3], f64(words.word[2]) * power_of_two_f64(-32), mean, stddev, first, second);
}
#endif
#undef DEFINE_BOX_MULLER

// low + floor(count * fraction), where the words, least significant first, are a 128-bit fraction and a count of 0
// means 2^64. No value is likelier than another by more than 2^-64 of its probability, so nothing is rejected.
FUNCTION u64 bounded_integer(Words words, u64 low, u64 count) {
  const u64 upper = join_words(words.word[2], words.word[3]);
  const u64 middle = upper * count;
  const bool carries = middle + multiply_high(join_words(words.word[0], words.word[1]), count) < middle;
  return low + (count == u64(0) ? upper : multiply_high(upper, count) + (carries ? u64(1) : u64(0)));
}

// 1 with the chance `threshold` / 2^63, and otherwise 0.
FUNCTION u64 bernoulli_trial(u32 low_word, u32 high_word, u64 threshold) {
  return (join_words(low_word, high_word) >> 1) < threshold ? u64(1) : u64(0);
}

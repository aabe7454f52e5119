// The distributions that are drawn by rejection. It is included after random.h and special/special.h.
//
// A draw's first attempt uses its block of the stream. Further attempts take Philox blocks keyed by that one, so what
// a draw consumes of the stream is fixed, and no draw depends on another.

// Each attempt succeeds more often than not, so this many never all fail.
CONSTANT u32 most_attempts = 100u;

FUNCTION Words attempt_words(Words origin, u32 attempt) {
  if (attempt == 0u) return origin;
  return philox(join_words(origin.word[0], origin.word[1]), u64(attempt), join_words(origin.word[2], origin.word[3]));
}

// What one attempt at two gamma draws needs: two standard normal numbers, and two in (0, 1].
FUNCTION void gamma_candidates(Words words, OUT(f32) normal_a, OUT(f32) normal_b, OUT(f32) unit_a, OUT(f32) unit_b) {
  normal_pair_f32(words.word[0], words.word[1], f32(0), f32(1), normal_a, normal_b);
  unit_a = positive_unit_f32(words.word[2]);
  unit_b = positive_unit_f32(words.word[3]);
}

#define real f32
#define TYPED(name) name##_f32
#include "math/gamma_sampler.h"

#if HAS_F64
FUNCTION void gamma_candidates(Words words, OUT(f64) normal_a, OUT(f64) normal_b, OUT(f64) unit_a, OUT(f64) unit_b) {
  normal_pair_f64(words, f64(0), f64(1), normal_a, normal_b);
  const Words more = attempt_words(words, most_attempts);
  unit_a = positive_unit_f64(more.word[0], more.word[1]);
  unit_b = positive_unit_f64(more.word[2], more.word[3]);
}

#define real f64
#define TYPED(name) name##_f64
#include "math/gamma_sampler.h"

// The logarithm of the Poisson distribution's chance of k. It is in Loader's form (2000), which does not cancel.
RARE_FUNCTION f64 log_poisson(f64 k, f64 mean) {
  if (k >= f64(7)) {
    return -k * log_deficit((mean - k) / k, mean / k) - stirling_error(k) - log_sqrt_two_pi_f64 -
           f64(0.5) * normal_log(k);
  }
  f64 ratio = f64(1);
  for (f64 factor = f64(1); factor <= k; factor += f64(1)) ratio *= mean / factor;
  return normal_log(ratio) - mean;
}

// A count with a mean under 10, by summing its chances. That of k + 1 is that of k times (rate - k decline) / (k + 1).
FUNCTION f64 small_count(Words origin, f64 chance_of_none, f64 rate, f64 decline, f64 most) {
  f64 rest = unit_f64(origin.word[0], origin.word[1]);
  f64 chance = chance_of_none;
  f64 k = f64(0);
  // Rounding can leave a little of `rest` that no term takes.
  while (rest >= chance && k < smaller(most, f64(100)) && chance > f64(1e-18)) {
    rest -= chance;
    chance *= multiply_add(-k, decline, rate) / (k + f64(1));
    k += f64(1);
  }
  return k;
}

// The hat of Hoermann's transformed rejection: "The transformed rejection method for generating Poisson random
// variables" and "The generation of binomial random variates" (1993).
struct Hat {
  f64 a;
  f64 b;
  f64 centre;
  f64 squeeze;
};

// Gives a candidate, and says whether the squeeze accepts it. If not, it stands if its chance is at least `height`,
// in the hat's scale.
FUNCTION bool propose(Hat hat, Words words, OUT(f64) k, OUT(f64) height) {
  const f64 u = unit_f64(words.word[0], words.word[1]) - f64(0.5) + power_of_two_f64(-54);
  const f64 v = positive_unit_f64(words.word[2], words.word[3]);
  const f64 margin = f64(0.5) - native_abs(u);
  const f64 whole = native_floor(hat.centre);
  k = whole + native_floor(multiply_add((hat.a + hat.a) / margin + hat.b, u, hat.centre - whole));
  height = v / (hat.a / (margin * margin) + hat.b);
  return margin >= f64(0.07) && v <= hat.squeeze;
}

FUNCTION f64 poisson_draw(Words origin, f64 mean) {
  if (mean < f64(10)) return small_count(origin, nc_exp(-mean), mean, f64(0), f64(100));
  const f64 b = f64(0.931) + f64(2.53) * native_sqrt(mean);
  const Hat hat = {f64(-0.059) + f64(0.02483) * b, b, mean + f64(0.43), f64(0.9277) - f64(3.6224) / (b - f64(2))};
  const f64 scale = f64(1.1239) + f64(1.1328) / (b - f64(3.4));
  NO_UNROLL
  for (u32 attempt = 0u; attempt < most_attempts; ++attempt) {
    f64 k, height;
    if (propose(hat, attempt_words(origin, attempt), k, height)) return k;
    if (k >= f64(0) && normal_log(height * scale) <= log_poisson(k, mean)) return k;
  }
  return native_floor(mean);
}

// For a chance of one half at most.
FUNCTION f64 rarer_outcomes(Words origin, f64 n, f64 chance) {
  const f64 mean = n * chance;
  const f64 odds = chance / (f64(1) - chance);
  if (mean < f64(10)) return small_count(origin, nc_exp(n * nc_log1p(-chance)), n * odds, odds, n);
  const f64 deviation = native_sqrt(mean * (f64(1) - chance));
  const f64 b = f64(1.15) + f64(2.53) * deviation;
  const Hat hat = {f64(-0.0873) + f64(0.0248) * b + f64(0.01) * chance, b, mean + f64(0.5), f64(0.92) - f64(4.2) / b};
  const f64 scale = (f64(2.83) + f64(5.1) / b) * deviation;
  const f64 mode = native_floor(mean + chance);
  NO_UNROLL
  for (u32 attempt = 0u; attempt < most_attempts; ++attempt) {
    f64 k, height;
    const bool is_squeezed = propose(hat, attempt_words(origin, attempt), k, height);
    if (k < f64(0) || k > n) continue;
    if (is_squeezed) return k;
    // The chance of k over that of the mode. Either is proportional to the Poisson chances of its two counts.
    f64 log_ratio = f64(0);
    NO_UNROLL
    for (i32 i = 0; i < 4; ++i) {
      const f64 count = i < 2 ? k : mode;
      const f64 term = log_poisson((i & 1) == 0 ? count : n - count, (i & 1) == 0 ? mean : n - mean);
      log_ratio += i < 2 ? term : -term;
    }
    if (normal_log(height * scale) <= log_ratio) return k;
  }
  return mode;
}

FUNCTION f64 binomial_draw(Words origin, f64 n, f64 chance) {
  const f64 count = rarer_outcomes(origin, n, smaller(chance, f64(1) - chance));
  return chance > f64(0.5) ? n - count : count;
}
#endif

#include "backend/engines.hpp"

#include <array>

namespace numcore {
namespace {

using math::EngineWords;
using random::Engine;

/// NumPy's `SeedSequence(seed)`, after O'Neill's `seed_seq_fe`, so that the stream is that of `PCG64(seed)`.
EngineWords hashed_seed(std::uint64_t seed) {
  std::uint32_t factor = 0x43B0D7E5;
  const auto hash = [&](std::uint32_t value, std::uint32_t multiplier) {
    value ^= factor;
    factor *= multiplier;
    value *= factor;
    return value ^ value >> 16;
  };
  constexpr std::uint32_t inward = 0x931E8875;
  constexpr std::uint32_t outward = 0x58F38DED;
  std::array<std::uint32_t, 4> pool{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)};
  for (std::uint32_t& word : pool) word = hash(word, inward);
  for (const std::uint32_t& source : pool) {
    for (std::uint32_t& target : pool) {
      if (&target == &source) continue;
      target = 0xCA01F9DD * target - 0x4973F715 * hash(source, inward);
      target ^= target >> 16;
    }
  }
  factor = 0x8B51F9DD;
  EngineWords words{};
  for (std::size_t i = 0; i < 8; ++i) words.word[i / 2] |= std::uint64_t{hash(pool[i % 4], outward)} << (i % 2 * 32);
  return words;
}

EngineWords seeded_pcg(std::uint64_t seed) {
  const auto [start_high, start_low, stream_high, stream_low] = hashed_seed(seed).word;
  const EngineWords start{{start_low, start_high, stream_low << 1 | 1, stream_high << 1 | stream_low >> 63}};
  const EngineWords add_increment{{1, 0, 1, 0}};
  return math::pcg_jump(math::pcg_jump(start, add_increment), math::pcg_step());
}

/// By SplitMix64, as the engine's authors advise.
EngineWords seeded_xoshiro(std::uint64_t seed) {
  EngineWords state{};
  for (std::uint64_t& word : state.word) {
    word = seed += 0x9E3779B97F4A7C15;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    word ^= word >> 31;
  }
  return state;
}

/// x -> a x + g c, done twice, is x -> a a x + (a g + g) c.
EngineWords doubled_pcg(const EngineWords& jump) {
  const auto [a_low, a_high, g_low, g_high] = jump.word;
  const EngineWords a = math::pcg_jump({{a_low, a_high, 0, 0}}, jump);
  const EngineWords g = math::pcg_jump({{g_low, g_high, 1, 0}}, jump);
  return {{a.word[0], a.word[1], g.word[0], g.word[1]}};
}

/// The square of a polynomial, modulo the characteristic polynomial of the engine's step.
EngineWords doubled_xoshiro(const EngineWords& jump) {
  constexpr EngineWords modulus{{0x9D116F2BB0F0F001, 0x0280002BCEFD1A5E, 0x04B4EDCF26259F85, 0x0003C03C3F3ECB19}};
  EngineWords square{};
  for (int bit = 255; bit >= 0; --bit) {
    const bool overflows = square.word[3] >> 63 != 0;
    const bool adds = (jump.word[bit / 64] >> bit % 64 & 1) != 0;
    for (int i = 3; i >= 0; --i) {
      const std::uint64_t raised = square.word[i] << 1 | (i > 0 ? square.word[i - 1] >> 63 : 0);
      square.word[i] = raised ^ (overflows ? modulus.word[i] : 0) ^ (adds ? jump.word[i] : 0);
    }
  }
  return square;
}

using Jumps = std::array<EngineWords, 128>;

/// A block is two steps.
Jumps jumps_from(EngineWords step, EngineWords (*doubled)(const EngineWords&)) {
  Jumps jumps{};
  for (EngineWords& jump : jumps) jump = step = doubled(step);
  return jumps;
}

}  // namespace

const EngineWords& jump_over(Engine engine, int exponent) {
  static const Jumps pcg = jumps_from(math::pcg_step(), doubled_pcg);
  static const Jumps xoshiro = jumps_from({{2, 0, 0, 0}}, doubled_xoshiro);
  return (engine == Engine::pcg64 ? pcg : xoshiro)[static_cast<std::size_t>(exponent)];
}

EngineWords state_at(const RandomStream& stream, Counter counter) {
  const bool is_pcg = stream.engine == Engine::pcg64;
  EngineWords state = is_pcg ? seeded_pcg(stream.seed) : seeded_xoshiro(stream.seed);
  for (int bit = 0; bit < 128; ++bit) {
    if (((bit < 64 ? counter.low : counter.high) >> bit % 64 & 1) == 0) continue;
    const EngineWords& jump = jump_over(stream.engine, bit);
    state = is_pcg ? math::pcg_jump(state, jump) : math::xoshiro_jump(state, jump);
  }
  return state;
}

}  // namespace numcore

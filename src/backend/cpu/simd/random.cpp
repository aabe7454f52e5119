// The blocks of the counter-based engines, and the draws made from any engine's, a block to a SIMD lane.

#include <cstring>

#include "backend/cpu/samplers.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

using math::block_of;
using math::set_block;
using math::Words;

template <class T>
struct Parameters {
  T first, second, third;
};

struct Bits {
  using T = std::uint32_t;
  static constexpr int per_block = 4;
  static void draw(const Words& words, Parameters<T>, T* out) {
    for (int i = 0; i < per_block; ++i) out[i] = words.word[i];
  }
};

struct Integers {
  using T = std::uint64_t;
  static constexpr int per_block = 1;
  static void draw(const Words& words, Parameters<T> range, T* out) {
    *out = math::bounded_integer(words, range.first, range.second);
  }
};

struct Bernoulli {
  using T = std::uint64_t;
  static constexpr int per_block = 2;
  static void draw(const Words& words, Parameters<T> chance, T* out) {
    out[0] = math::bernoulli_trial(words.word[0], words.word[1], chance.first);
    out[1] = math::bernoulli_trial(words.word[2], words.word[3], chance.first);
  }
};

template <class Real>
struct Uniform {
  using T = Real;
  static constexpr int per_block = sizeof(Words) / sizeof(T);
  static void draw(const Words& words, Parameters<T> range, T* out) {
    const auto [low, width, highest] = range;
    for (int i = 0; i < per_block; ++i) {
      if constexpr (std::is_same_v<T, float>) {
        out[i] = math::uniform_f32(words.word[i], low, width, highest);
      } else {
        out[i] = math::uniform_f64(words.word[2 * i], words.word[2 * i + 1], low, width, highest);
      }
    }
  }
};

template <class Real>
struct Normal {
  using T = Real;
  static constexpr int per_block = sizeof(Words) / sizeof(T);
  static void draw(const Words& words, Parameters<T> moments, T* out) {
    if constexpr (std::is_same_v<T, float>) {
      math::normal_pair_f32(words.word[0], words.word[1], moments.first, moments.second, out[0], out[1]);
      math::normal_pair_f32(words.word[2], words.word[3], moments.first, moments.second, out[2], out[3]);
    } else {
      math::normal_pair_f64(words, moments.first, moments.second, out[0], out[1]);
    }
  }
};

template <class Real, bool TwoSided>
struct Exponential {
  using T = Real;
  static constexpr int per_block = sizeof(Words) / sizeof(T);
  [[gnu::always_inline]] static void draw(const Words& words, Parameters<T> given, T* out) {
    UNROLL
    for (int i = 0; i < per_block; ++i) {
      if constexpr (std::is_same_v<T, float>) {
        out[i] = math::exponential_f32(words.word[i], given.first, given.second, TwoSided);
      } else {
        out[i] = math::exponential_f64(words.word[2 * i], words.word[2 * i + 1], given.first, given.second, TwoSided);
      }
    }
  }
};

[[gnu::always_inline]] inline Words counter_words(Counter first, int i) {
  const std::uint64_t low = first.low + static_cast<std::uint64_t>(i);
  return math::philox_start(low, first.high + (low < first.low ? 1 : 0));
}

/// A round at a time: given all ten in one loop, GCC widens the lanes to 64 bits and is several times slower.
void philox_loop(std::uint64_t seed, Counter first, BlockRun& run) {
  const int count = run.count;
  NUMCORE_INDEPENDENT
  for (int i = 0; i < count; ++i) set_block(run, i, counter_words(first, i));
  for (std::uint32_t round = 0; round < math::philox_rounds; ++round) {
    NUMCORE_INDEPENDENT
    for (int i = 0; i < count; ++i) set_block(run, i, math::philox_round(block_of(run, i), seed, round));
  }
}

void threefry_loop(std::uint64_t seed, Counter first, BlockRun& run) {
  const int count = run.count;
  NUMCORE_INDEPENDENT
  for (int i = 0; i < count; ++i) {
    const std::uint64_t low = first.low + static_cast<std::uint64_t>(i);
    set_block(run, i, math::threefry(seed, low, first.high + (low < first.low ? 1 : 0)));
  }
}

template <class Method>
void draw_loop(const BlockRun& run, const ElementBits* bits, void* out) {
  using T = typename Method::T;
  Parameters<T> parameters;
  std::memcpy(&parameters.first, &bits[0], sizeof(T));
  std::memcpy(&parameters.second, &bits[1], sizeof(T));
  std::memcpy(&parameters.third, &bits[2], sizeof(T));
  const int count = run.count;
  NUMCORE_INDEPENDENT
  for (int i = 0; i < count; ++i)
    Method::draw(block_of(run, i), parameters, static_cast<T*>(out) + i * Method::per_block);
}

/// Every first attempt in SIMD lanes, and then the few that failed one by one.
template <class T, bool Logarithm>
void gamma_loop(const BlockRun& run, const void* first, const void* second, void* results) {
  const T* shapes = static_cast<const T*>(first);
  const T scale = *static_cast<const T*>(second);
  T* out = static_cast<T*>(results);
  const int count = run.count;
  T normals[2 * BlockRun::capacity];
  T units[2 * BlockRun::capacity];
  NUMCORE_INDEPENDENT
  for (int i = 0; i < count; ++i) {
    math::gamma_candidates(block_of(run, i), normals[2 * i], normals[2 * i + 1], units[2 * i], units[2 * i + 1]);
  }
  NUMCORE_INDEPENDENT
  for (int i = 0; i < 2 * count; ++i) out[i] = math::gamma_attempt(shapes[i], scale, Logarithm, normals[i], units[i]);
  for (int i = 0; i < 2 * count; i += 2) {
    if (!__builtin_isunordered(out[i], out[i + 1])) continue;
    math::gamma_pair(block_of(run, i / 2), 1, shapes[i], shapes[i + 1], scale, Logarithm, out[i], out[i + 1]);
  }
}

template <class... Methods>
consteval ByDType<DrawLoop> draw_loops() {
  ByDType<DrawLoop> table;
  ((table.entries[static_cast<std::size_t>(dtype_of<typename Methods::T>)] = draw_loop<Methods>), ...);
  return table;
}

template <bool Logarithm>
consteval ByDType<SampleLoop> gamma_loops() {
  ByDType<SampleLoop> table;
  table.entries[static_cast<std::size_t>(f32)] = gamma_loop<float, Logarithm>;
  table.entries[static_cast<std::size_t>(f64)] = gamma_loop<double, Logarithm>;
  return table;
}

}  // namespace

constinit const RandomLoops random_loops{
    .philox = philox_loop,
    .threefry = threefry_loop,
    .draw = {draw_loops<Bits>(), draw_loops<Uniform<float>, Uniform<double>>(),
             draw_loops<Normal<float>, Normal<double>>(),
             draw_loops<Exponential<float, false>, Exponential<double, false>>(),
             draw_loops<Exponential<float, true>, Exponential<double, true>>(), draw_loops<Integers>(),
             draw_loops<Bernoulli>()},
    .gamma = gamma_loops<false>(),
    .log_gamma = gamma_loops<true>(),
};

}  // namespace numcore::cpu::NUMCORE_ISA

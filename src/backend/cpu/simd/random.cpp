// Philox blocks and the draws made from them, a block to a SIMD lane.

#include <cstring>

#include "backend/cpu/simd/target.hpp"

namespace numcore::math {
#include "math/random.h"
}  // namespace numcore::math

namespace numcore::cpu::NUMCORE_ISA {
namespace {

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

/// The blocks that are generated before any is drawn from. Two short loops fit the registers, where one would not.
constexpr int run = 64;
using WordRows = std::uint32_t[4][run];

void generate(std::uint64_t key, std::uint64_t low, std::uint64_t high, WordRows& rows, int blocks) {
  NUMCORE_INDEPENDENT
  for (int block = 0; block < blocks; ++block) {
    const Words words = math::philox(key, low + static_cast<std::uint64_t>(block), high);
    for (int i = 0; i < 4; ++i) rows[i][block] = words.word[i];
  }
}

template <class Method>
void random_loop(std::uint64_t key, Counter counter, const ElementBits* bits, void* out, Index blocks) {
  using T = typename Method::T;
  Parameters<T> parameters;
  std::memcpy(&parameters.first, &bits[0], sizeof(T));
  std::memcpy(&parameters.second, &bits[1], sizeof(T));
  std::memcpy(&parameters.third, &bits[2], sizeof(T));
  for (Index start = 0; start < blocks; start += run) {
    const auto count = static_cast<int>(least<Index>(run, blocks - start));
    alignas(vector_bytes) WordRows rows;
    generate(key, counter.low + static_cast<std::uint64_t>(start), counter.high, rows, count);
    T* draws = static_cast<T*>(out) + start * Method::per_block;
    NUMCORE_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      Method::draw({{rows[0][i], rows[1][i], rows[2][i], rows[3][i]}}, parameters, draws + i * Method::per_block);
    }
  }
}

template <class... Methods>
consteval ByDType<RandomLoop> loops_for() {
  ByDType<RandomLoop> table;
  ((table.entries[static_cast<std::size_t>(dtype_of<typename Methods::T>)] = random_loop<Methods>), ...);
  return table;
}

}  // namespace

// In the order of `Distribution`.
constinit const RandomTable random_loops{
    loops_for<Bits>(),
    loops_for<Uniform<float>, Uniform<double>>(),
    loops_for<Normal<float>, Normal<double>>(),
    loops_for<Integers>(),
};

}  // namespace numcore::cpu::NUMCORE_ISA

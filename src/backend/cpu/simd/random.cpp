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

/// Consecutive Philox blocks, with a row for each of the four words.
class Run {
 public:
  static constexpr int capacity = 128;

  /// A round at a time: given all ten in one loop, GCC widens the lanes to 64 bits and is several times slower.
  Run(std::uint64_t key, std::uint64_t low, std::uint64_t high, int blocks) {
    NUMCORE_INDEPENDENT
    for (int i = 0; i < blocks; ++i) set(i, math::philox_start(low + static_cast<std::uint64_t>(i), high));
    for (std::uint32_t round = 0; round < math::philox_rounds; ++round) {
      NUMCORE_INDEPENDENT
      for (int i = 0; i < blocks; ++i) set(i, math::philox_round((*this)[i], key, round));
    }
  }

  Words operator[](int block) const { return {{rows_[0][block], rows_[1][block], rows_[2][block], rows_[3][block]}}; }

 private:
  void set(int block, const Words& words) {
    for (int i = 0; i < 4; ++i) rows_[i][block] = words.word[i];
  }

  alignas(vector_bytes) std::uint32_t rows_[4][capacity];
};

template <class Method>
void random_loop(std::uint64_t key, Counter counter, const ElementBits* bits, void* out, Index blocks) {
  using T = typename Method::T;
  Parameters<T> parameters;
  std::memcpy(&parameters.first, &bits[0], sizeof(T));
  std::memcpy(&parameters.second, &bits[1], sizeof(T));
  std::memcpy(&parameters.third, &bits[2], sizeof(T));
  for (Index start = 0; start < blocks; start += Run::capacity) {
    const auto count = static_cast<int>(least<Index>(Run::capacity, blocks - start));
    const Run run(key, counter.low + static_cast<std::uint64_t>(start), counter.high, count);
    T* draws = static_cast<T*>(out) + start * Method::per_block;
    NUMCORE_INDEPENDENT
    for (int i = 0; i < count; ++i) Method::draw(run[i], parameters, draws + i * Method::per_block);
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

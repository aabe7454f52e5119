// The CPU's kernels and inner loops for random_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/random_primitives.hpp"

namespace numcore::cpu {

inline constexpr std::array random_kernels{Kernel{"random", Primitive::random}, Kernel{"sample", Primitive::random},
                                           Kernel{"sequence", Primitive::random}};

/// Consecutive blocks of a stream, with a row for each of the four words, so that a block goes to a SIMD lane.
struct BlockRun {
  static constexpr int capacity = 128;
  alignas(64) std::uint32_t rows[4][capacity];
  int count;
};

/// Fills a run of a counter-based engine, whose first block is at `first`.
using CounterLoop = void (*)(std::uint64_t seed, Counter first, BlockRun& run);
using DrawLoop = void (*)(const BlockRun& run, const ElementBits* parameters, void* out);
/// The two arrays have a parameter for each element.
using SampleLoop = void (*)(const BlockRun& run, const void* first, const void* second, void* out);

struct RandomLoops {
  CounterLoop philox;
  CounterLoop threefry;
  std::array<ByDType<DrawLoop>, static_cast<std::size_t>(Distribution::bernoulli) + 1> draw;  ///< By `Distribution`.
  ByDType<SampleLoop> gamma;
  ByDType<SampleLoop> log_gamma;
};

}  // namespace numcore::cpu

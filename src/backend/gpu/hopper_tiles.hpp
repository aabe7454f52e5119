// The choice of a tile for kernels/hopper/gemm.cu.
#pragma once

#include <cstdint>

namespace numcore::gpu {

/// What multiplies a slice.
enum class Arithmetic : std::uint8_t { wgmma, wgmma_fp8, f32, f64 };

struct HopperProblem {
  Arithmetic arithmetic;
  std::int64_t matrices;
  std::int64_t m;
  std::int64_t n;
  std::int64_t slices;  ///< Along all of k.
  std::int64_t fewest_splits;
  std::int64_t most_splits;
  bool has_long_epilogue;  ///< An activation other than relu.
};

struct HopperTiling {
  std::int64_t tile_m;
  std::int64_t tile_n;
  std::int64_t cluster;  ///< How many workgroups share their slices of the right operand.
  std::int64_t slices;   ///< In each split of k.
};

/// The one that a model, fitted to an H200, expects to be done first.
[[nodiscard]] HopperTiling choose_tiling(const HopperProblem& problem, std::int64_t multiprocessors);

}  // namespace numcore::gpu

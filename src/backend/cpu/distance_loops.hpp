// The CPU's kernels for statistics_primitives.hpp, and the inner loops of `Distances`.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/statistics_primitives.hpp"

namespace numcore::cpu {

inline constexpr std::array statistics_kernels{
    Kernel{"order_statistic", Primitive::sort},
    Kernel{"distances", Primitive::distance},
};

/// The distances from some points to a panel of others.
struct DistanceBlock {
  const void* points;  ///< [count][depth]
  Index count;
  Index depth;
  const void* panel;  ///< [depth][panel width]
  double exponent;
  bool square_root;
  void* out;  ///< [count, rounded up to a multiple of `tile_rows`][panel width]

  static constexpr Index tile_rows = 4;
};

using DistanceLoop = void (*)(const DistanceBlock& block);

struct DistanceLoops {
  std::array<ByDType<DistanceLoop>, static_cast<std::size_t>(Term::plus_max) + 1> by_term;
  Index panel_bytes;  ///< Of a row of a panel.
};

}  // namespace numcore::cpu

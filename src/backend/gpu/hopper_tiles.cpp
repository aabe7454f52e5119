#include "backend/gpu/hopper_tiles.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/arithmetic.hpp"

namespace numcore::gpu {
namespace {

/// Times are in nanoseconds, with every multiprocessor at work.
struct Candidate {
  Arithmetic arithmetic;
  std::int64_t tile_m;
  std::int64_t tile_n;
  std::int64_t cluster;
  double slice_time;
  double tile_time;  ///< Beside its slices, mostly for storing it.
};

using enum Arithmetic;

constexpr std::array candidates{
    Candidate{wgmma, 128, 256, 2, 650, 2250},     Candidate{wgmma, 128, 256, 1, 690, 1700},
    Candidate{wgmma, 128, 128, 2, 355, 800},      Candidate{wgmma, 128, 128, 1, 360, 760},
    Candidate{wgmma, 128, 64, 1, 275, 510},       Candidate{wgmma, 64, 128, 2, 210, 800},
    Candidate{wgmma, 64, 128, 1, 215, 780},       Candidate{wgmma, 64, 64, 1, 175, 460},
    Candidate{wgmma_fp8, 128, 256, 2, 735, 2250}, Candidate{wgmma_fp8, 128, 128, 1, 450, 760},
    Candidate{wgmma_fp8, 64, 64, 1, 260, 460},    Candidate{f32, 128, 256, 1, 5210, 3300},
    Candidate{f32, 128, 128, 1, 2700, 1400},      Candidate{f32, 128, 64, 1, 1460, 800},
    Candidate{f64, 128, 128, 1, 1135, 2500},      Candidate{f64, 128, 64, 1, 625, 1300},
};

/// Memory brings a row of a slice in this time, and takes a partial sum there and back in that.
constexpr double row_time = 128.0 / 4200;
constexpr double sum_time = 8.0 / 3000;
constexpr double launch_time = 3000;

double time_of(const HopperProblem& problem, const Candidate& candidate, std::int64_t slices,
               std::int64_t multiprocessors) {
  const auto& [arithmetic, tile_m, tile_n, cluster, slice_time, tile_time] = candidate;
  const std::int64_t splits = ceil_div(problem.slices, slices);
  const std::int64_t tiles =
      problem.matrices * splits * ceil_div(problem.m, cluster * tile_m) * ceil_div(problem.n, tile_n);
  const auto waves = static_cast<double>(ceil_div(tiles, multiprocessors / cluster));
  const double working = waves * (static_cast<double>(slices) * slice_time + tile_time);
  const double reading = static_cast<double>(problem.matrices * (problem.m + problem.n) * problem.slices) * row_time;
  const auto sums = static_cast<double>(problem.matrices * splits * problem.m * problem.n);
  // Where memory bounds them all, the least work still wins.
  return std::max(working, reading) + working / 64 + (splits > 1 ? launch_time + sums * sum_time : 0);
}

}  // namespace

HopperTiling choose_tiling(const HopperProblem& problem, std::int64_t multiprocessors) {
  HopperTiling best{};
  double least_time = std::numeric_limits<double>::infinity();
  const std::int64_t most_splits = std::max(problem.fewest_splits, std::min(problem.slices, problem.most_splits));
  for (const Candidate& candidate : candidates) {
    // The widest f32 tile is finished in one piece, which with a long epilogue would not fit the instruction cache.
    const bool has_too_much_code = problem.has_long_epilogue && candidate.arithmetic == f32 && candidate.tile_n > 128;
    if (candidate.arithmetic != problem.arithmetic || has_too_much_code) continue;
    for (std::int64_t splits = problem.fewest_splits; splits <= most_splits; splits += 1 + splits / 4) {
      const std::int64_t slices = ceil_div(problem.slices, splits);
      const double time = time_of(problem, candidate, slices, multiprocessors);
      if (time >= least_time) continue;
      least_time = time;
      best = {candidate.tile_m, candidate.tile_n, candidate.cluster, slices};
    }
  }
  return best;
}

}  // namespace numcore::gpu

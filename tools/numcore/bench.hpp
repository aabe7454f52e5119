// `numcore bench`: the wall time of one evaluation, the allocation of its results included.
#pragma once

#include <cstdint>
#include <iosfwd>

#include "job.hpp"

namespace numcore::tool {

/// Seconds an evaluation, over rounds of back-to-back evaluations that each end when the device has finished.
struct Timing {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
  int rounds = 0;
  std::int64_t evaluations = 0;  ///< In each round.
  Device device = {};
};

[[nodiscard]] Timing time_calls(const std::function<void()>& work, Device device);
[[nodiscard]] Timing bench(JobRunner& runner, const Job& job);

std::ostream& operator<<(std::ostream& stream, const Timing& timing);

}  // namespace numcore::tool

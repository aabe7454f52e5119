#include "bench.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <iomanip>
#include <ostream>

#include "text.hpp"

namespace numcore::tool {
namespace {

constexpr double round_seconds = 0.05;
constexpr int rounds = 7;
constexpr std::chrono::milliseconds clock_recovery{600};

double seconds_each(const std::function<void()>& work, std::int64_t evaluations, Device device) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t i = 0; i < evaluations; ++i) work();
  synchronize(device);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(evaluations);
}

/// How many evaluations fill a round. Finding out is also the warm-up, in which kernels compile and caches fill.
std::int64_t calibrate(const std::function<void()>& work, Device device) {
  seconds_each(work, 1, device);
  std::int64_t evaluations = 1;
  // Twice in a row, since one long round may only have met a compiler.
  for (int long_rounds = 0; long_rounds < 2;) {
    const double fitting = round_seconds / std::max(seconds_each(work, evaluations, device), 1e-9);
    long_rounds = fitting < 2 * static_cast<double>(evaluations) ? long_rounds + 1 : 0;
    evaluations = std::clamp(static_cast<std::int64_t>(fitting), std::int64_t{1}, 16 * evaluations);
  }
  return evaluations;
}

std::string duration_text(double seconds) {
  constexpr std::array units{"s", "ms", "us", "ns"};
  std::size_t unit = 0;
  for (; seconds < 1 && unit + 1 < units.size(); ++unit) seconds *= 1000;
  return text(std::setprecision(4), seconds, ' ', units[unit]);
}

}  // namespace

Timing time_calls(const std::function<void()>& work, Device device) {
  std::int64_t evaluations = calibrate(work, device);
  // While Vulkan's kernels compile, a GPU may drop to a sixth of its clock, and it needs steady work to come back.
  if (device.kind() == DeviceKind::vulkan) {
    const auto end = std::chrono::steady_clock::now() + clock_recovery;
    while (std::chrono::steady_clock::now() < end) evaluations = calibrate(work, device);
  }
  std::array<double, rounds> seconds{};
  for (double& round : seconds) round = seconds_each(work, evaluations, device);
  std::ranges::sort(seconds);
  return {seconds[rounds / 2], seconds.front(), seconds.back(), rounds, evaluations, device};
}

Timing bench(JobRunner& runner, const Job& job) {
  Timing timing;
  runner.run(job, [&](const Evaluation& evaluation) {
    timing = time_calls([&] { static_cast<void>(evaluation()); }, current_device());
  });
  return timing;
}

std::ostream& operator<<(std::ostream& stream, const Timing& timing) {
  return stream << duration_text(timing.median) << " on " << timing.device << " (the median of " << timing.rounds
                << " rounds of " << timing.evaluations << "; " << duration_text(timing.fastest) << " to "
                << duration_text(timing.slowest) << ')';
}

}  // namespace numcore::tool

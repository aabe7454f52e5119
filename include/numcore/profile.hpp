// Where the time goes, kernel by kernel. docs/profiling.md explains the figures.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "numcore/device.hpp"
#include "numcore/dims.hpp"

namespace numcore {

/// What kernels did. Their names may change between releases.
struct Profile {
  /// All the launches of one kernel on one device.
  struct Total {
    Device device = {};
    std::string kernel = {};
    std::int64_t launches = 0;
    double seconds = 0;      ///< On the device.
    std::int64_t bytes = 0;  ///< Of the tensors that they read, and of those that they wrote.
    /// The launches whose time could not be read, and so is not in `seconds`.
    std::int64_t untimed_launches = 0;
  };

  struct Launch {
    Device device = {};
    std::string kernel = {};
    std::string variant = {};  ///< The definitions that it was compiled with, on a GPU.
    std::int64_t track = 0;    ///< The number of its stream on a GPU, or of the calling thread on the CPU.
    double start_seconds = 0;  ///< Since profiling began.
    double seconds = 0;
    std::int64_t bytes = 0;
  };

  std::vector<Total> totals = {};     ///< The one that took longest comes first.
  std::vector<Launch> launches = {};  ///< In the order in which they started.
  /// How many launches are in the totals alone: those past `max_launches`, and those that are untimed.
  std::int64_t unlisted_launches = 0;
};

struct ProfilerOptions {
  ByName by_name = {};
  /// How many launches are kept one by one, which bounds the profiler's memory. The totals count them all.
  Int max_launches = 100'000;
};

/// Times the kernels that this thread launches while it lives, on any device. Scopes nest, and each sees them all.
class NUMCORE_API Profiler {
 public:
  [[nodiscard]] explicit Profiler(const ProfilerOptions& options = {});
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// Waits for the kernels that have been launched so far, and returns what they did.
  [[nodiscard]] Profile profile() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The totals as a table, a kernel to a line.
[[nodiscard]] NUMCORE_API std::string to_string(const Profile& profile);
NUMCORE_API std::ostream& operator<<(std::ostream& stream, const Profile& profile);

/// The launches as JSON in the Trace Event Format, which Perfetto and chrome://tracing show as a timeline.
[[nodiscard]] NUMCORE_API std::string to_chrome_trace(const Profile& profile);
/// Writes that to a file, whole or not at all. A failure is an `io` error.
NUMCORE_API void save_chrome_trace(const std::filesystem::path& path, const Profile& profile);

}  // namespace numcore

// What lies behind a Profiler: the backends report their kernels here.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "backend/streams.hpp"
#include "core/fork_safe_mutex.hpp"
#include "core/tracker.hpp"
#include "numcore/profile.hpp"

namespace numcore {

using ProfileClock = std::chrono::steady_clock;

struct ProfiledKernel {
  Device device;
  std::string_view kernel;
  std::string_view variant;
  std::int64_t bytes;
};

/// When the host queued a kernel, and the events on either side of it. Without `end`, its time is not known.
struct QueuedTimes {
  ProfileClock::time_point queued;
  std::shared_ptr<const EventState> start;
  std::shared_ptr<const EventState> end;
};

/// Whether any log wants the calling thread's kernels. The three functions after it tell all that do.
[[nodiscard]] bool is_profiling() noexcept;
/// For a kernel that ran on this thread.
void profile_finished(const ProfiledKernel& kernel, ProfileClock::time_point start, ProfileClock::time_point end);
void profile_queued(const ProfiledKernel& kernel, StreamId stream, const QueuedTimes& times);
/// Reads the times of the queued kernels that have ended.
void collect_profiles();

/// Those of a tensor's elements, each counted once however often it is repeated.
[[nodiscard]] std::int64_t bytes_in(const Tensor& x);
/// Null tensors are passed over.
[[nodiscard]] std::int64_t bytes_in(std::span<const Tensor* const> tensors);

/// The kernels of one profile. Thread-safe.
class ProfileLog {
 public:
  /// While it lives, a log hears of the calling thread's kernels.
  class Scope {
   public:
    explicit Scope(ProfileLog& log) noexcept;
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    ProfileLog& log;
    const Scope* const outer;
  };

  explicit ProfileLog(std::size_t max_launches) : max_launches_(max_launches) {}

  /// From now on this log, which must never be destroyed, hears of every thread's kernels.
  void listen_to_process() noexcept;

  void add(const ProfiledKernel& kernel, ProfileClock::time_point start, ProfileClock::time_point end);
  void add(const ProfiledKernel& kernel, StreamId stream, const QueuedTimes& times);
  void collect();
  /// Waits for the queued kernels, and reads their times.
  void finish();
  /// It touches no driver: a kernel whose time has not been read is untimed.
  [[nodiscard]] Profile profile();

 private:
  /// A device's kind and index, a kernel and a variant.
  using Name = std::tuple<DeviceKind, int, std::string, std::string>;
  using NameView = std::tuple<DeviceKind, int, std::string_view, std::string_view>;

  struct ByView {
    using is_transparent = void;
    bool operator()(const NameView& a, const NameView& b) const noexcept { return a < b; }
  };

  struct Counts {
    std::int64_t launches = 0;
    std::int64_t timed_launches = 0;
    double seconds = 0;
    std::int64_t bytes = 0;
  };

  using Entry = std::pair<const Name, Counts>;

  struct Launch {
    Entry* entry;
    std::int64_t track;
    std::int64_t bytes;
    double start_seconds = 0;
    double seconds = 0;
  };

  /// What one thread has queued on one stream, which therefore ends in order.
  struct Queue {
    std::deque<std::pair<Launch, QueuedTimes>> pending;
    /// The start of the last kernel whose time was read, which ties the device's clock to the host's.
    std::shared_ptr<const EventState> anchor;
    double anchor_seconds = 0;
  };

  // These need the lock.
  [[nodiscard]] Launch count(const ProfiledKernel& kernel, std::int64_t track);
  void add_timed(const Launch& launch);
  /// Reads the times of a queue's kernels that have ended, and waits for others until at most `most_left` are left.
  void drain(Queue& queue, std::size_t most_left);
  [[nodiscard]] double seconds_at(ProfileClock::time_point time) const;

  std::size_t max_launches_;
  ProfileClock::time_point began_ = ProfileClock::now();
  ForkSafeMutex mutex_;
  std::map<Name, Counts, ByView> counts_;
  std::vector<Launch> launches_;
  /// By a device's kind and index, a stream and a thread.
  std::map<std::tuple<DeviceKind, int, StreamId, std::int64_t>, Queue> queues_;
};

}  // namespace numcore

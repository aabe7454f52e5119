#include "backend/profile_log.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <utility>

#include "core/dtype.hpp"
#include "core/tensor.hpp"
#include "numcore/error.hpp"

namespace numcore {
namespace {

/// Each kernel that is pending holds two of the driver's events, so a thread that is this far ahead waits.
constexpr std::size_t most_pending = 256;
/// Past this many, the queues that are idle are forgotten.
constexpr std::size_t most_queues = 64;

constinit std::atomic<ProfileLog*> process_log = nullptr;
constinit thread_local const ProfileLog::Scope* innermost_scope = nullptr;

template <class Visit>
void for_each_log(const Visit& visit) {
  for (const auto* scope = innermost_scope; scope != nullptr; scope = scope->outer) visit(scope->log);
  if (ProfileLog* log = process_log.load(std::memory_order_acquire)) visit(*log);
}

std::int64_t thread_number() {
  static constinit std::atomic<std::int64_t> threads = 0;
  thread_local const std::int64_t number = ++threads;
  return number;
}

}  // namespace

bool is_profiling() noexcept {
  return innermost_scope != nullptr || process_log.load(std::memory_order_relaxed) != nullptr;
}

void profile_finished(const ProfiledKernel& kernel, ProfileClock::time_point start, ProfileClock::time_point end) {
  for_each_log([&](ProfileLog& log) { log.add(kernel, start, end); });
}

void profile_queued(const ProfiledKernel& kernel, StreamId stream, const QueuedTimes& times) {
  for_each_log([&](ProfileLog& log) { log.add(kernel, stream, times); });
}

void collect_profiles() {
  for_each_log([](ProfileLog& log) { log.collect(); });
}

std::int64_t bytes_in(const Tensor& x) {
  const auto& state = state_of(x);
  if (state.contiguous || state.size == 0) return state.size * element_bytes(state.dtype);
  std::int64_t elements = 1;
  std::int64_t spanned = 1;  // Windows that overlap have fewer elements than that.
  for (int axis = 0; axis < state.shape.size(); ++axis) {
    if (state.strides[axis] != 0) elements *= state.shape[axis];
    spanned += (state.shape[axis] - 1) * std::abs(state.strides[axis]);
  }
  return std::min(elements, spanned) * element_bytes(state.dtype);
}

std::int64_t bytes_in(std::span<const Tensor* const> tensors) {
  std::int64_t bytes = 0;
  for (const Tensor* tensor : tensors) bytes += tensor != nullptr ? bytes_in(*tensor) : 0;
  return bytes;
}

ProfileLog::Scope::Scope(ProfileLog& listener) noexcept : log(listener), outer(std::exchange(innermost_scope, this)) {}
ProfileLog::Scope::~Scope() { innermost_scope = outer; }

void ProfileLog::listen_to_process() noexcept { process_log = this; }

void ProfileLog::add(const ProfiledKernel& kernel, ProfileClock::time_point start, ProfileClock::time_point end) {
  const std::scoped_lock lock(mutex_);
  Launch launch = count(kernel, thread_number());
  launch.start_seconds = seconds_at(start);
  launch.seconds = std::chrono::duration<double>(end - start).count();
  add_timed(launch);
}

void ProfileLog::add(const ProfiledKernel& kernel, StreamId stream, const QueuedTimes& times) {
  const std::scoped_lock lock(mutex_);
  const Launch launch = count(kernel, static_cast<std::int64_t>(stream));
  if (times.end == nullptr) return;
  if (queues_.size() > most_queues) {
    for (auto& [name, queue] : queues_) drain(queue, most_pending);
    std::erase_if(queues_, [](const auto& one) { return one.second.pending.empty(); });
  }
  Queue& queue = queues_[{kernel.device.kind(), kernel.device.index(), stream, thread_number()}];
  queue.pending.emplace_back(launch, times);
  drain(queue, most_pending);
}

void ProfileLog::collect() {
  const std::scoped_lock lock(mutex_);
  for (auto& [name, queue] : queues_) drain(queue, most_pending);
}

void ProfileLog::finish() {
  const std::scoped_lock lock(mutex_);
  for (auto& [name, queue] : queues_) drain(queue, 0);
}

ProfileLog::Launch ProfileLog::count(const ProfiledKernel& kernel, std::int64_t track) {
  const NameView name(kernel.device.kind(), kernel.device.index(), kernel.kernel, kernel.variant);
  auto entry = counts_.find(name);
  if (entry == counts_.end()) entry = counts_.emplace(Name(name), Counts()).first;
  ++entry->second.launches;
  entry->second.bytes += kernel.bytes;
  return {&*entry, track, kernel.bytes};
}

void ProfileLog::add_timed(const Launch& launch) {
  ++launch.entry->second.timed_launches;
  launch.entry->second.seconds += launch.seconds;
  if (launches_.size() < max_launches_) launches_.push_back(launch);
}

void ProfileLog::drain(Queue& queue, std::size_t most_left) {
  for (; !queue.pending.empty(); queue.pending.pop_front()) {
    auto& [launch, times] = queue.pending.front();
    try {
      if (queue.pending.size() > most_left) {
        times.end->synchronize();
      } else if (!times.end->is_done()) {
        return;
      }
      launch.seconds = times.end->since(*times.start).count();
      // No kernel starts before it is queued, and on an idle device it starts just then. That sets the clocks right.
      const double by_device =
          queue.anchor != nullptr ? queue.anchor_seconds + times.start->since(*queue.anchor).count() : 0;
      launch.start_seconds = queue.anchor_seconds = std::max(by_device, seconds_at(times.queued));
      queue.anchor = times.start;
      add_timed(launch);
    } catch (const Error&) {
      // After fork, during exit or on a lost device, it stays untimed. The next call of the device reports the cause.
    }
  }
}

double ProfileLog::seconds_at(ProfileClock::time_point time) const {
  return std::chrono::duration<double>(time - began_).count();
}

Profile ProfileLog::profile() {
  const std::scoped_lock lock(mutex_);
  Profile profile;
  // The variants of one kernel are neighbours.
  for (const auto& [name, counts] : counts_) {
    const auto& [kind, index, kernel, variant] = name;
    const Device device(kind, index);
    if (profile.totals.empty() || profile.totals.back().device != device || profile.totals.back().kernel != kernel) {
      profile.totals.push_back({device, kernel});
    }
    Profile::Total& total = profile.totals.back();
    total.launches += counts.launches;
    total.seconds += counts.seconds;
    total.bytes += counts.bytes;
    total.untimed_launches += counts.launches - counts.timed_launches;
    profile.unlisted_launches += counts.launches;
  }
  std::ranges::stable_sort(profile.totals, std::greater(), &Profile::Total::seconds);

  std::ranges::stable_sort(launches_, {}, &Launch::start_seconds);
  profile.launches.reserve(launches_.size());
  for (const Launch& launch : launches_) {
    const auto& [kind, index, kernel, variant] = launch.entry->first;
    profile.launches.push_back(
        {Device(kind, index), kernel, variant, launch.track, launch.start_seconds, launch.seconds, launch.bytes});
  }
  profile.unlisted_launches -= std::ssize(launches_);
  return profile;
}

}  // namespace numcore

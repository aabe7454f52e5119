// What lies behind a Stream and an Event.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "numcore/stream.hpp"

namespace numcore {

/// Whether an event also takes the time, which costs more.
enum class Timed : std::uint8_t { no, yes };

namespace detail {

class EventState {
 public:
  explicit EventState(Device device) noexcept : device_(device) {}
  virtual ~EventState() = default;
  EventState(const EventState&) = delete;
  EventState& operator=(const EventState&) = delete;

  [[nodiscard]] Device device() const noexcept { return device_; }
  [[nodiscard]] virtual bool is_done() const = 0;
  virtual void synchronize() const = 0;
  /// Both are timed events of one stream, and done.
  [[nodiscard]] virtual std::chrono::duration<double> since(const EventState& start) const = 0;

 private:
  Device device_;
};

class StreamState {
 public:
  explicit StreamState(Device device) noexcept : device_(device) {}
  virtual ~StreamState() = default;
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;

  [[nodiscard]] Device device() const noexcept { return device_; }
  [[nodiscard]] virtual CUstream_st* cuda_handle() const noexcept { return nullptr; }
  [[nodiscard]] virtual std::shared_ptr<const EventState> record(Timed timed) = 0;
  virtual void synchronize() = 0;

  /// This serves a device whose streams are all one queue.
  virtual void wait(const EventState& event) {
    if (event.device() != device_) event.synchronize();
  }

 private:
  Device device_;
};

struct StreamAccess {
  [[nodiscard]] static Stream wrap(std::shared_ptr<StreamState> state) noexcept { return Stream(std::move(state)); }
  [[nodiscard]] static StreamState& state(const Stream& stream) noexcept { return *stream.state_; }
  /// The stream of the calling thread's innermost scope for `device`; null if it has none.
  [[nodiscard]] static const Stream* scoped(Device device) noexcept;
};

}  // namespace detail

using detail::EventState;
using detail::StreamAccess;
using detail::StreamState;

}  // namespace numcore

// Events, and the record of how far one stream has come.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "backend/cuda/api.hpp"
#include "backend/streams.hpp"
#include "core/tracker.hpp"

namespace numcore::cuda {

class CudaEvent final : public EventState {
 public:
  CudaEvent(Device device, CUcontext context, Timed timed);
  ~CudaEvent() override;

  /// Moves the event to the present end of a stream of its own device.
  void record(CUstream stream) const;
  /// Makes a stream of any device wait for it. That stream's context must be current.
  void hold_up(CUstream stream) const;

  [[nodiscard]] bool is_done() const override;
  void synchronize() const override;
  [[nodiscard]] std::chrono::duration<double> since(const EventState& start) const override;

 private:
  CUcontext context_;
  CUevent handle_ = nullptr;
};

/// Numbers the work in a stream, and keeps events after some of it. It outlives the stream until that work is done.
/// It is not thread-safe.
class Timeline {
 public:
  /// An event after the work up to a position. It may be moved further on at any time, which only makes a wait longer.
  struct Mark {
    StreamPosition position;
    std::shared_ptr<const CudaEvent> event;
  };

  Timeline(Device device, CUcontext context, CUstream stream) : device_(device), context_(context), stream_(stream) {}

  /// Null once it is closed.
  [[nodiscard]] CUstream stream() const noexcept { return stream_; }
  [[nodiscard]] StreamPosition last() const noexcept { return last_; }
  /// The position of all that is in the stream by now, whoever queued it.
  StreamPosition advance() noexcept { return stream_ != nullptr ? ++last_ : last_; }

  /// The earliest mark that covers `position`. If there is none, one is made now.
  const Mark& mark(StreamPosition position);

  [[nodiscard]] bool is_known_finished(StreamPosition position) const noexcept { return position <= finished_; }
  void set_finished(StreamPosition position) noexcept { finished_ = std::max(finished_, position); }
  /// Asks the driver, if it is not known.
  [[nodiscard]] bool has_finished(StreamPosition position);

  /// Whether work that is queued here from now on is sure to come after that position of another stream.
  [[nodiscard]] bool follows(StreamId id, const Timeline& other, StreamPosition position) const;
  /// Makes it so.
  void follow(StreamId id, Timeline& other, StreamPosition position);
  void forget(StreamId id) noexcept { followed_.erase(id); }

  /// Leaves a last mark, and never touches the stream again.
  void close() noexcept;

 private:
  Device device_;
  CUcontext context_;
  CUstream stream_;
  StreamPosition last_ = 0;
  StreamPosition finished_ = 0;
  std::deque<Mark> marks_;
  std::map<StreamId, StreamPosition> followed_;
};

}  // namespace numcore::cuda

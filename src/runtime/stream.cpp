// Streams, events and timers on any device.

#include "core/format.hpp"
#include "runtime/backends.hpp"

namespace numcore {

bool Event::is_done() const { return state_ == nullptr || state_->is_done(); }

void Event::synchronize() const {
  if (state_ != nullptr) state_->synchronize();
}

Stream::Stream(Device device) : state_(backend_of(device).new_stream()) {}

Stream Stream::adopt(CUstream_st* stream, Device device) {
  if (device.kind() != DeviceKind::cuda) {
    fail(ErrorKind::value, "Stream::adopt: a CUDA stream cannot run on {}; name its device, as in \"cuda:0\"", device);
  }
  return Stream(backend_of(device).sharing()->adopt(stream));
}

Device Stream::device() const noexcept { return state_->device(); }

CUstream_st* Stream::cuda_handle() const {
  CUstream_st* handle = state_->cuda_handle();
  if (handle == nullptr) fail(ErrorKind::unsupported, "cuda_handle: the stream is of {}, not of CUDA", device());
  return handle;
}

Event Stream::record() const {
  Event event;
  event.state_ = state_->record(Timed::no);
  return event;
}

void Stream::wait(const Event& event) const {
  if (event.state_ != nullptr) state_->wait(*event.state_);
}

void Stream::synchronize() const {
  state_->synchronize();
  backend_of(device()).throw_late_errors();
}

Stream default_stream(Device device) { return StreamAccess::wrap(backend_of(device).default_stream()); }

Stream current_stream(Device device) {
  const Stream* scoped = StreamAccess::scoped(device);
  return scoped != nullptr ? *scoped : default_stream(device);
}

Timer::Timer(const Stream& stream) : stream_(stream), start_(StreamAccess::state(stream).record(Timed::yes)) {}

void Timer::stop() { stop_ = StreamAccess::state(stream_).record(Timed::yes); }

std::chrono::duration<double> Timer::elapsed() const {
  if (start_ == nullptr) fail(ErrorKind::value, "elapsed: the timer was moved from");
  const auto end = stop_ != nullptr ? stop_ : StreamAccess::state(stream_).record(Timed::yes);
  end->synchronize();
  return end->since(*start_);
}

}  // namespace numcore

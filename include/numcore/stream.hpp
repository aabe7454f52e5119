// Streams, events, timers and pinned memory.
//
// Tensors are safe across streams: work waits for earlier work on any stream that wrote what it reads, or used what it
// writes. Events are needed only to order numcore's work with that of other code.
#pragma once

#include <chrono>
#include <memory>

#include "numcore/create.hpp"
#include "numcore/memory.hpp"

/// What `cudaStream_t` and `CUstream` point to.
struct CUstream_st;

namespace numcore {

namespace detail {
class EventState;
class StreamState;
struct StreamAccess;
}  // namespace detail

/// A handle to a point in a stream, from `Stream::record`.
class NUMCORE_API Event {
 public:
  /// An event that has already happened.
  Event() noexcept = default;

  /// Whether the work before it has finished. It does not wait.
  [[nodiscard]] bool is_done() const;
  /// Waits for that work. Late errors are left to the next `synchronize` of a stream or a device.
  void synchronize() const;

 private:
  friend class Stream;
  std::shared_ptr<const detail::EventState> state_;
};

/// A handle to an in-order queue of work on one device. Work that is queued outlives the handle.
///
/// CUDA streams run side by side. On Vulkan they share the device's queue, and on the CPU work is done at once.
class NUMCORE_API Stream {
 public:
  /// A new stream.
  explicit Stream(Device device = current_device());
  /// Moving copies too, so a handle is never empty.
  Stream(const Stream&) noexcept = default;
  Stream& operator=(const Stream&) noexcept = default;
  ~Stream() = default;

  /// A caller's stream in the primary context of a CUDA device; null means the legacy default stream. It must outlive
  /// the last handle, but not the tensors that were used on it. `cudaStreamPerThread` is a `value` error.
  [[nodiscard]] static Stream adopt(CUstream_st* stream, Device device = current_device());

  [[nodiscard]] Device device() const noexcept;
  /// The `cudaStream_t`, never null. On another kind of device, an `unsupported` error.
  [[nodiscard]] CUstream_st* cuda_handle() const;

  /// The point after all that has been queued so far.
  [[nodiscard]] Event record() const;
  /// Makes later work wait for an event of any device. The host waits in its place, unless the event is of the same
  /// device or both are of CUDA.
  void wait(const Event& event) const;
  /// Waits for this stream, then throws any error that this thread's kernels recorded on its device.
  void synchronize() const;

  friend bool operator==(const Stream&, const Stream&) noexcept = default;

 private:
  friend struct detail::StreamAccess;
  explicit Stream(std::shared_ptr<detail::StreamState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::StreamState> state_;
};

/// The stream that takes a device's work outside any `StreamScope`. It is numcore's own, not CUDA's default stream.
[[nodiscard]] NUMCORE_API Stream default_stream(Device device = current_device());
/// Where this thread's work on `device` goes: its innermost `StreamScope` for that device, else the default stream.
[[nodiscard]] NUMCORE_API Stream current_stream(Device device = current_device());

/// Until the scope ends, makes the stream's device this thread's current one, and sends its work there to the stream.
class NUMCORE_API StreamScope {
 public:
  [[nodiscard]] explicit StreamScope(const Stream& stream);
  ~StreamScope();
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;

 private:
  friend struct detail::StreamAccess;
  Stream stream_;
  DeviceScope device_;
  const StreamScope* outer_;
};

/// The time between two points of a stream, by the device's own clock.
class NUMCORE_API Timer {
 public:
  /// Starts after the work that has been queued so far.
  explicit Timer(const Stream& stream = current_stream());

  /// Ends after the work that has been queued so far. It does not wait.
  void stop();
  /// Waits for the last `stop`, or without one for all that has been queued, and gives the time from the start.
  [[nodiscard]] std::chrono::duration<double> elapsed() const;

 private:
  Stream stream_;
  std::shared_ptr<const detail::EventState> start_;
  std::shared_ptr<const detail::EventState> stop_;
};

/// A CPU tensor with no defined values, in memory that is page-locked for `options.device`. Copies between the two, by
/// `to` and `copy_from`, return at once, and whatever then uses the tensor on the host waits for them.
/// For a device that is not of CUDA, it is an ordinary CPU tensor.
[[nodiscard]] NUMCORE_API Tensor pinned_empty(const Shape& shape, const CreateOptions& options = {});
/// A row-major copy of `x`, which may be on any device, in such memory.
[[nodiscard]] NUMCORE_API Tensor pinned_copy(const Tensor& x, Device device = current_device());
/// Whether `x` lies in memory that numcore has page-locked for `device`.
[[nodiscard]] NUMCORE_API bool is_pinned(const Tensor& x, Device device = current_device());
/// The memory that is page-locked for `device`. `empty_memory_cache(device)` frees what is cached of it.
[[nodiscard]] NUMCORE_API MemoryStats pinned_memory_stats(Device device = current_device());

}  // namespace numcore

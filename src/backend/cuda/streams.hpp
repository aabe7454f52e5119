// The streams of one GPU, and the order between them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "backend/cuda/timeline.hpp"
#include "core/fork_safe_mutex.hpp"

namespace numcore::cuda {

/// Each storage notes the last position at which each stream wrote it and touched it. A stream waits for an event of
/// another only where one of the two writes, and only if it has not yet waited that far.
class Streams final : public Tracker {
 public:
  Streams(Device device, CUcontext context);
  ~Streams() override;

  [[nodiscard]] std::shared_ptr<StreamState> default_stream() const noexcept;
  [[nodiscard]] std::shared_ptr<StreamState> create();
  [[nodiscard]] std::shared_ptr<StreamState> adopt(CUstream stream);
  /// The calling thread's.
  [[nodiscard]] StreamState& current() const noexcept;

  /// Waits for every stream, those that are gone included.
  void synchronize();
  /// To be called before pinned memory is used, since the host must then know what to wait for.
  using Tracker::activate;

  [[nodiscard]] StreamId current_id() const noexcept override;
  [[nodiscard]] bool has_finished(const Usage& usage) noexcept override;
  void finish(Storage& storage) override;
  void borrow(Storage& storage) override;
  void lend(Storage& storage) override;
  void forget(Storage& storage) noexcept override;

 private:
  class Handle;
  enum class Mode : std::uint8_t { read, write };
  struct Point {
    StreamId stream;
    StreamPosition position;
  };

  void wait_for_conflicts(Tensors reads, Tensors writes) override;
  void note(Tensors reads, Tensors writes) override;

  [[nodiscard]] std::shared_ptr<Handle> new_handle();
  /// Makes a stream known, unless it is already, and returns its handle.
  [[nodiscard]] std::shared_ptr<Handle> enter(const std::shared_ptr<Handle>& handle);
  void wait_on_host(std::span<const Point> points);

  // These need the lock.
  /// Null if the stream is gone and its work done.
  [[nodiscard]] Timeline* timeline_of(StreamId id) noexcept;
  void wait_for_conflicts(StreamId id, Storage& storage, Mode mode);
  Use& note(Point point, Usage& usage, Mode mode);
  void share(Storage& storage);
  void drop_finished_timelines();

  Device device_;
  CUcontext context_;
  ForkSafeMutex mutex_;
  std::map<StreamId, Timeline> timelines_;
  std::map<CUstream, std::weak_ptr<Handle>> handles_;
  std::uint64_t streams_made_ = 0;
  std::vector<Storage*> shared_;
  /// After all the work that was queued before tracking began.
  std::unique_ptr<CudaEvent> untracked_work_;
  StreamId last_stream_{};
  int marks_to_make_ = 0;
  std::shared_ptr<Handle> default_;
};

}  // namespace numcore::cuda

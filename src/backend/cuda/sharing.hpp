// Foreign pointers and streams, pinned memory, and the copies that need no host thread.
#pragma once

#include <atomic>

#include "backend/cuda/streams.hpp"
#include "backend/sharing.hpp"

namespace numcore::cuda {

class CudaSharing final : public Sharing, private MemorySource {
 public:
  CudaSharing(Device device, CUdevice handle, CUcontext context, Streams& streams);

  [[nodiscard]] std::shared_ptr<StreamState> adopt(CUstream stream) override { return streams_.adopt(stream); }
  void require_own_memory(Block block) const override;
  [[nodiscard]] Allocator& pinned_allocator() noexcept override { return pinned_; }
  void copy_pinned(const Tensor& source, const Tensor& target) override;
  void copy_from_peer(Sharing& peer, const Tensor& source, const Tensor& target) override;

  /// For a library that queues work of its own.
  [[nodiscard]] CUcontext context() const noexcept { return context_; }
  [[nodiscard]] Streams& streams() const noexcept { return streams_; }

 private:
  [[nodiscard]] std::optional<Address> acquire(std::size_t size) override;
  void release(Block block) noexcept override;
  [[nodiscard]] std::size_t capacity() const override;

  /// Lets copies go straight from the peer, if the hardware can. Otherwise the driver stages them.
  void open_path_from(const CudaSharing& peer);

  Device device_;
  CUdevice handle_;
  CUcontext context_;
  Streams& streams_;
  Allocator pinned_;
  std::atomic<std::uint64_t> peers_tried_ = 0;  ///< A bit for each device.
};

}  // namespace numcore::cuda

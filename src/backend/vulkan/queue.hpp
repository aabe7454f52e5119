// One in-order queue of work, recorded and submitted in batches.
#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/vulkan/heap.hpp"
#include "backend/vulkan/pipeline.hpp"
#include "core/function_ref.hpp"

namespace numcore::vulkan {

/// A submission costs about as much as ten launches, so commands gather in a batch. It is submitted when it is full,
/// when someone waits, or when it holds real work and the GPU is about to run out. A barrier goes only between
/// commands that touch the same memory. Thread-safe.
class Queue {
 public:
  explicit Queue(const LogicalDevice& device);

  void dispatch(const Pipeline& pipeline, const gpu::Dispatch& dispatch);
  /// The same for many launches, which go into one batch unless they would fill its arena or outlast a watchdog.
  void dispatch_all(gpu::KeptLaunches launches);
  /// The same for commands that the caller writes.
  void record(const gpu::Footprint& footprint, std::uint64_t groups, FunctionRef<void(VkCommandBuffer)> write);
  void upload(std::span<const std::byte> source, Address address, Heap::Location destination);
  void download(Address address, Heap::Location source, std::span<std::byte> destination);

  /// Submits what is recorded, and waits for it.
  void finish() { wait_for(flush()); }
  /// Submits what is recorded, and returns how many batches that makes in all.
  [[nodiscard]] std::uint64_t flush();
  void wait_for(std::uint64_t batches) const;
  [[nodiscard]] bool has_finished(std::uint64_t batches) const;

  /// Waits for all work, which may be using the buffer. If that fails, the buffer is kept until the next such call.
  void destroy_when_idle(Buffer buffer);

  struct Timestamp {
    Owned<VkQueryPool> pool;
  };
  /// Takes the time after all earlier commands, and before any later one.
  [[nodiscard]] std::shared_ptr<const Timestamp> write_timestamp();
  /// The batches of both must have finished.
  [[nodiscard]] std::chrono::duration<double> time_between(const Timestamp& start, const Timestamp& end) const;

 private:
  struct Batch {
    Owned<VkCommandPool> pool;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Buffer arena;  ///< Its uploads, and the parameter blocks too large to push.
  };

  /// What the batch being recorded holds.
  struct Recording {
    bool begun = false;
    bool ended = false;  ///< Whether only its submission is left, which has failed.
    int commands = 0;
    std::uint64_t groups = 0;
    std::size_t arena_used = 0;
    VkPipeline bound = VK_NULL_HANDLE;
  };

  /// The batch to record one more command in, with room for this many bytes in its arena.
  Batch& begin_command(std::size_t arena_bytes);
  /// Records a launch in the open batch, whose arena has room for its parameters.
  void write_dispatch(const Pipeline& pipeline, const gpu::Dispatch& dispatch);
  /// Copies `bytes` into the arena, and returns their offset there.
  std::size_t stash(Batch& batch, std::span<const std::byte> bytes);
  void order_after_conflicts(VkCommandBuffer commands, std::span<const Block> reads, std::span<const Block> writes);
  /// Submits the batch if it is worth that.
  void consider_submitting();
  void submit();
  [[nodiscard]] bool is_running_dry() const { return submitted_ == 0 || has_finished(submitted_ - 1); }
  void require_usable() const { process_.require_usable("vulkan"); }

  const LogicalDevice& device_;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkSemaphore> finished_;  ///< Counts finished batches.
  std::array<Batch, 4> batches_;

  std::mutex mutex_;
  std::uint64_t submitted_ = 0;
  Recording recording_;
  /// Why a batch was lost, if one was. Results would be wrong from then on, so every later call fails.
  VkResult loss_ = VK_SUCCESS;
  std::vector<Buffer> doomed_;
  /// One that only this list refers to is free.
  std::vector<std::shared_ptr<const Timestamp>> timestamps_;
  /// The memory touched since the last barrier.
  std::vector<Block> reads_;
  std::vector<Block> writes_;

  std::mutex readback_mutex_;
  Buffer readback_;
  ProcessWatch process_;
};

}  // namespace numcore::vulkan

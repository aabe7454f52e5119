// Device memory, cut from a few large allocations: drivers may allow only 4,096 in all.
#pragma once

#include <map>
#include <mutex>

#include "backend/vulkan/device.hpp"

namespace numcore::vulkan {

/// Small blocks share a chunk, by first fit; a large one gets a chunk of its own. Thread-safe.
class Heap {
 public:
  explicit Heap(const LogicalDevice& device) : device_(device) {}

  [[nodiscard]] std::optional<Address> acquire(std::size_t size);

  /// Returns the block's chunk if that is now empty. The caller destroys it once no queued work can use it.
  [[nodiscard]] std::optional<Buffer> release(Block block);

  /// An address as transfer commands want it.
  struct Location {
    VkBuffer buffer;
    VkDeviceSize offset;
  };
  [[nodiscard]] Location locate(Address address);

 private:
  struct Chunk {
    Buffer buffer;
    std::size_t used = 0;
    std::map<Address, std::size_t> gaps;  ///< Sizes by start; no two touch.

    [[nodiscard]] std::optional<Address> take(std::size_t size);
    void give_back(Block block);
  };

  const LogicalDevice& device_;
  std::mutex mutex_;
  std::map<Address, Chunk> chunks_;
};

}  // namespace numcore::vulkan

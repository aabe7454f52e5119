// The caching allocator of each device, seen from outside.
#pragma once

#include <cstddef>
#include <cstdint>

#include "numcore/device.hpp"

namespace numcore {

/// Sizes are those of the blocks handed out, which are rounded up by at most an eighth.
struct MemoryStats {
  std::size_t bytes_in_use = 0;          ///< Held by live tensors.
  std::size_t peak_bytes_in_use = 0;     ///< The most held at once since the start or `reset_peak_memory`.
  std::size_t bytes_cached = 0;          ///< Freed, and kept for reuse.
  std::size_t cache_limit = 0;           ///< The most that is kept for reuse.
  std::uint64_t allocations = 0;         ///< Blocks handed out so far.
  std::uint64_t system_allocations = 0;  ///< Those of them that the cache could not serve.
};

[[nodiscard]] NUMCORE_API MemoryStats memory_stats(Device device = current_device());

/// Restarts `peak_bytes_in_use` from the bytes in use now.
NUMCORE_API void reset_peak_memory(Device device = current_device());

/// Gives every cached block back to the system, those of host memory that is pinned for the device included.
NUMCORE_API void empty_memory_cache(Device device = current_device());

/// Caps the bytes kept for reuse. The default is a quarter of a GPU's memory and an eighth of the host's.
NUMCORE_API void set_memory_cache_limit(std::size_t bytes, Device device = current_device());

}  // namespace numcore

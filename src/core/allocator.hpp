// The caching allocator that every device uses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/fork_safe_mutex.hpp"
#include "core/tracker.hpp"
#include "numcore/device.hpp"
#include "numcore/memory.hpp"

namespace numcore {

/// A byte's place in a device's memory. On the CPU it is a pointer.
enum class Address : std::uint64_t {};

[[nodiscard]] constexpr std::uint64_t bits(Address address) noexcept { return static_cast<std::uint64_t>(address); }

[[nodiscard]] constexpr Address operator+(Address address, std::int64_t bytes) noexcept {
  return Address{bits(address) + static_cast<std::uint64_t>(bytes)};
}

struct Block {
  Address address{};
  std::size_t size = 0;
};

[[nodiscard]] constexpr bool overlap(Block a, Block b) noexcept {
  return bits(a.address) < bits(b.address) + b.size && bits(b.address) < bits(a.address) + a.size;
}

/// Every block is aligned to this many bytes, and its size is a multiple of it.
inline constexpr std::size_t block_alignment = 256;

/// Where an allocator gets memory: the operating system or a GPU driver.
class MemorySource {
 public:
  virtual ~MemorySource() = default;

  /// Nothing if memory has run out.
  [[nodiscard]] virtual std::optional<Address> acquire(std::size_t size) = 0;
  /// Work that was queued on the block may still be running.
  virtual void release(Block block) noexcept = 0;
  /// The device's total memory.
  [[nodiscard]] virtual std::size_t capacity() const = 0;
};

/// Keeps freed blocks by size for reuse. A block may be handed out again while queued work still uses it: a stream
/// runs its work in order, and the block's usage goes with it, so that any other stream waits. Thread-safe.
class Allocator {
 public:
  /// `tracker` is null if there is only one queue.
  Allocator(Device device, MemorySource& source, std::size_t cache_limit, Tracker* tracker = nullptr);

  /// A block of at least `size` bytes, whose earlier work is put in `usage`. When memory runs out it empties the cache,
  /// tries again, and then throws.
  [[nodiscard]] Block allocate(std::size_t size, Usage& usage);
  void free(Block block, Usage usage = {}) noexcept;

  [[nodiscard]] Tracker* tracker() const noexcept { return tracker_; }
  [[nodiscard]] Device device() const noexcept { return device_; }
  [[nodiscard]] MemoryStats stats() const;
  void reset_peak();
  void empty_cache() noexcept;
  void set_cache_limit(std::size_t bytes) noexcept;

 private:
  /// Releases cached blocks, those of the sizes longest unused first, until at most `bytes` are left.
  void shrink_cache(std::size_t bytes) noexcept;

  struct Cached {
    Address address;
    Usage usage;
  };

  struct Bin {
    std::vector<Cached> blocks;  ///< In the order in which they were freed.
    std::uint64_t last_used = 0;
  };

  /// The block to reuse, or the end if a new one is better.
  [[nodiscard]] std::vector<Cached>::iterator choose(std::vector<Cached>& blocks) const;

  Device device_;
  MemorySource& source_;
  Tracker* tracker_;
  mutable ForkSafeMutex mutex_;
  std::unordered_map<std::size_t, Bin> bins_;
  MemoryStats stats_;
};

}  // namespace numcore

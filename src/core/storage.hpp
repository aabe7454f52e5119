// The memory behind one or more tensors.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/allocator.hpp"

namespace numcore {

/// Owns one block of a device's memory, or stands for foreign memory.
class Storage {
 public:
  /// What the tracker knows about a storage, under the tracker's lock.
  struct History {
    Usage usage;
    bool shared = false;            ///< Whether it was borrowed or lent.
    std::vector<Storage*> aliases;  ///< The other shared storages that overlap it.
    /// Whether it is host memory that a queued copy may be using. This one may be read without the lock.
    std::atomic<bool> in_flight = false;
  };

  /// An empty storage takes no block.
  Storage(Allocator& allocator, std::size_t size);
  /// Foreign memory. `tracker` is null on the CPU.
  Storage(Device device, Block block, Tracker* tracker) noexcept : device_(device), tracker_(tracker), block_(block) {}
  /// A placeholder, which stands for memory while `compile` traces. Its addresses count from zero.
  Storage(Device device, std::size_t size) noexcept
      : device_(device), tracker_(nullptr), block_{{}, size}, is_placeholder_(true) {}
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// What to call once foreign memory is no longer in use.
  void set_deleter(std::function<void()> deleter) noexcept { deleter_ = std::move(deleter); }

  [[nodiscard]] Block block() const noexcept { return block_; }
  [[nodiscard]] Device device() const noexcept { return device_; }
  /// That of its GPU, or of the GPU that it is pinned for; null if neither has one.
  [[nodiscard]] Tracker* tracker() const noexcept { return tracker_; }
  [[nodiscard]] History& history() noexcept { return history_; }

  [[nodiscard]] bool is_placeholder() const noexcept { return is_placeholder_; }

  /// Changes with every write by numcore. Threads that write different parts may miss each other's steps.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_.load(std::memory_order_relaxed); }
  void note_write() noexcept { version_.store(version() + 1, std::memory_order_relaxed); }

  /// Waits until the host may use pinned memory. Any other is left as it is.
  void wait_for_copies() {
    if (history_.in_flight.load(std::memory_order_acquire)) [[unlikely]] {
      tracker_->finish(*this);
    }
  }

 private:
  Device device_;
  Allocator* allocator_ = nullptr;  ///< Null for foreign memory.
  Tracker* tracker_;
  Block block_;
  bool is_placeholder_ = false;
  std::atomic<std::uint64_t> version_ = 0;
  History history_;
  std::function<void()> deleter_;
};

}  // namespace numcore

// What a device with several streams remembers of the work that it has queued on each piece of memory.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace numcore {

class Storage;
class Tensor;

/// Names a stream of one device, and is never reused.
enum class StreamId : std::uint64_t {};

/// Counts the work in one stream, from 1.
using StreamPosition = std::uint64_t;

/// The last work of one stream on some memory.
struct Use {
  StreamId stream{};
  StreamPosition written = 0;
  StreamPosition touched = 0;
  /// Whether other code has the address, so that anything in the stream may write the memory.
  bool lent = false;
};

using Usage = std::vector<Use>;

/// Orders work that conflicts across streams. Thread-safe; null tensors are passed over.
class Tracker {
 public:
  using Tensors = std::span<const Tensor* const>;

  virtual ~Tracker() = default;

  /// Calls `enqueue`, which queues work on the calling thread's stream, so that the work follows all it conflicts with.
  template <class Enqueue>
  void order(Tensors reads, Tensors writes, const Enqueue& enqueue) {
    if (is_active()) wait_for_conflicts(reads, writes);
    try {
      enqueue();
    } catch (...) {
      if (is_active()) note(reads, writes);  // Some of the work may have been queued.
      throw;
    }
    // Asked again: work goes unrecorded only if it was queued before tracking began, and new streams wait for that.
    if (is_active()) note(reads, writes);
  }

  /// False for as long as there is one stream and no memory is shared, when nothing needs to be recorded.
  [[nodiscard]] bool is_active() const noexcept { return active_; }

  [[nodiscard]] virtual StreamId current_id() const noexcept = 0;
  [[nodiscard]] virtual bool has_finished(const Usage& usage) noexcept = 0;
  /// Makes the host wait for all work on the storage.
  virtual void finish(Storage& storage) = 0;

  /// Takes in foreign memory, which the work so far in the calling thread's stream may have written.
  virtual void borrow(Storage& storage) = 0;
  /// Lets other code use the storage in the calling thread's stream from now on.
  virtual void lend(Storage& storage) = 0;
  /// To be called before a storage that was borrowed or lent goes away.
  virtual void forget(Storage& storage) noexcept = 0;

 protected:
  void activate() noexcept { active_ = true; }

 private:
  virtual void wait_for_conflicts(Tensors reads, Tensors writes) = 0;
  virtual void note(Tensors reads, Tensors writes) = 0;

  std::atomic<bool> active_ = false;
};

}  // namespace numcore

// A trace with its memory planned, ready to run again and again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/fork_safe_mutex.hpp"
#include "transform/compile/trace.hpp"

namespace numcore::compiler {

/// Where a call's memory lies: in the storage of `tensor`, from `bytes` past its first element.
struct Anchor {
  Tensor tensor;
  std::int64_t bytes = 0;
};

class Plan {
 public:
  explicit Plan(std::unique_ptr<Trace> trace);
  ~Plan();
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Whether these arguments, one for each such buffer, are apart from the captured tensors wherever a write matters.
  [[nodiscard]] bool accepts(std::span<const Anchor> arguments) const;
  /// Any number of threads may run it at once.
  [[nodiscard]] Tensors run(std::span<const Anchor> arguments);

  [[nodiscard]] const Trace& trace() const noexcept { return *trace_; }
  /// The memory of all temporaries, of which those that are not alive together share.
  [[nodiscard]] std::size_t workspace_bytes() const noexcept { return workspace_bytes_; }

 private:
  class Instance;

  /// The memory of one buffer, or of several temporaries in turn.
  struct Slot {
    Buffer::Role role;
    std::size_t buffer;  ///< The first.
    std::size_t bytes;
    bool is_written = false;
  };

  void assign_slots();

  std::unique_ptr<Trace> trace_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> slot_of_;  ///< For each buffer that is still in use.
  std::size_t workspace_bytes_ = 0;
  ForkSafeMutex mutex_;
  std::vector<std::unique_ptr<Instance>> idle_;
};

}  // namespace numcore::compiler

// What the levels of reverse and of forward mode share.
#pragma once

#include <cstdint>
#include <span>

#include "ops/gradients/rule.hpp"

namespace numcore {

/// A level that is this thread's innermost from its construction until `leave()` or its destruction.
class EnteredLevel : public Level {
 public:
  EnteredLevel() noexcept { outer = std::exchange(transforms.innermost, this); }
  ~EnteredLevel() override { leave(); }
  EnteredLevel(const EnteredLevel&) = delete;
  EnteredLevel& operator=(const EnteredLevel&) = delete;

  /// Levels may leave in any order.
  void leave() noexcept {
    for (Level** link = &transforms.innermost; *link != nullptr; link = &(*link)->outer) {
      if (*link != this) continue;
      *link = outer;
      return;
    }
  }
};

[[nodiscard]] inline std::uint64_t serial_of(const Tensor& x) { return state_of(x).frame.serial; }

/// A level knows the version of each tensor that it follows. Any other means a write that it did not see.
void require_version(const Tensor& x, std::uint64_t version);

/// Runs a rule, and names its operation in any error.
void pull(const Rule& rule, std::span<const Tensor> cotangents, Gradients& gradients);

}  // namespace numcore

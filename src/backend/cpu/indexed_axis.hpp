// Checking indices as they are followed.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

/// The axis that some indices choose along.
struct IndexedAxis {
  const char* operation;
  bool is_signed;
  Index extent;

  /// `index` has been widened to 64 bits.
  [[nodiscard]] Index position_of(Index index) const {
    if (static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent)) [[likely]]
      return index;
    if (is_signed && index < 0 && index >= -extent) return index + extent;
    fail_index(operation, static_cast<std::uint64_t>(index), is_signed, extent);
  }
};

}  // namespace numcore::cpu

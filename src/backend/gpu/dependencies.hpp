// Which launches of a sequence must wait for which.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/gpu/driver.hpp"

namespace numcore::gpu {

/// Two launches conflict if one writes memory that the other touches. The later then comes after the earlier, directly
/// or through others; most edges that others imply are left out, so that a chain comes out as a chain.
class Dependencies {
 public:
  Dependencies() = default;
  explicit Dependencies(KeptLaunches launches);

  /// The positions of the launches that one waits for.
  [[nodiscard]] std::span<const std::uint32_t> of(std::size_t launch) const noexcept {
    return std::span(edges_).subspan(starts_[launch], starts_[launch + 1] - starts_[launch]);
  }

  friend bool operator==(const Dependencies&, const Dependencies&) = default;

 private:
  std::vector<std::uint32_t> edges_;
  std::vector<std::size_t> starts_;
};

}  // namespace numcore::gpu

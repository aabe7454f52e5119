// CUDA architectures, such as sm_80 and sm_90a.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace numcore::cuda {

/// The oldest that numcore's kernels are written for.
inline constexpr int oldest_architecture = 75;

struct Architecture {
  int number = 0;         ///< 10 * major + minor.
  bool specific = false;  ///< With the suffix a: it has instructions that no other architecture has.

  /// Whether PTX for this runs on a GPU of that architecture. Plain PTX goes forward; specific PTX goes nowhere.
  [[nodiscard]] bool runs_on(int gpu) const noexcept { return specific ? gpu == number : gpu >= number; }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in the generated comparison for a pointer
  friend auto operator<=>(const Architecture&, const Architecture&) = default;
};

[[nodiscard]] std::string to_string(Architecture architecture);

/// From a list such as "sm_80;sm_90a", split at semicolons, commas or spaces. A bad entry is a `value` error.
[[nodiscard]] std::vector<Architecture> parse_architectures(std::string_view list);

}  // namespace numcore::cuda

// CUDA architectures, such as sm_80 and sm_90a.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/api.hpp"

namespace numcore {

struct CudaArchitecture {
  int number = 0;         ///< 10 * major + minor.
  bool specific = false;  ///< With the suffix a: it has instructions that no other architecture has.

  /// Whether PTX for this runs on a GPU of that architecture. Plain PTX goes forward; specific PTX goes nowhere.
  [[nodiscard]] bool runs_on(int gpu) const noexcept { return specific ? gpu == number : gpu >= number; }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in the generated comparison for a pointer
  friend auto operator<=>(const CudaArchitecture&, const CudaArchitecture&) = default;
};

/// As "sm_90a".
[[nodiscard]] NUMCORE_API std::string to_string(CudaArchitecture architecture);

/// From a list such as "sm_80;sm_90a", split at semicolons, commas or spaces. A bad entry, or one before sm_75, is a
/// `value` error.
[[nodiscard]] NUMCORE_API std::vector<CudaArchitecture> parse_cuda_architectures(std::string_view list);

}  // namespace numcore

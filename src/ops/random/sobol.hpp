// The direction numbers of S. Joe and F. Y. Kuo, "Constructing Sobol sequences with better two-dimensional
// projections" (2008). Their licence is in sobol_licence.txt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace numcore::random {

inline constexpr std::int64_t sobol_dimensions = 21201;

/// A row-major [bits, dimensions] table of 32-bit fractions, for up to 32 bits.
[[nodiscard]] std::vector<std::uint32_t> sobol_directions(std::size_t dimensions, std::size_t bits);

}  // namespace numcore::random

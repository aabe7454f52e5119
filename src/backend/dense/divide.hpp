// The values and vectors of a real band of two diagonals, by divide and conquer.
#pragma once

#include "backend/dense/steps.hpp"

namespace numcore::dense {

enum class Problem : std::uint8_t {
  eigen,            ///< Of a symmetric tridiagonal matrix.
  singular_values,  ///< Of an upper bidiagonal one, with only its right vectors,
  singular,         ///< or with both.
};

struct BandVectors {
  Tensor right;  ///< Real, as columns.
  Tensor left;
};

/// `diagonals` is that of a `Band` whose matrix was scaled to be near 1.
[[nodiscard]] BandVectors divide_and_conquer(Steps& steps, Problem problem, const Tensor& diagonals,
                                             const Tensor& values);

}  // namespace numcore::dense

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

/// Matrices, at least as large as the band's, whose elements are not needed for now. Either may be null.
struct IdleMatrices {
  const Tensor* first = nullptr;
  const Tensor* second = nullptr;
};

/// It works in the `idle` matrices where it can, but leaves no result there. `diagonals` is that of a `Band` whose
/// matrix was scaled to be near 1.
[[nodiscard]] BandVectors divide_and_conquer(Steps& steps, Problem problem, const Tensor& diagonals,
                                             const Tensor& values, IdleMatrices idle);

}  // namespace numcore::dense

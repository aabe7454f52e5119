// The rank that a matrix is taken to have.
#pragma once

#include "ops/linalg/operands.hpp"

namespace numcore::linalg {

/// Which of the singular values `s` count as zero, for matrices whose greater extent is `extent`. NaN does not.
[[nodiscard]] Tensor negligible(std::string_view operation, const Tensor& s, Index extent,
                                const CutoffOptions& options);

/// For each matrix, as [..., 1, 1], a power of two that keeps its singular values finite. It is mostly 1.
[[nodiscard]] Tensor headroom_for(const Tensor& a);

}  // namespace numcore::linalg

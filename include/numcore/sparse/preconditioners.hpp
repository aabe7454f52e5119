// Approximate inverses of square matrices. All but the first are set up on the host; all are applied on the device.
//
// A zero where one has to divide is a `linalg` error that gives the row.
#pragma once

#include "numcore/sparse/linear_operator.hpp"

namespace numcore::sparse {

/// Divides by the diagonal.
[[nodiscard]] NUMCORE_API LinearOperator diagonal_preconditioner(const Matrix& a);

struct IluOptions {
  ByName by_name = {};
  Int level = 0;  ///< Of the fill that is kept. With 0 the factors have the pattern of the matrix.
};

/// Incomplete LU factors, with no pivoting.
[[nodiscard]] NUMCORE_API LinearOperator ilu(const Matrix& a, const IluOptions& options = {});

/// Incomplete Cholesky factors of a Hermitian positive definite matrix, with its pattern. If they do not exist, it
/// takes those of a matrix with a slightly larger diagonal.
[[nodiscard]] NUMCORE_API LinearOperator ic0(const Matrix& a);

struct AmgOptions {
  ByName by_name = {};
  AnyReal strength = 0.25;  ///< A coupling counts if it is at least this fraction of the strongest in its row.
  Int sweeps = 2;           ///< Of the smoother, before and after each coarse correction: 1 to 4.
};

/// One V-cycle of algebraic multigrid by smoothed aggregation, for matrices like those of diffusion. It is Hermitian
/// and definite if the matrix is.
[[nodiscard]] NUMCORE_API LinearOperator amg(const Matrix& a, const AmgOptions& options = {});

}  // namespace numcore::sparse

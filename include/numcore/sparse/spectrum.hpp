// A few eigenvalues or singular values, with their vectors, from products with the matrix alone.
//
// A repeated value is found as often as it occurs. A search that does not converge is a `linalg` error.
#pragma once

#include <cstdint>
#include <optional>

#include "numcore/sparse/linear_operator.hpp"

namespace numcore::sparse {

/// Which end of the spectrum is wanted.
enum class Which : std::uint8_t {
  largest_magnitude,
  largest_real,
  smallest_real,
};

struct EigenOptions {
  ByName by_name = {};
  Which which = Which::largest_magnitude;
  /// The residual of each pair, relative to the norm of the matrix. By default, and at least, the dtype's precision.
  AnyReal tol = 0;
  /// How many vectors are held: at least `k + 6`. More converge sooner. By default `2 * k + 30`.
  std::optional<Int> subspace = {};
  /// For the first search, and again for each that looks for repeated values. By default as many as the matrix has
  /// rows, and at least 1,000.
  std::optional<Int> max_restarts = {};
};

struct EigenResult {
  Tensor values;
  Tensor vectors;  ///< A column of unit length for each.
};

/// `k` eigenpairs of a Hermitian matrix, with real values in ascending order. Any other is a `linalg` error.
[[nodiscard]] NUMCORE_API EigenResult eigsh(const LinearOperator& a, Int k, const EigenOptions& options = {});
/// `k` eigenpairs of a square matrix, always complex, with the most wanted first.
[[nodiscard]] NUMCORE_API EigenResult eigs(const LinearOperator& a, Int k, const EigenOptions& options = {});

/// As in `EigenOptions`.
struct SvdsOptions {
  ByName by_name = {};
  AnyReal tol = 0;
  std::optional<Int> subspace = {};
  std::optional<Int> max_restarts = {};
};

struct SvdsResult {
  Tensor u;
  Tensor s;
  Tensor vh;
};

/// The `k` largest singular values in descending order, with the columns of `u` and the rows of `vh` that go with them.
[[nodiscard]] NUMCORE_API SvdsResult svds(const LinearOperator& a, Int k, const SvdsOptions& options = {});

}  // namespace numcore::sparse

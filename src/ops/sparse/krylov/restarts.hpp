// What the searches for eigenvalues and for singular values share: when to restart, and when to stop.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "numcore/sparse/spectrum.hpp"

namespace numcore::sparse {

/// The checked arguments of a search.
struct Search {
  Search(std::string_view name, const LinearOperator& a, std::int64_t k, const SvdsOptions& options);

  std::string_view operation;
  Shape shape;
  DType dtype;
  Device device;
  std::int64_t wanted;
  std::int64_t dimension;  ///< Of the space that is searched: the lesser extent.
  std::int64_t subspace;
  std::int64_t most_restarts;
  double tolerance;
};

/// The approximations that a subspace holds, with the most wanted first.
struct RitzValues {
  std::vector<double> scores;  ///< Descending.
  std::vector<double> residuals;
  double norm;  ///< A lower bound on that of the matrix.
};

class Subspace {
 public:
  virtual ~Subspace() = default;

  /// Grows to its full size.
  [[nodiscard]] virtual RitzValues expand() = 0;
  /// Keeps the first `count` of those approximations. With `afresh` they count as exact, and it will grow from a
  /// random vector.
  virtual void shrink(std::int64_t count, bool afresh) = 0;
};

/// Restarts until the wanted values have converged, and leaves the subspace with only those.
void converge(const Search& search, Subspace& subspace);

}  // namespace numcore::sparse

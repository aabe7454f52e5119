// Choosing the coarse unknowns of multigrid, after Vaněk, Mandel and Brezina (1996).
#pragma once

#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {

struct Aggregation {
  Rows strong;      ///< The matrix with its weak couplings moved to the diagonal, all of which is stored.
  Rows membership;  ///< A one for each unknown, in the column of its aggregate. One that is coupled to none has none.
};

/// For `f64` or `c128` on the CPU. There are at most half as many aggregates as unknowns.
[[nodiscard]] Aggregation aggregate(const Rows& a, double strength);

}  // namespace numcore::sparse

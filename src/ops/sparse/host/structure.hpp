// What follows from a pattern alone. An order lists the columns as they are to be eliminated.
#pragma once

#include "ops/sparse/host/rows.hpp"

namespace numcore::sparse {

/// COLAMD (Davis, Gilbert, Larimore and Ng, 2004): little fill in QR, and in LU whichever rows become pivots.
[[nodiscard]] Indices column_order(const Graph& a);
/// AMD (Amestoy, Davis and Duff, 1996): little fill where the pivots are on the diagonal.
[[nodiscard]] Indices symmetric_order(const Graph& a);
/// Whichever of the two suits the LU factors of a square matrix.
[[nodiscard]] Indices order_for_lu(const Graph& a);

/// The most entries of which no two share a row or a column.
[[nodiscard]] Index largest_matching(const Graph& a);

}  // namespace numcore::sparse

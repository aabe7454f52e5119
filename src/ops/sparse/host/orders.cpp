// Orders that keep factors sparse, by Eigen.

#include <Eigen/OrderingMethods>
#include <algorithm>

#include "ops/sparse/host/structure.hpp"

namespace numcore::sparse {
namespace {

using Columns = Eigen::SparseMatrix<float, Eigen::ColMajor, Index>;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, Index>;

Columns ones_at(const Graph& a) {
  const std::vector<float> ones(a.items.size(), 1);
  return Eigen::Map<const Eigen::SparseMatrix<float, Eigen::RowMajor, Index>>(
      a.height(), a.width, std::ssize(ones), a.pointers.data(), a.items.data(), ones.data());
}

Indices indices_of(const Permutation& permutation) {
  return {permutation.indices().begin(), permutation.indices().end()};
}

}  // namespace

Indices column_order(const Graph& a) {
  if (a.items.empty()) return identity_order(a.width);
  Permutation positions;
  Eigen::COLAMDOrdering<Index>()(ones_at(a), positions);
  return positions_in(indices_of(positions));
}

Indices symmetric_order(const Graph& a) {
  if (a.items.empty()) return identity_order(a.width);
  Permutation order;
  Eigen::AMDOrdering<Index>()(ones_at(a), order);
  return indices_of(order);
}

/// As in UMFPACK: diagonal pivots are likely if all are stored, and most other entries have a mirror image.
Indices order_for_lu(const Graph& a) {
  Index diagonal = 0;
  Index mirrored = 0;
  for (Index row = 0; row < a.height(); ++row) {
    for (const Index column : a[row]) {
      if (std::ranges::binary_search(a[column], row)) ++(column == row ? diagonal : mirrored);
    }
  }
  const bool is_nearly_symmetric = diagonal == a.height() && 2 * mirrored >= std::ssize(a.items) - diagonal;
  return is_nearly_symmetric ? symmetric_order(a) : column_order(a);
}

}  // namespace numcore::sparse

// Products of sparse matrices, for the operations that are built on them. Operands share a device and a dtype.
#pragma once

#include "backend/sparse_primitives.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {

/// `a @ x` for a vector or a matrix, with no gradient. The tensors of `relaxation` are contiguous.
[[nodiscard]] Tensor times(const Rows& a, const Tensor& x, const Relaxation& relaxation = {});
/// `a @ b`, likewise. It waits for the device.
[[nodiscard]] Rows times(const Rows& a, const Rows& b);

/// The sum of each row, with a gradient.
[[nodiscard]] Tensor row_sums(const Rows& a);

}  // namespace numcore::sparse

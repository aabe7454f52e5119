#include "backend/linalg_primitives.hpp"

#include "backend/dense_blocks.hpp"

namespace numcore {

void fail_pivot(PivotCheck check, std::int64_t member, std::int64_t batch, std::int64_t pivot) {
  const std::string matrix = batch > 1 ? format("matrix {} of the batch", member) : "the matrix";
  if (check.pivots == Pivots::nonzero) {
    fail(ErrorKind::linalg, "{}: {} is singular: pivot {} is zero; lstsq and pinv take such matrices", check.operation,
         matrix, pivot);
  }
  fail(ErrorKind::linalg, "{}: {} is not positive definite: pivot {} is not a finite, positive number", check.operation,
       matrix, pivot);
}

std::int64_t SmallSolve::largest_order(DType dtype) noexcept { return SMALL_ORDER(size_of(dtype)); }

}  // namespace numcore

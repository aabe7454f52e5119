#include "ops/linalg/operands.hpp"

#include <algorithm>

namespace numcore::linalg {

Shape joined(Shape batch, const Shape& inner) {
  for (const Index extent : inner) batch.push_back(extent);
  return batch;
}

DType working_type(std::string_view operation, const Tensor& a, const Tensor& b) {
  require_same_device(operation, a.device(), b.device());
  return working_type(promote_types(a.dtype(), b.dtype()));
}

void require_matrices(std::string_view operation, const Tensor& a) {
  if (a.rank() < 2) fail(ErrorKind::shape, "{}: takes matrices, and the shape is {}", operation, a.shape());
  if (std::max(rows_of(a), columns_of(a)) >= Index{1} << 30) {
    fail(ErrorKind::unsupported, "{}: takes fewer than 2^30 rows and columns: {}", operation, a.shape());
  }
}

void require_square(std::string_view operation, const Tensor& a) {
  require_matrices(operation, a);
  if (rows_of(a) == columns_of(a)) return;
  fail(ErrorKind::shape, "{}: takes square matrices, and the shape is {}", operation, a.shape());
}

Tensor matrices(std::string_view operation, const Tensor& a) {
  require_matrices(operation, a);
  return in_dtype(operation, a, working_type(a.dtype()));
}

Tensor square_matrices(std::string_view operation, const Tensor& a) {
  require_square(operation, a);
  return in_dtype(operation, a, working_type(a.dtype()));
}

Tensor flattened(const Tensor& x, int inner_rank) {
  const Index* inner = x.shape().end() - inner_rank;
  return reshape(
      x, joined({checked_size("linalg", std::span(x.shape().begin(), inner))}, std::span(inner, x.shape().end())));
}

Tensor new_result(std::string_view operation, const Tensor& a, const Shape& inner, DType dtype) {
  return new_tensor(operation, joined(batch_of(a), inner), dtype, a.device());
}

Tensor identity(Index order, const Tensor& like, std::optional<DType> dtype) {
  return eye(order, {.dtype = dtype.value_or(like.dtype()), .device = like.device()});
}

Tensor sides_of(std::string_view operation, const Tensor& b, const Tensor& a, Index rows, DType dtype) {
  const Tensor sides = b.rank() == 1 ? as_column(b) : b;
  if (sides.rank() < 2 || rows_of(sides) != rows) {
    fail(ErrorKind::shape, "{}: b must be a vector of {}, or matrices of as many rows: {} and {}", operation, rows,
         a.shape(), b.shape());
  }
  require_matrices(operation, sides);
  static_cast<void>(broadcast_shapes(operation, batch_of(a), batch_of(sides)));
  return in_dtype(operation, sides, dtype);
}

}  // namespace numcore::linalg

#include "backend/blas_product.hpp"

#include <algorithm>
#include <limits>

#include "backend/loop_nest.hpp"
#include "core/dtype.hpp"

namespace numcore {
namespace {

/// The stride along an extent of 1 means nothing, and a library insists on a leading dimension that spans a column.
std::optional<BlasProduct::Factor> factor_of(const Tensor& x, std::int64_t batch_stride) {
  const std::int64_t rows = x.shape()[-2];
  const std::int64_t columns = x.shape()[-1];
  const std::int64_t row_stride = x.strides()[-2];
  const std::int64_t column_stride = x.strides()[-1];
  if (batch_stride < 0) return std::nullopt;
  if ((column_stride == 1 || columns == 1) && (row_stride >= columns || rows == 1)) {
    return BlasProduct::Factor{false, rows == 1 ? columns : row_stride, batch_stride};
  }
  if ((row_stride == 1 || rows == 1) && (column_stride >= rows || columns == 1)) {
    return BlasProduct::Factor{true, columns == 1 ? rows : column_stride, batch_stride};
  }
  return std::nullopt;
}

}  // namespace

std::optional<BlasProduct> as_blas_product(const Matmul& matmul, std::int64_t longest_k) {
  const Tensor& a = matmul.a;
  const Tensor& b = matmul.b;
  const DType dtype = matmul.out.dtype();
  if (!matmul.epilogue.is_empty()) return std::nullopt;
  if (a.dtype() != dtype || b.dtype() != dtype || compute_type(dtype) != matmul.compute) return std::nullopt;

  LoopNest<2> batch;
  for (int axis = 0; axis + 2 < a.rank(); ++axis)
    batch.add_inner(a.shape()[axis], {b.strides()[axis], a.strides()[axis]});
  const auto first = factor_of(b, batch.inner().strides[0]);
  const auto second = factor_of(a, batch.inner().strides[1]);
  if (batch.rank() > 1 || !first || !second) return std::nullopt;

  const BlasProduct product{dtype, b.shape()[-1], a.shape()[-2], a.shape()[-1], batch.size(), *first, *second};
  const std::int64_t largest = std::max({product.m, product.n, product.batch, first->leading, second->leading});
  if (product.k > longest_k || largest > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return product;
}

}  // namespace numcore

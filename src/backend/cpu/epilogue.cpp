#include "backend/cpu/epilogue.hpp"

#include <algorithm>

namespace numcore::cpu {

MatrixEpilogue MatrixEpilogue::transposed() const {
  MatrixEpilogue other{.activation = activation};
  if (bias) other.bias = bias->transposed();
  if (residual) other.residual = residual->transposed();
  return other;
}

void MatrixEpilogue::apply(Index row, Index column, const Matrix& sums) const {
  const DType compute = sums.dtype();
  const auto loop_of = [&](Function function) { return loops().map[static_cast<std::size_t>(function)][compute]; };
  // A piece is dense: part of a row, or several rows if they adjoin.
  Buffer<8192> staging;
  const Index capacity = staging.bytes / element_bytes(compute);
  const Index columns = std::min(sums.columns, capacity);
  const Index rows = sums.is_dense() ? capacity / columns : 1;
  for (Index down = 0; down < sums.rows; down += rows) {
    for (Index across = 0; across < sums.columns; across += columns) {
      const Matrix piece = sums.some_rows(down, rows).some_columns(across, columns);
      const auto add = [&](const Matrix& whole) {
        const Matrix part = whole.some_rows(row + down, piece.rows).some_columns(column + across, piece.columns);
        const Matrix addends = as_dense(part, {staging.data(), compute});
        loop_of(Function::add)(piece.data(), addends.data(), nullptr, piece.data(), piece.size());
      };
      if (bias) add(*bias);
      if (activation != Function::identity)
        loop_of(activation)(piece.data(), nullptr, nullptr, piece.data(), piece.size());
      if (residual) add(*residual);
    }
  }
}

}  // namespace numcore::cpu

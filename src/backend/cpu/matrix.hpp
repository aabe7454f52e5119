// Two-dimensional pieces of tensors, and moving them to and from the dense rows that the inner loops take.
#pragma once

#include <cstddef>

#include "backend/cpu/loops.hpp"
#include "backend/cpu/memory.hpp"

namespace numcore::cpu {

/// Elements of one dtype in memory, without a layout.
struct Elements {
  std::byte* data;
  DType dtype;

  [[nodiscard]] Elements operator+(Index offset) const noexcept {
    return {data + offset * element_bytes(dtype), dtype};
  }
};

[[nodiscard]] inline Elements elements_of(const Tensor& x) { return {pointer_to(address_of(x)), state_of(x).dtype}; }

/// A view with any strides.
struct Matrix {
  Elements first;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;

  [[nodiscard]] static Matrix dense(Elements first, Index rows, Index columns) noexcept {
    return {first, rows, columns, columns, 1};
  }

  [[nodiscard]] std::byte* data() const noexcept { return first.data; }
  [[nodiscard]] DType dtype() const noexcept { return first.dtype; }
  [[nodiscard]] Index size() const noexcept { return rows * columns; }
  [[nodiscard]] bool has_dense_rows() const noexcept { return column_stride == 1 || columns == 1; }
  [[nodiscard]] bool is_dense() const noexcept { return has_dense_rows() && (row_stride == columns || rows == 1); }

  [[nodiscard]] Matrix transposed() const noexcept { return {first, columns, rows, column_stride, row_stride}; }

  /// At most `count` rows, from `start` on.
  [[nodiscard]] Matrix some_rows(Index start, Index count) const noexcept {
    return {first + start * row_stride, count < rows - start ? count : rows - start, columns, row_stride,
            column_stride};
  }

  [[nodiscard]] Matrix some_columns(Index start, Index count) const noexcept {
    return transposed().some_rows(start, count).transposed();
  }
};

/// The first matrix of a batch, or the one that starts `offset` elements after it.
[[nodiscard]] inline Matrix last_two_axes(const Tensor& x, Index offset = 0) {
  const auto& state = state_of(x);
  return {elements_of(x) + offset, state.shape[-2], state.shape[-1], state.strides[-2], state.strides[-1]};
}

/// `out = source`, bit for bit, for one dtype and shape.
void copy_matrix(const Matrix& source, const Matrix& out);

/// `out = source` as by `astype`, for one shape.
void convert_matrix(const Matrix& source, const Matrix& out);

/// The values of `source` in `buffer`, dense and in its dtype.
[[nodiscard]] inline Matrix stage(const Matrix& source, Elements buffer) {
  const Matrix staged = Matrix::dense(buffer, source.rows, source.columns);
  convert_matrix(source, staged);
  return staged;
}

/// `source` itself if it has dense rows and the buffer's dtype, else staged in `buffer`.
[[nodiscard]] inline Matrix with_dense_rows(const Matrix& source, Elements buffer) {
  return source.dtype() == buffer.dtype && source.has_dense_rows() ? source : stage(source, buffer);
}

/// `source` itself if it is dense and has the buffer's dtype, else staged in `buffer`.
[[nodiscard]] inline Matrix as_dense(const Matrix& source, Elements buffer) {
  return source.dtype() == buffer.dtype && source.is_dense() ? source : stage(source, buffer);
}

}  // namespace numcore::cpu

// The inside of a sparse matrix, and what the operations on one share.
#pragma once

#include "numcore/sparse/matrix.hpp"
#include "ops/sparse/checks.hpp"
#include "ops/sparse/pattern.hpp"

namespace numcore::sparse {

/// A pattern and its values, row by row.
struct Rows {
  SharedPattern pattern;
  Tensor values;  ///< Contiguous.

  [[nodiscard]] Rows transposed() const;
  [[nodiscard]] Rows adjoint() const;
  /// These very values if they have that dtype.
  [[nodiscard]] Rows as(DType dtype) const;
};

struct Matrix::State {
  Rows stored;
  bool is_transposed = false;  ///< Whether what is stored is the transpose.
  bool is_listed = false;      ///< Whether it is a COO, which need not have its pointers.
};

[[nodiscard]] Matrix new_matrix(Matrix::State state);
/// A matrix in the format of `model`, and transposed if that is.
[[nodiscard]] Matrix stored_like(const Matrix& model, Rows stored);

/// The rows of `a`, and those of its transpose. One of the two is what it stores.
[[nodiscard]] Rows rows_of(const Matrix& a);
[[nodiscard]] Rows columns_of(const Matrix& a);
/// The row and the column of each stored value, with no copy.
[[nodiscard]] const Tensor& row_of_each(const Matrix& a);
[[nodiscard]] const Tensor& column_of_each(const Matrix& a);

/// Entries in any order, with duplicates added. Nothing is checked, and the tensors may be kept.
[[nodiscard]] Rows assembled(std::int64_t height, std::int64_t width, const Tensor& rows, const Tensor& columns,
                             const Tensor& values);

/// The dtype in which a sparse matrix holds elements of `dtype`.
[[nodiscard]] DType value_type(DType dtype) noexcept;

/// `rows[i] * a[i, j] * columns[j]`, with its scales.
[[nodiscard]] EquilibrateResult scaled_by(const Matrix& a, const Tensor& rows, const Tensor& columns);

}  // namespace numcore::sparse

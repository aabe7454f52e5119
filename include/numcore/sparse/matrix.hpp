// Sparse matrices: building them, converting them, and their arithmetic.
//
// Which entries a matrix stores, its pattern, never depends on their values: one that cancels stays as a stored zero.
// What is not stored takes no part in arithmetic, so it stays zero even beside an infinity or a NaN.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore::sparse {

enum class Format : std::uint8_t {
  csr,  ///< Compressed rows.
  csc,  ///< Compressed columns.
  coo,  ///< A list of coordinates, which takes no memory for an empty row or column.
};

/// A cheap handle to a matrix of `f32`, `f64`, `c64` or `c128` on a device, which threads may share.
///
/// Its entries are distinct. They are in order of row and then column; but in CSC, and in a COO that was converted
/// from CSC or is a transpose, of column and then row. Indices are `i32` if the shape and `nnz` fit, and else `i64`.
class NUMCORE_API Matrix {
 public:
  struct State;
  explicit Matrix(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}
  /// A move copies, so that no handle is ever empty.
  Matrix(const Matrix&) = default;
  Matrix& operator=(const Matrix&) = default;
  ~Matrix() = default;

  [[nodiscard]] Format format() const noexcept;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] Device device() const;
  /// The number of stored entries, zeros included.
  [[nodiscard]] std::int64_t nnz() const;

  /// The stored values, as a view. Writing to it changes this matrix, and those that share its values.
  [[nodiscard]] Tensor values() const;
  /// Copies of the row and the column of each, in any format.
  [[nodiscard]] Tensor row_indices() const;
  [[nodiscard]] Tensor column_indices() const;
  /// A copy of where each row of a CSR or each column of a CSC starts, and where the last ends.
  [[nodiscard]] Tensor indptr() const;

  /// The same pattern, which is shared, with a copy of other values.
  [[nodiscard]] Matrix with_values(const Tensor& values) const;
  /// This matrix if it is on `device`, else a copy there.
  [[nodiscard]] Matrix to(Device device) const;

 private:
  friend const State& state_of(const Matrix& a) noexcept { return *a.state_; }

  std::shared_ptr<const State> state_;
};

/// "csr", "csc" or "coo".
[[nodiscard]] NUMCORE_API std::string_view to_string(Format format) noexcept;
/// A line such as "csr f64[3, 4] with 5 entries", and one for each of the first and last few entries.
[[nodiscard]] NUMCORE_API std::string to_string(const Matrix& a);
NUMCORE_API std::ostream& operator<<(std::ostream& stream, const Matrix& a);

// These copy their arguments and wait for the device. Values of another dtype become `f32`, or `f64` if they are 64-bit
// integers. An index that is negative or too large is an `index` error that gives its position.

/// A COO from entries in any order. Duplicates add.
[[nodiscard]] NUMCORE_API Matrix from_coo(const Tensor& rows, const Tensor& cols, const Tensor& values,
                                          const Shape& shape);
/// A CSR whose row `i` has the entries from `indptr[i]` up to `indptr[i + 1]`, in any order. Duplicates add.
[[nodiscard]] NUMCORE_API Matrix from_csr(const Tensor& indptr, const Tensor& indices, const Tensor& values,
                                          const Shape& shape);
/// A CSR of the elements that are not zero.
[[nodiscard]] NUMCORE_API Matrix from_dense(const Tensor& x);

[[nodiscard]] NUMCORE_API Tensor to_dense(const Matrix& a);
/// These share the values of `a` unless they have to reorder them.
[[nodiscard]] NUMCORE_API Matrix to_csr(const Matrix& a);
[[nodiscard]] NUMCORE_API Matrix to_csc(const Matrix& a);
[[nodiscard]] NUMCORE_API Matrix to_coo(const Matrix& a);
/// The transpose is a view, and that of a CSR is a CSC. The conjugate and the conversion keep the pattern.
[[nodiscard]] NUMCORE_API Matrix transpose(const Matrix& a);
[[nodiscard]] NUMCORE_API Matrix conj(const Matrix& a);
[[nodiscard]] NUMCORE_API Matrix astype(const Matrix& a, DType dtype);
[[nodiscard]] inline std::int64_t nnz(const Matrix& a) { return a.nnz(); }

struct PruneOptions {
  ByName by_name = {};
  AnyReal tol = 0;
};

/// Without the entries whose magnitude is at most `tol`.
[[nodiscard]] NUMCORE_API Matrix prune(const Matrix& a, const PruneOptions& options = {});

/// `a @ x` and `x @ a`, where `x` is a vector, a matrix or a batch of matrices.
[[nodiscard]] NUMCORE_API Tensor matmul(const Matrix& a, const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor matmul(const Tensor& x, const Matrix& a);
/// A CSR, or a CSC if both are in order of column.
[[nodiscard]] NUMCORE_API Matrix matmul(const Matrix& a, const Matrix& b);

/// Entries where either has one, in the format of `a`.
[[nodiscard]] NUMCORE_API Matrix add(const Matrix& a, const Matrix& b);
[[nodiscard]] NUMCORE_API Matrix subtract(const Matrix& a, const Matrix& b);
/// Elementwise, with entries where both have one.
[[nodiscard]] NUMCORE_API Matrix multiply(const Matrix& a, const Matrix& b);
[[nodiscard]] NUMCORE_API Matrix divide(const Matrix& a, const Matrix& b);
/// Each entry times a number, or a tensor of rank 0.
[[nodiscard]] NUMCORE_API Matrix scale(const Matrix& a, const Operand& s);

struct SumOptions {
  ByName by_name = {};
  std::optional<Int> axis = {};  ///< By default both.
};

[[nodiscard]] NUMCORE_API Tensor sum(const Matrix& a, const SumOptions& options = {});
/// The main diagonal, as a dense vector.
[[nodiscard]] NUMCORE_API Tensor diagonal(const Matrix& a);

struct NormOptions {
  ByName by_name = {};
  std::optional<AnyReal> ord = {};  ///< 1, 2 or infinity. By default the root of the sum of squares.
  std::optional<Int> axis = {};     ///< By default the norm of the matrix, whose 2-norm takes an `svds`.
};

/// It neither overflows nor underflows where the result is representable.
[[nodiscard]] NUMCORE_API Tensor norm(const Matrix& a, const NormOptions& options = {});

struct EquilibrateResult {
  Matrix scaled;  ///< `rows[i] * a[i, j] * columns[j]`
  Tensor rows;
  Tensor columns;
};

/// Scales by powers of two, so that the largest magnitude in each row and column is within a factor of 4 of 1.
[[nodiscard]] NUMCORE_API EquilibrateResult equilibrate(const Matrix& a);

}  // namespace numcore::sparse

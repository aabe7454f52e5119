// The handle of a sparse matrix, and its conversions.

#include "ops/sparse/matrix.hpp"

#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"
#include "ops/mask.hpp"
#include "ops/matrices.hpp"

namespace numcore::sparse {

Rows Rows::transposed() const {
  const auto& [crossed, sources] = pattern->transposed();
  return {crossed, take_as("sparse.transpose", values, sources, 0)};
}

Rows Rows::adjoint() const { return Rows{pattern, conjugated(values)}.transposed(); }

Rows Rows::as(DType dtype) const { return {pattern, in_dtype("sparse.astype", values, dtype)}; }

Matrix new_matrix(Matrix::State state) {
  // So a shape that is too large to compress is an error now, and not at some later use.
  if (!state.is_listed) static_cast<void>(state.stored.pattern->pointers());
  return Matrix(std::make_shared<const Matrix::State>(std::move(state)));
}

Matrix stored_like(const Matrix& model, Rows stored) {
  return new_matrix({std::move(stored), state_of(model).is_transposed, state_of(model).is_listed});
}

Rows rows_of(const Matrix& a) {
  const Matrix::State& state = state_of(a);
  return state.is_transposed ? state.stored.transposed() : state.stored;
}

Rows columns_of(const Matrix& a) {
  const Matrix::State& state = state_of(a);
  return state.is_transposed ? state.stored : state.stored.transposed();
}

const Tensor& row_of_each(const Matrix& a) {
  const Pattern& pattern = *state_of(a).stored.pattern;
  return state_of(a).is_transposed ? pattern.columns() : pattern.rows();
}

const Tensor& column_of_each(const Matrix& a) {
  const Pattern& pattern = *state_of(a).stored.pattern;
  return state_of(a).is_transposed ? pattern.rows() : pattern.columns();
}

DType value_type(DType dtype) noexcept { return compute_type(inexact_type(dtype)); }

Format Matrix::format() const noexcept {
  if (state_->is_listed) return Format::coo;
  return state_->is_transposed ? Format::csc : Format::csr;
}

Shape Matrix::shape() const {
  const Pattern& pattern = *state_->stored.pattern;
  return state_->is_transposed ? Shape{pattern.width(), pattern.height()} : Shape{pattern.height(), pattern.width()};
}

DType Matrix::dtype() const { return state_->stored.values.dtype(); }
Device Matrix::device() const { return state_->stored.values.device(); }
std::int64_t Matrix::nnz() const { return state_->stored.values.size(); }
Tensor Matrix::values() const { return state_->stored.values; }
Tensor Matrix::row_indices() const { return row_of_each(*this).clone(); }
Tensor Matrix::column_indices() const { return column_of_each(*this).clone(); }

Tensor Matrix::indptr() const {
  if (state_->is_listed) fail(ErrorKind::value, "sparse.indptr: a COO has none; convert it with to_csr or to_csc");
  return state_->stored.pattern->pointers().clone();
}

Matrix Matrix::with_values(const Tensor& values) const {
  constexpr std::string_view operation = "sparse.with_values";
  require_same_device(operation, device(), values.device());
  if (values.shape() != Shape{nnz()}) {
    fail(ErrorKind::shape, "{}: takes a value for each of the {} entries, not {}", operation, nnz(), values.shape());
  }
  return stored_like(*this, {state_->stored.pattern, converted(operation, values, value_type(values.dtype()))});
}

Matrix Matrix::to(Device device) const {
  const auto& [pattern, values] = state_->stored;
  const Tensor moved = values.to(device);
  if (moved.device() == values.device()) return *this;
  return stored_like(*this, {state_->is_listed ? pattern->listed_on(device) : pattern->compressed_on(device), moved});
}

std::string_view to_string(Format format) noexcept {
  if (format == Format::coo) return "coo";
  return format == Format::csc ? "csc" : "csr";
}

Tensor to_dense(const Matrix& a) {
  constexpr const char* operation = "sparse.to_dense";
  Tensor dense = new_filled(operation, a.shape(), 0, a.dtype(), a.device());
  const Tensor places = in_dtype(operation, row_of_each(a), i64) * a.shape()[1] + column_of_each(a);
  scatter_into(operation, Combine::replace, reshape(dense, {dense.size()}), places, a.values(), 0);
  return dense;
}

Matrix to_csr(const Matrix& a) { return new_matrix({.stored = rows_of(a)}); }
Matrix to_csc(const Matrix& a) { return new_matrix({.stored = columns_of(a), .is_transposed = true}); }
Matrix to_coo(const Matrix& a) { return new_matrix({state_of(a).stored, state_of(a).is_transposed, true}); }

Matrix transpose(const Matrix& a) {
  const auto& [stored, is_transposed, is_listed] = state_of(a);
  return new_matrix({stored, !is_transposed, is_listed});
}

Matrix conj(const Matrix& a) { return stored_like(a, {state_of(a).stored.pattern, conj(a.values())}); }

Matrix astype(const Matrix& a, DType dtype) {
  constexpr std::string_view operation = "sparse.astype";
  require_valid(operation, dtype);
  if (value_type(dtype) != dtype) {
    fail(ErrorKind::dtype, "{}: a sparse matrix holds f32, f64, c64 or c128, not {}", operation, dtype);
  }
  return stored_like(a, {state_of(a).stored.pattern, converted(operation, a.values(), dtype)});
}

Matrix prune(const Matrix& a, const PruneOptions& options) {
  constexpr std::string_view operation = "sparse.prune";
  const double tolerance = options.tol;
  require_tolerance(operation, "tol", tolerance);
  const Pattern& pattern = *state_of(a).stored.pattern;
  const MaskedPlaces kept(operation, logical_not(abs(a.values()) <= tolerance));
  const Pattern::Arrays arrays{.rows = kept.elements_of(pattern.rows()),
                               .columns = kept.elements_of(pattern.columns())};
  return stored_like(
      a, {std::make_shared<const Pattern>(pattern.height(), pattern.width(), arrays), kept.elements_of(a.values())});
}

}  // namespace numcore::sparse

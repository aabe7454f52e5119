// Parts of matrices, and the simple work on them that the blocked algorithms share.
#pragma once

#include "backend/dense/steps.hpp"

namespace numcore::dense {

[[nodiscard]] inline Index batch_of(const Tensor& x) { return x.shape()[0]; }
[[nodiscard]] inline Index rows_of(const Tensor& x) { return x.shape()[-2]; }
[[nodiscard]] inline Index columns_of(const Tensor& x) { return x.shape()[-1]; }
[[nodiscard]] inline bool has_dense_rows(const Tensor& x) { return x.strides()[-1] == 1 || columns_of(x) == 1; }

/// Whether no extent is over `SmallSolve::largest_order`.
[[nodiscard]] bool is_small(const Tensor& x);

struct Range {
  Index begin;
  Index end;

  [[nodiscard]] Index size() const noexcept { return end - begin; }
};

// Views.
[[nodiscard]] Tensor part(const Tensor& x, Range rows, Range columns);
[[nodiscard]] Tensor some_rows(const Tensor& x, Range rows);
[[nodiscard]] Tensor some_columns(const Tensor& x, Range columns);
[[nodiscard]] Tensor transposed(const Tensor& x);
[[nodiscard]] Tensor diagonal_of(const Tensor& x);
/// Row `row` of each matrix, as [batch, length].
[[nodiscard]] Tensor row_of(const Tensor& x, Index row);
/// The parts of each element along a new last axis, which for a real tensor has extent 1.
[[nodiscard]] Tensor parts_of(const Tensor& x);

/// Where to cut `size` in two: near the middle, at a multiple of `step`, and no later than `most`.
[[nodiscard]] Index split_point(Index size, Index step, Index most);

/// Working matrices with dense columns, each aligned and kept off its neighbours' sets of the cache.
[[nodiscard]] Tensor new_columns(Steps& steps, Index batch, Index rows, Index columns, DType dtype);

[[nodiscard]] inline ElementBits constant(const Scalar& value, DType dtype) { return encode("linalg", value, dtype); }

void fill(Steps& steps, const Tensor& out, double value);
/// `out = source`, converted and, if asked, conjugated.
void assign(Steps& steps, const Tensor& out, const Tensor& source, bool conjugates = false);
/// `out = function(a, b)`, in the dtype of `out`.
void combine(Steps& steps, const Tensor& out, Function function, const Tensor& a, const Tensor& b);
void set_to_identity(Steps& steps, const Tensor& out);
/// Sets what lies above the diagonal to `upper`, or to zero if that is null.
void replace_upper(Steps& steps, const Tensor& out, const Tensor* upper = nullptr);

/// A `Product` for an `out` with dense rows or dense columns. Any extent may be zero, but for the inner one of
/// `assign`.
void multiply(Steps& steps, const Tensor& out, const Tensor& a, const Tensor& b, Product::Effect effect);

/// Powers of two that have brought a matrix into the range where squares neither overflow nor vanish. Each is NaN
/// where the elements are not all finite.
class Scaling {
 public:
  enum class Of : bool { matrices, columns };

  /// Scales `a` in place.
  Scaling(Steps& steps, const Tensor& a, Of each);

  /// Undoes that for something that is linear in the matrix: [batch, count] values, or columns like its own.
  void undo(const Tensor& x) const;

 private:
  Steps& steps_;
  Tensor inverses_;  ///< [batch, 1, columns or 1]
};

}  // namespace numcore::dense

// The checks and views that the operations of linear algebra share.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "numcore/create.hpp"
#include "numcore/linalg.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/matrices.hpp"

namespace numcore::linalg {

using Index = std::int64_t;

[[nodiscard]] inline Index rows_of(const Tensor& x) { return x.shape()[-2]; }
[[nodiscard]] inline Index columns_of(const Tensor& x) { return x.shape()[-1]; }
[[nodiscard]] Shape joined(Shape batch, const Shape& inner);

[[nodiscard]] constexpr DType working_type(DType dtype) { return compute_type(inexact_type(dtype)); }
/// That of two tensors, which must be on one device.
[[nodiscard]] DType working_type(std::string_view operation, const Tensor& a, const Tensor& b);
/// The greatest `e` for which 2^e and 2^-e are both normal numbers.
[[nodiscard]] constexpr int safe_exponent(DType working) { return part_type(working) == f32 ? 126 : 1022; }

void require_matrices(std::string_view operation, const Tensor& a);
void require_square(std::string_view operation, const Tensor& a);
/// These check `a`, and give it in its working type.
[[nodiscard]] Tensor matrices(std::string_view operation, const Tensor& a);
[[nodiscard]] Tensor square_matrices(std::string_view operation, const Tensor& a);

/// `x` with all but its last `inner_rank` axes as one, as the primitives take it.
[[nodiscard]] Tensor flattened(const Tensor& x, int inner_rank = 2);
/// A new row-major tensor with the batch and the device of `a`.
[[nodiscard]] Tensor new_result(std::string_view operation, const Tensor& a, const Shape& inner, DType dtype);

/// Vectors as matrices of one row, or of one column, and numbers as matrices of one element.
[[nodiscard]] inline Tensor as_row(const Tensor& x) { return expand_dims(x, -2); }
[[nodiscard]] inline Tensor as_column(const Tensor& x) { return expand_dims(x, -1); }
[[nodiscard]] inline Tensor as_element(const Tensor& x) { return expand_dims(x, {-2, -1}); }
[[nodiscard]] inline Tensor first_rows(const Tensor& x, Index count) { return x(ellipsis, slice(0, count), slice()); }
[[nodiscard]] inline Tensor first_columns(const Tensor& x, Index count) { return x(ellipsis, slice(0, count)); }

/// One identity matrix, on the device of `like` and by default in its dtype.
[[nodiscard]] Tensor identity(Index order, const Tensor& like, std::optional<DType> dtype = {});

/// Right-hand sides for `rows` equations, as matrices of `dtype`.
[[nodiscard]] Tensor sides_of(std::string_view operation, const Tensor& b, const Tensor& a, Index rows, DType dtype);
/// The solutions for those, in the form that `b` had.
[[nodiscard]] inline Tensor shaped_as_sides(const Tensor& x, const Tensor& b) {
  return b.rank() == 1 ? squeeze(x, -1) : x;
}

/// `with_gradient` for one input and one result. `pull(g, result)` gives the input's gradient.
template <class Compute, class Pull>
[[nodiscard]] Tensor with_rule(std::string_view operation, const Tensor& x, const Compute& compute, Pull pull) {
  const auto derive = [&](const Tensors& results) -> Pullback {
    return [pull = std::move(pull), result = Saved(results[0])](std::span<const Tensor> g, Gradients& gradients) {
      gradients.set(0, pull(g[0], *result));
    };
  };
  return with_gradient(
             operation, std::span(&x, 1), [&] { return Tensors{compute()}; }, derive)
      .front();
}

}  // namespace numcore::linalg

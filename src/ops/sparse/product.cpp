// Products of a sparse matrix and a dense one, and their gradients.

#include "ops/sparse/product.hpp"

#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"

namespace numcore::sparse {
namespace {

constexpr std::string_view operation = "sparse.matmul";

/// `times`, with gradients for `x` and for the stored values.
Tensor differentiable_times(const Rows& a, const Tensor& x) {
  if (transforms.innermost == nullptr) return times(a, x);
  const auto derive = [&](const Tensors&) -> Pullback {
    return [pattern = a.pattern, values = Saved(is_followed(x) ? a.values : Tensor()),
            factor = Saved(is_followed(a.values) ? x : Tensor())](std::span<const Tensor> cotangents,
                                                                  Gradients& gradients) {
      const Tensor& g = cotangents[0];
      if (gradients.wants(0)) {
        const Tensor terms =
            take(g, pattern->rows(), {.axis = 0}) * conj(take(*factor, pattern->columns(), {.axis = 0}));
        gradients.set(0, g.rank() == 1 ? terms : sum(terms, {.axis = 1}));
      }
      if (gradients.wants(1)) gradients.set(1, differentiable_times(Rows{pattern, *values}.adjoint(), g));
    };
  };
  return with_gradient(
             operation, std::array{a.values, x}, [&] { return Tensors{times(a, x)}; }, derive)
      .front();
}

/// The product along one axis of `x`, whose other axes become the columns of one matrix.
Tensor times_along(const Rows& a, const Tensor& x, int axis) {
  const DType dtype = promote_types(a.values.dtype(), x.dtype());
  const Tensor factor = in_dtype(operation, x, dtype);
  if (x.rank() == 1) return differentiable_times(a.as(dtype), factor);
  const Tensor moved = moveaxis(factor, axis, 0);
  Shape shape = moved.shape();
  shape[0] = 1;
  const Tensor columns = reshape(moved, {a.pattern->width(), checked_size(operation, shape)});
  shape[0] = a.pattern->height();
  return contiguous(moveaxis(reshape(differentiable_times(a.as(dtype), columns), shape), 0, axis));
}

void require_an_axis(const Tensor& x) {
  if (x.rank() == 0) fail(ErrorKind::shape, "{}: the dense operand needs an axis; use sparse.scale", operation);
}

}  // namespace

Tensor times(const Rows& a, const Tensor& x, const Relaxation& relaxation) {
  const Pattern& pattern = *a.pattern;
  Shape shape = x.shape();
  shape[0] = pattern.height();
  Tensor out = new_tensor(operation, shape, x.dtype(), x.device());
  if (out.size() == 0) return out;
  const bool has_dense_rows = x.rank() == 1 || x.shape()[1] == 1 || x.strides()[1] == 1;
  apply(SparseProduct{{pattern.pointers(), pattern.columns(), a.values, pattern.longest()},
                      pattern.tiles(),
                      has_dense_rows ? x : contiguous(x),
                      out,
                      relaxation});
  return out;
}

Tensor row_sums(const Rows& a) {
  // Each part on its own, since a complex product with one would turn an infinity into NaN.
  const auto sums_of = [&](const Tensor& part) {
    const Tensor one = new_filled(operation, {1}, 1, part.dtype(), part.device());
    return differentiable_times({a.pattern, contiguous(part)}, strided_view(one, {a.pattern->width()}, {0}));
  };
  return is_complex(a.values.dtype()) ? complex(sums_of(real(a.values)), sums_of(imag(a.values))) : sums_of(a.values);
}

Tensor matmul(const Matrix& a, const Tensor& x) {
  require_same_device(operation, a.device(), x.device());
  require_an_axis(x);
  const int axis = std::max(x.rank() - 2, 0);
  if (a.shape()[1] != x.shape()[axis]) {
    fail(ErrorKind::shape, "{}: inner sizes differ: {} and {}", operation, a.shape(), x.shape());
  }
  return times_along(rows_of(a), x, axis);
}

Tensor matmul(const Tensor& x, const Matrix& a) {
  require_same_device(operation, x.device(), a.device());
  require_an_axis(x);
  if (x.shape()[-1] != a.shape()[0]) {
    fail(ErrorKind::shape, "{}: inner sizes differ: {} and {}", operation, x.shape(), a.shape());
  }
  return times_along(columns_of(a), x, x.rank() - 1);
}

}  // namespace numcore::sparse

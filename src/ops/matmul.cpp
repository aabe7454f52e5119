#include "numcore/matmul.hpp"

#include <algorithm>

#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/contraction.hpp"

namespace numcore {
namespace {

Contraction contraction_of(std::string_view operation, const Tensor& a, const Tensor& b) {
  require_same_device(operation, a.device(), b.device());
  return {operation, contraction_type(promote_types(a.dtype(), b.dtype()))};
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, const MatmulOptions& options) {
  Contraction contraction = contraction_of("matmul", a, b);
  contraction.precision = options.precision;
  if (a.rank() == 0 || b.rank() == 0) {
    fail(ErrorKind::shape, "matmul: each operand needs an axis: {} and {}; use * to scale", a.shape(), b.shape());
  }
  if (a.shape()[-1] != b.shape()[b.rank() == 1 ? 0 : -2]) {
    fail(ErrorKind::shape, "matmul: inner sizes differ: {} and {}", a.shape(), b.shape());
  }
  if (a.rank() > 1 && b.rank() > 1) return multiply_matrices(contraction, a, b);

  Tensor product =
      multiply_matrices(contraction, a.rank() == 1 ? expand_dims(a, 0) : a, b.rank() == 1 ? expand_dims(b, 1) : b);
  if (a.rank() == 1) product = squeeze(product, -2);
  return b.rank() == 1 ? squeeze(product, -1) : product;
}

Tensor tensordot(const Tensor& a, const Tensor& b, Int axes) {
  if (axes < 0 || axes > std::min(a.rank(), b.rank())) {
    fail(ErrorKind::value, "tensordot: cannot sum over {} axes of {} and {}", axes, a.shape(), b.shape());
  }
  Dims a_axes;
  Dims b_axes;
  for (std::int64_t i = 0; i < axes; ++i) {
    a_axes.push_back(i - axes);
    b_axes.push_back(i);
  }
  return tensordot(a, b, a_axes, b_axes);
}

Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes) {
  const Dims summed = checked_axes("tensordot", a_axes, a.rank());
  const Dims partners = checked_axes("tensordot", b_axes, b.rank());
  if (summed.size() != partners.size()) {
    fail(ErrorKind::shape, "tensordot: the axis lists differ in length: {} and {}", summed, partners);
  }
  // The axes of `a` are labelled by their numbers, and the free axes of `b` continue from there.
  const LabelledTensor left{a, checked_axes("tensordot", all_axes, a.rank())};
  LabelledTensor right{b, {}};
  for (int axis = 0; axis < b.rank(); ++axis) right.labels.push_back(a.rank() + axis);
  for (int i = 0; i < summed.size(); ++i) {
    if (a.shape()[summed[i]] != b.shape()[partners[i]]) {
      fail(ErrorKind::shape, "tensordot: axis {} of {} and axis {} of {} differ in size", summed[i], a.shape(),
           partners[i], b.shape());
    }
    right.labels[partners[i]] = summed[i];
  }
  return contract(contraction_of("tensordot", a, b), left, right, summed).tensor;
}

Tensor outer(const Tensor& a, const Tensor& b) {
  require_same_device("outer", a.device(), b.device());
  return multiply(reshape(a, {a.size(), 1}), reshape(b, {b.size()}));
}

Tensor kron(const Tensor& a, const Tensor& b) {
  require_same_device("kron", a.device(), b.device());
  // Each axis of the result is one of `a` around one of `b`. Those of extent 1 are left out, to stay within the rank.
  Shape shape;
  Shape a_spread;
  Shape b_spread;
  for (int back = std::max(a.rank(), b.rank()); back > 0; --back) {
    const std::int64_t blocks = back <= a.rank() ? a.shape()[-back] : 1;
    const std::int64_t within = back <= b.rank() ? b.shape()[-back] : 1;
    shape.push_back(checked_product("kron", blocks, within));
    for (const auto& [of_a, of_b] : {std::pair<std::int64_t, std::int64_t>(blocks, 1), {1, within}}) {
      if (of_a == 1 && of_b == 1) continue;
      a_spread.push_back(of_a);
      b_spread.push_back(of_b);
    }
  }
  return reshape(multiply(reshape(a, a_spread), reshape(b, b_spread)), shape);
}

Tensor khatri_rao(const Tensor& a, const Tensor& b) {
  require_same_device("khatri_rao", a.device(), b.device());
  if (a.rank() != 2 || b.rank() != 2 || a.shape()[1] != b.shape()[1]) {
    fail(ErrorKind::shape, "khatri_rao: takes matrices with equally many columns: {} and {}", a.shape(), b.shape());
  }
  const Tensor product = multiply(expand_dims(a, 1), b);
  return reshape(product, {a.shape()[0] * b.shape()[0], a.shape()[1]});
}

}  // namespace numcore

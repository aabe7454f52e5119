#include "ops/contraction.hpp"

#include <algorithm>
#include <initializer_list>

#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/matrices.hpp"

namespace numcore {
namespace {

DType accumulator_of(DType result) {
  if (kind_of(result) >= NumberKind::real) return compute_type(result);
  return size_of(result) == 8 ? i64 : i32;  // Wrapping makes the sign irrelevant.
}

/// The term with its axes in the order of the groups, and each group merged into one axis.
Tensor grouped(const LabelledTensor& term, std::initializer_list<Dims> groups) {
  Dims order;
  Shape shape;
  for (const Dims& group : groups) {
    shape.push_back(1);
    for (const std::int64_t axis : term.axes_of(group)) {
      order.push_back(axis);
      shape[-1] *= term.tensor.shape()[axis];
    }
  }
  return reshape(transpose(term.tensor, order), shape);
}

}  // namespace

Tensor multiply_matrices(const Contraction& contraction, const Tensor& a, const Tensor& b) {
  const std::int64_t m = a.shape()[-2];
  const std::int64_t k = a.shape()[-1];
  const std::int64_t n = b.shape()[-1];
  const bool batched = a.rank() > 2 || b.rank() > 2;
  const Shape batch = batched ? broadcast_shapes(contraction.operation, batch_of(a), batch_of(b)) : Shape{};
  Tensor out = new_tensor(contraction.operation, with_matrix(batch, m, n), contraction.result, a.device());
  if (out.size() == 0) return out;

  const DType compute = accumulator_of(contraction.result);
  const auto multiply = [&](const Tensor& left, const Tensor& right, const Tensor& target) {
    apply(Matmul{compute, contraction.precision, left, right, target});
  };
  if (k == 0) {
    fill(contraction.operation, out, 0);
  } else if (k == 1) {
    apply(Map{Function::multiply, compute, {&a, &b}, out});
  } else if (!batched) {
    multiply(a, b, out);
  } else if (const Shape tall{a.size() / k, k}; b.size() == k * n && reshaped_strides(a.shape(), a.strides(), tall)) {
    // With one right-hand matrix, the batch is just more rows.
    multiply(reshape(a, tall), reshape(b, {k, n}), reshape(out, {-1, n}));
  } else {
    multiply(broadcast_to(a, with_matrix(batch, m, k)), broadcast_to(b, with_matrix(batch, k, n)), out);
  }
  return out;
}

MatrixOperands::MatrixOperands(std::string_view operation, const Tensor& left, const Tensor& right) {
  require_same_device(operation, left.device(), right.device());
  if (left.rank() < 2 || right.rank() < 2 || left.shape()[-1] != right.shape()[-2]) {
    fail(ErrorKind::shape, "{}: takes matrices whose inner sizes agree: {} and {}", operation, left.shape(),
         right.shape());
  }
  const Shape batch = broadcast_shapes(operation, batch_of(left), batch_of(right));
  a = broadcast_to(left, with_matrix(batch, left.shape()[-2], left.shape()[-1]));
  b = broadcast_to(right, with_matrix(batch, right.shape()[-2], right.shape()[-1]));
  result = with_matrix(batch, left.shape()[-2], right.shape()[-1]);
}

bool LabelledTensor::has(std::int64_t label) const noexcept { return std::ranges::find(labels, label) != labels.end(); }

Dims LabelledTensor::axes_of(const Dims& wanted) const {
  Dims axes;
  for (const std::int64_t label : wanted) axes.push_back(std::ranges::find(labels, label) - labels.begin());
  return axes;
}

LabelledTensor contract(const Contraction& contraction, const LabelledTensor& a, const LabelledTensor& b,
                        const Dims& summed) {
  Dims batch;
  Dims rows;
  Dims columns;
  for (const std::int64_t label : a.labels) {
    if (std::ranges::find(summed, label) == summed.end()) (b.has(label) ? batch : rows).push_back(label);
  }
  for (const std::int64_t label : b.labels) {
    if (!a.has(label)) columns.push_back(label);
  }
  Dims labels;
  Shape shape;
  for (const auto& [term, group] : {std::pair(&a, &batch), std::pair(&a, &rows), std::pair(&b, &columns)}) {
    for (const std::int64_t axis : term->axes_of(*group)) {
      labels.push_back(term->labels[axis]);
      shape.push_back(term->tensor.shape()[axis]);
    }
  }
  const Tensor product =
      multiply_matrices(contraction, grouped(a, {batch, rows, summed}), grouped(b, {batch, summed, columns}));
  return {reshape(product, shape), labels};
}

}  // namespace numcore

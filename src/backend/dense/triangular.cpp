// A large triangle is cut in two, and the block between the halves is a product.

#include "backend/dense/triangular.hpp"

#include <utility>

#include "backend/dense/dense.hpp"
#include "backend/dense/matrices.hpp"

namespace numcore::dense {
namespace {

Tensor upside_down(const Tensor& x) {
  const Strides& strides = x.strides();
  return strided_view(x, x.shape(), {strides[0], -strides[1], strides[2]}, (rows_of(x) - 1) * strides[1]);
}

}  // namespace

void solve_triangle(Steps& steps, const Tensor& a, Triangle triangle, const Tensor& b) {
  if (b.size() == 0) return;
  const Index order = rows_of(a);
  const Index tile = steps.blocking(a.dtype()).triangle;
  if (order <= tile) {
    if (triangle.is_lower) return steps.substitute(a, triangle.has_unit_diagonal, b);
    // Read backward, an upper triangle is a lower one.
    const Tensor backward = transposed(upside_down(transposed(upside_down(a))));
    return steps.substitute(backward, triangle.has_unit_diagonal, upside_down(b));
  }
  const Index middle = split_point(order, tile, order);
  Range first{0, middle};
  Range second{middle, order};
  if (!triangle.is_lower) std::swap(first, second);
  solve_triangle(steps, part(a, first, first), triangle, some_rows(b, first));
  multiply(steps, some_rows(b, second), part(a, second, first), some_rows(b, first), Product::Effect::subtract);
  solve_triangle(steps, part(a, second, second), triangle, some_rows(b, second));
}

void run(Steps& steps, const TriangularSolve& primitive) {
  if (primitive.reported_as != nullptr && !primitive.triangle.has_unit_diagonal) {
    steps.check_diagonal(primitive.a, {primitive.reported_as, Pivots::nonzero});
  }
  solve_triangle(steps, primitive.a, primitive.triangle, primitive.out);
}

}  // namespace numcore::dense

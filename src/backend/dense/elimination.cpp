// LU and Cholesky. Each factorises the left part of its columns, updates the right part by a product, and goes on with
// that (Toledo, 1997; Gustavson, 1997). So nearly all the arithmetic is in products, whatever the width of a panel.

#include <algorithm>

#include "backend/dense/dense.hpp"
#include "backend/dense/matrices.hpp"
#include "backend/dense/routines.hpp"
#include "backend/dense/triangular.hpp"

namespace numcore::dense {
namespace {

constexpr Triangle unit_lower{.is_lower = true, .has_unit_diagonal = true};

/// Carries the eliminations of the columns `done` over to the columns `later`.
void eliminate_in(Steps& steps, const Tensor& a, Range done, Range later) {
  const Range below{done.end, rows_of(a)};
  solve_triangle(steps, part(a, done, done), unit_lower, part(a, done, later));
  multiply(steps, part(a, below, later), part(a, below, done), part(a, done, later), Product::Effect::subtract);
}

void factor_lu(Steps& steps, const Tensor& a, Range columns, const Tensor& pivots) {
  const Blocking blocking = steps.blocking(a.dtype());
  while (columns.size() > blocking.lu_panel) {
    const Range left{columns.begin,
                     columns.begin + split_point(columns.size(), blocking.lu_panel, blocking.most_depth)};
    columns.begin = left.end;
    factor_lu(steps, a, left, pivots);
    eliminate_in(steps, a, left, columns);
  }
  steps.eliminate_panel(a, columns.begin, columns.end, pivots);
}

/// A complex matrix needs `spare`, for the conjugate of a part.
void factor_cholesky(Steps& steps, const Tensor& a, Range columns, const Tensor& spare) {
  const Blocking blocking = steps.blocking(a.dtype());
  const auto conjugated = [&](const Tensor& x) {
    if (!is_complex(a.dtype())) return x;
    Tensor copy = part(spare, {0, rows_of(x)}, {0, columns_of(x)});
    assign(steps, copy, x, true);
    return copy;
  };
  while (columns.size() > blocking.definite) {
    const Range left{columns.begin,
                     columns.begin + split_point(columns.size(), blocking.definite, blocking.most_depth)};
    columns.begin = left.end;
    factor_cholesky(steps, a, left, spare);
    const Range below{left.end, rows_of(a)};
    multiply(steps, part(a, below, columns), part(a, below, left), transposed(conjugated(part(a, columns, left))),
             Product::Effect::subtract_lower);
  }
  const Tensor tile = part(a, columns, columns);
  steps.factor_definite(tile);
  if (columns.end == rows_of(a)) return;
  steps.substitute(conjugated(tile), false, transposed(part(a, {columns.end, rows_of(a)}, columns)));
}

}  // namespace

void run(Steps& steps, const Lu& primitive) {
  const auto& [a, pivots, order, out] = primitive;
  if (is_small(a)) return steps.run(Small{Small::Operation::lu, a, out, &pivots, &order});
  const Range square{0, std::min(rows_of(a), columns_of(a))};
  if (!try_vendor(steps, primitive)) {
    assign(steps, out, a);
    factor_lu(steps, out, square, pivots);
    eliminate_in(steps, out, square, {square.end, columns_of(a)});
  }
  steps.order_rows(pivots, order);
}

void run(Steps& steps, const SmallSolve& primitive) {
  const auto& [operation, a, b, out] = primitive;
  steps.run(Small{Small::Operation::solve, a, out, b, nullptr, {operation, Pivots::nonzero}});
}

void run(Steps& steps, const Cholesky& primitive) {
  const auto& [operation, a, out] = primitive;
  const PivotCheck check{operation, Pivots::positive};
  if (is_small(a)) return steps.run(Small{Small::Operation::cholesky, a, out, nullptr, nullptr, check});
  if (!try_vendor(steps, primitive)) {
    const Index order = rows_of(a);
    const Index depth = std::min(order, steps.blocking(a.dtype()).most_depth);
    const Tensor spare = is_complex(a.dtype()) ? steps.allocate({batch_of(a), order, depth}, a.dtype()) : Tensor();
    assign(steps, out, a);
    factor_cholesky(steps, out, {0, order}, spare);
  }
  steps.check_diagonal(out, check);
  replace_upper(steps, out);
}

}  // namespace numcore::dense

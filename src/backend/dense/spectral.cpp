// The Hermitian eigenproblem and the SVD: reflectors reduce the matrix to a real band, divide and conquer solves that,
// and the reflectors turn its vectors into the matrix's.

#include "backend/dense/dense.hpp"
#include "backend/dense/divide.hpp"
#include "backend/dense/reflectors.hpp"
#include "backend/dense/routines.hpp"

namespace numcore::dense {
namespace {

Band new_band(Steps& steps, const Tensor& a) {
  const Shape shape{batch_of(a), 2, columns_of(a)};
  return {steps.allocate(shape, part_type(a.dtype())), steps.allocate(shape, a.dtype())};
}

/// Applies the reflectors that start one row below the diagonal of `vectors`.
void apply_shifted(Steps& steps, const Tensor& vectors, const Tensor& taus, const Tensor& c) {
  const Range rest{1, rows_of(c)};
  const Reflectors reflectors{part(vectors, rest, {0, rest.size()}), narrow(taus, 1, 0, rest.size())};
  reflectors.apply_to(steps, some_rows(c, rest));
}

/// Makes `u` the identity, but for a square at its top left, which it returns.
Tensor leading_square(Steps& steps, const Tensor& u, Index order) {
  if (rows_of(u) > order) set_to_identity(steps, u);
  return part(u, {0, order}, {0, order});
}

/// The memory of matrices from `new_columns`, as squares with no padding.
Tensor room_of(const Tensor& a) {
  const Shape shape{batch_of(a), columns_of(a), columns_of(a)};
  return strided_view(a, shape, row_major_strides(shape));
}

/// For a scaled `a` from `new_columns`, which it overwrites.
void decompose(Steps& steps, const Svd& svd) {
  const auto& [a, u, vh, values] = svd;
  const Index order = columns_of(a);
  if (is_small(a)) return steps.run(Small{Small::Operation::svd, a, values, u, vh});

  if (rows_of(a) > order && (rows_of(a) >= 2 * order || order <= SmallSolve::largest_order(a.dtype()))) {
    // Most of a QR factorisation is products, and it leaves a square.
    const Reflectors reflectors = triangularize(steps, a);
    const Tensor r = new_columns(steps, batch_of(a), order, order, a.dtype());
    assign(steps, r, some_rows(a, {0, order}));
    replace_upper(steps, transposed(r));
    const Tensor square = u != nullptr ? leading_square(steps, *u, order) : Tensor();
    decompose(steps, {r, u != nullptr ? &square : nullptr, vh, values});
    if (u != nullptr) reflectors.apply_to(steps, *u);
    return;
  }

  const Band band = new_band(steps, a);
  steps.bidiagonalize(a, band);
  {
    const Problem problem = u != nullptr ? Problem::singular : Problem::singular_values;
    const Tensor idle = u != nullptr ? *u : room_of(a);
    const BandVectors vectors = divide_and_conquer(steps, problem, band.diagonals, values, {&idle, vh});
    if (u == nullptr) return;
    assign(steps, leading_square(steps, *u, order), vectors.left);
    assign(steps, transposed(*vh), vectors.right);
  }
  Reflectors{a, row_of(band.taus, 0)}.apply_to(steps, *u);
  apply_shifted(steps, transposed(a), row_of(band.taus, 1), transposed(*vh));
}

}  // namespace

void run(Steps& steps, const HermitianEigen& primitive) {
  const auto& [a, vectors, values] = primitive;
  if (is_small(a)) return steps.run(Small{Small::Operation::eigen, a, values, vectors});
  const Tensor work = new_columns(steps, batch_of(a), rows_of(a), rows_of(a), a.dtype());
  assign(steps, work, a);
  {
    const Tensor mirror = new_columns(steps, batch_of(a), rows_of(a), rows_of(a), a.dtype());
    assign(steps, mirror, transposed(a), true);
    replace_upper(steps, work, &mirror);
  }
  if (is_complex(a.dtype())) fill(steps, narrow(parts_of(diagonal_of(work)), 2, 1, 1), 0);
  const Scaling scaling(steps, work, Scaling::Of::matrices);
  if (try_vendor(steps, HermitianEigen{work, vectors, values})) return scaling.undo(values);

  const Band band = new_band(steps, work);
  steps.tridiagonalize(work, band);
  {
    const Tensor idle = vectors != nullptr ? *vectors : room_of(work);
    const BandVectors solved = divide_and_conquer(steps, Problem::eigen, band.diagonals, values, {&idle});
    scaling.undo(values);
    if (vectors == nullptr) return;
    assign(steps, *vectors, solved.right);
  }
  apply_shifted(steps, work, row_of(band.taus, 0), *vectors);
}

void run(Steps& steps, const Svd& primitive) {
  const auto& [a, u, vh, values] = primitive;
  if (is_small(a)) return decompose(steps, primitive);
  const Tensor work = new_columns(steps, batch_of(a), rows_of(a), columns_of(a), a.dtype());
  assign(steps, work, a);
  const Scaling scaling(steps, work, Scaling::Of::matrices);
  decompose(steps, {work, u, vh, values});
  scaling.undo(values);
}

}  // namespace numcore::dense

// One dense front of a multifrontal QR factorisation.
#pragma once

#include "ops/sparse/host/equations.hpp"

namespace numcore::sparse {

/// Rows that have yet to be eliminated, as a dense block in which row `i` has only zeros before column `i`.
template <class T>
struct Trapezoid {
  Indices columns;        ///< Those of the matrix, ascending.
  Indices unknowns;       ///< For each row, what has become of its right-hand side.
  std::vector<T> values;  ///< Row-major.

  [[nodiscard]] Index height() const { return std::ssize(unknowns); }
  [[nodiscard]] Index width() const { return std::ssize(columns); }
  [[nodiscard]] T operator()(Index row, Index column) const { return values[row * width() + column]; }
};

/// Stacks `parts`, whose columns are among `columns`, and reduces them to one trapezoid by Householder reflections.
/// What those do to the right-hand sides is added to `equations`.
template <class T>
[[nodiscard]] Trapezoid<T> reduce_front(const std::vector<Trapezoid<T>>& parts, const Indices& columns,
                                        Equations<T>& equations);

}  // namespace numcore::sparse

// LU and Cholesky factors, by Eigen: its LU is supernodal, after SuperLU.

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <algorithm>

#include "ops/sparse/host/factors.hpp"

namespace numcore::sparse {
namespace {

template <class T>
using Columns = Eigen::SparseMatrix<T, Eigen::ColMajor, Index>;

/// With Eigen's own `NaturalOrdering`, its LU would put the elimination tree in postorder but not the columns.
struct AsGiven {
  template <class AnyMatrix, class Permutation>
  void operator()(const AnyMatrix& a, Permutation& order) const {
    order.setIdentity(a.cols());
  }
};

/// `a[order][:, order]`
template <class T>
Columns<T> reordered(const HostRows<T>& a, const Indices& order) {
  const Indices positions = positions_in(order);
  std::vector<Eigen::Triplet<T, Index>> entries;
  entries.reserve(a.items.size());
  for (Index row = 0; row < a.height(); ++row) {
    for (const auto& [column, value] : a[row]) entries.emplace_back(positions[row], positions[column], value);
  }
  Columns<T> columns(a.height(), a.width);
  columns.setFromTriplets(entries.begin(), entries.end());
  return columns;
}

/// Appends a column of a factor to the last row of its adjoint.
template <class T, class Factor>
void append_column(HostRows<T>& adjoint, const Factor& factor, Index column) {
  for (typename Factor::InnerIterator entry(factor, column); entry; ++entry) {
    adjoint.items.push_back({entry.index(), conjugate(entry.value())});
  }
}

/// Whether no term of `L @ U` is above `limit`, for both factors in one matrix. A solve rounds in proportion to these.
template <class T>
bool has_terms_within(const HostRows<T>& factors, double limit) {
  std::vector<double> peaks(factors.height());  // Of the rows of U.
  for (Index row = 0; row < factors.height(); ++row) {
    for (const auto& [column, value] : factors[row]) {
      const double term = std::abs(value) * (column < row ? peaks[column] : 1);
      if (!(term <= limit)) return false;
      if (column >= row) peaks[row] = std::max(peaks[row], term);
    }
  }
  return true;
}

}  // namespace

template <class T>
std::optional<Equations<T>> lu_factors(const HostRows<T>& a, const Indices& order, double threshold,
                                       double most_growth) {
  const Index n = a.height();
  Equations<T> equations;
  if (n == 0) return equations;
  Eigen::SparseLU<Columns<T>, AsGiven> lu;
  lu.setPivotThreshold(threshold);
  lu.compute(reordered(a, order));
  if (!lu.lastErrorMessage().empty() || lu.info() != Eigen::Success) return std::nullopt;

  // The supernodes of L hold the part of U that is near the diagonal.
  HostRows<T> factors{n};
  for (Index column = 0; column < n; ++column) {
    append_column(factors, lu.matrixU().m_mapU, column);
    append_column(factors, lu.matrixU().m_mapL, column);
    factors.end_row();
  }
  factors = adjoint_of(factors);
  if (!has_terms_within(factors, most_growth)) return std::nullopt;

  Indices sources(n);
  for (Index i = 0; i < n; ++i) sources[lu.rowsPermutation().indices()[i]] = order[i];
  const Indices halfway = equations.substitute(factors, Triangle::unit_lower, {sources, true});
  const Indices solved = equations.substitute(factors, Triangle::upper, {halfway, false});
  equations.results.resize(n);
  for (Index i = 0; i < n; ++i) equations.results[order[i]] = solved[lu.colsPermutation().indices()[i]];
  return equations;
}

template <class T>
std::optional<Equations<T>> cholesky_factors(const HostRows<T>& a, const Indices& order) {
  const Index n = a.height();
  Equations<T> equations;
  if (n == 0) return equations;
  const Eigen::SimplicialLLT<Columns<T>, Eigen::Upper, Eigen::NaturalOrdering<Index>> llt(reordered(a, order));
  if (llt.info() != Eigen::Success) return std::nullopt;

  HostRows<T> upper{n};
  for (Index column = 0; column < n; ++column) {
    append_column(upper, llt.matrixL().nestedExpression(), column);
    upper.end_row();
  }
  const Indices halfway = equations.substitute(adjoint_of(upper), Triangle::lower, {order, true});
  const Indices solved = equations.substitute(upper, Triangle::upper, {halfway, false});
  equations.results.resize(n);
  for (Index i = 0; i < n; ++i) equations.results[order[i]] = solved[i];
  return equations;
}

template std::optional<Equations<double>> lu_factors(const HostRows<double>&, const Indices&, double, double);
template std::optional<Equations<Complex>> lu_factors(const HostRows<Complex>&, const Indices&, double, double);
template std::optional<Equations<double>> cholesky_factors(const HostRows<double>&, const Indices&);
template std::optional<Equations<Complex>> cholesky_factors(const HostRows<Complex>&, const Indices&);

}  // namespace numcore::sparse

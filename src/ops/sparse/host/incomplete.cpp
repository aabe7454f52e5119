// Incomplete factors, a row at a time (Saad, Iterative Methods for Sparse Linear Systems, chapter 10).

#include <cmath>

#include "core/format.hpp"
#include "ops/sparse/host/factors.hpp"

namespace numcore::sparse {
namespace {

template <class T>
class IncompleteLu {
 public:
  IncompleteLu(Index n, Index level) : most_level_(level), factors_{n}, next_(n + 1), levels_(n, none), row_(n) {}

  void add_row(std::span<const Entry<T>> entries) {
    const Index row = factors_.height();
    list(entries, row);
    if (most_level_ > 0) add_fill(row);
    for (Index pivot = next_[end()]; pivot < row; pivot = next_[pivot]) {
      row_[pivot] /= factors_.items[diagonals_[pivot]].value;
      for (Index k = diagonals_[pivot] + 1; k < factors_.pointers[pivot + 1]; ++k) {
        const auto& [column, value] = factors_.items[k];
        if (levels_[column] != none) row_[column] -= row_[pivot] * value;
      }
    }
    if (row_[row] == T{} || !std::isfinite(std::abs(row_[row]))) {
      fail(ErrorKind::linalg, "sparse.ilu: the pivot in row {} is {}; reorder the rows, or use sparse.lu", row,
           row_[row] == T{} ? "zero" : "not finite");
    }
    for (Index column = next_[end()]; column != end(); column = next_[column]) {
      if (column == row) diagonals_.push_back(std::ssize(factors_.items));
      factors_.items.push_back({column, std::exchange(row_[column], T{})});
      kept_levels_.push_back(std::exchange(levels_[column], none));
    }
    factors_.end_row();
  }

  [[nodiscard]] const HostRows<T>& factors() const { return factors_; }

 private:
  /// The row's columns are a sorted ring, which starts and ends here.
  [[nodiscard]] Index end() const { return factors_.width; }

  /// Puts `column` into the ring, somewhere after `place`, unless it is there already.
  void insert(Index place, Index column, Index level) {
    if (levels_[column] != none) {
      levels_[column] = std::min(levels_[column], level);
      return;
    }
    while (next_[place] < column) place = next_[place];
    next_[column] = std::exchange(next_[place], column);
    levels_[column] = level;
  }

  void list(std::span<const Entry<T>> entries, Index row) {
    Index last = end();
    next_[last] = end();
    for (const auto& [column, value] : entries) {
      insert(std::exchange(last, column), column, 0);
      row_[column] = value;
    }
    insert(end(), row, 0);
  }

  void add_fill(Index row) {
    for (Index pivot = next_[end()]; pivot < row; pivot = next_[pivot]) {
      Index last = pivot;
      for (Index k = diagonals_[pivot] + 1; k < factors_.pointers[pivot + 1]; ++k) {
        const Index column = factors_.items[k].column;
        const Index level = levels_[pivot] + kept_levels_[k] + 1;
        if (level <= most_level_) insert(std::exchange(last, column), column, level);
      }
    }
  }

  Index most_level_;
  HostRows<T> factors_;  ///< L without its ones, and U.
  Indices diagonals_;
  Indices kept_levels_;
  // The row that is being made, by column.
  Indices next_;
  Indices levels_;
  std::vector<T> row_;
};

}  // namespace

template <class T>
Equations<T> incomplete_lu_factors(const HostRows<T>& a, Index level) {
  IncompleteLu<T> lu(a.height(), level);
  for (Index row = 0; row < a.height(); ++row) lu.add_row(a[row]);
  Equations<T> equations;
  const Indices halfway = equations.substitute(lu.factors(), Triangle::unit_lower, {identity_order(a.height()), true});
  equations.results = equations.substitute(lu.factors(), Triangle::upper, {halfway, false});
  return equations;
}

template <class T>
std::optional<Equations<T>> incomplete_cholesky_factors(const HostRows<T>& a, double shift) {
  HostRows<T> lower{a.width};
  std::vector<T> spread(a.width);  // The row that is being made, by column.
  for (Index row = 0; row < a.height(); ++row) {
    double pivot = 0;
    for (const auto& [column, value] : a[row]) {
      if (column == row) pivot += (1 + shift) * std::real(value);
      if (column >= row) break;
      T rest = value;
      for (const Entry<T>& earlier : lower[column]) rest -= spread[earlier.column] * conjugate(earlier.value);
      spread[column] = rest / std::real(lower[column].back().value);
      lower.items.push_back({column, spread[column]});
      pivot -= std::norm(spread[column]);
    }
    if (!(pivot > 0 && std::isfinite(pivot))) return std::nullopt;
    lower.items.push_back({row, std::sqrt(pivot)});
    lower.end_row();
    for (const Entry<T>& entry : lower[row]) spread[entry.column] = 0;
  }
  Equations<T> equations;
  const Indices halfway = equations.substitute(lower, Triangle::lower, {identity_order(a.height()), true});
  equations.results = equations.substitute(adjoint_of(lower), Triangle::upper, {halfway, false});
  return equations;
}

template Equations<double> incomplete_lu_factors(const HostRows<double>&, Index);
template Equations<Complex> incomplete_lu_factors(const HostRows<Complex>&, Index);
template std::optional<Equations<double>> incomplete_cholesky_factors(const HostRows<double>&, double);
template std::optional<Equations<Complex>> incomplete_cholesky_factors(const HostRows<Complex>&, double);

}  // namespace numcore::sparse

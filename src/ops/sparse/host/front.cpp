// The rows are sorted by where they start, so a reflection reaches only down to its column's step of that staircase.

#include "ops/sparse/host/front.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace numcore::sparse {
namespace {

/// The reflections that are applied together, both to a column while it is in the cache and to a right-hand side.
constexpr Index panel_width = 32;
/// A smaller sum of squares has lost digits to underflow, and its terms are far below the rounding of a unit column.
constexpr double negligible_squares = 1e-280;

/// Of the conjugate of `left`, and `right`, in several sums that do not wait for each other.
template <class T>
T inner_product(const T* left, const T* right, Index count) {
  std::array<T, 4> sums{};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    for (Index lane = 0; lane < 4; ++lane) sums[lane] += conjugate(left[i + lane]) * right[i + lane];
  }
  for (; i < count; ++i) sums[0] += conjugate(left[i]) * right[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// `I - weight * v * v^H`, where `v` starts at row `top`.
template <class T>
struct Reflection {
  Index top;
  std::vector<T> v;
  double weight;

  [[nodiscard]] Index bottom() const { return top + std::ssize(v); }
  [[nodiscard]] T operator[](Index row) const { return row >= top && row < bottom() ? v[row - top] : T{}; }

  void apply(T* column) const {
    const T factor = weight * inner_product(v.data(), column + top, std::ssize(v));
    for (Index i = 0; i < std::ssize(v); ++i) column[top + i] -= factor * v[i];
  }
};

template <class T>
class Front {
 public:
  Front(const std::vector<Trapezoid<T>>& parts, const Indices& columns) : columns_(columns), steps_(columns.size()) {
    const auto place_of = [&](Index column) { return std::ranges::lower_bound(columns, column) - columns.begin(); };
    for (const Trapezoid<T>& part : parts) {
      for (Index row = 0; row < part.height(); ++row) ++steps_[place_of(part.columns[row])];
    }
    std::partial_sum(steps_.begin(), steps_.end(), steps_.begin());
    unknowns_.resize(steps_.back());
    values_.resize(height() * width());

    Indices free_rows = steps_;
    for (const Trapezoid<T>& part : parts) {
      Indices places(part.columns.size());
      std::ranges::transform(part.columns, places.begin(), place_of);
      for (Index i = 0; i < part.height(); ++i) {
        const Index row = --free_rows[places[i]];
        unknowns_[row] = part.unknowns[i];
        for (Index j = i; j < part.width(); ++j) column(places[j])[row] = part(i, j);
      }
    }
  }

  Trapezoid<T> reduce(Equations<T>& equations) {
    const Index rank = std::min(height(), width());
    for (Index first = 0; first < rank; first += panel_width) {
      const Index end = std::min(first + panel_width, rank);
      std::vector<Reflection<T>> panel;
      for (Index j = first; j < width(); ++j) {
        for (const Reflection<T>& reflection : panel) reflection.apply(column(j));
        if (j < end) eliminate(j, panel);
      }
      if (!panel.empty()) record(panel, end < rank ? height() : rank, equations);
    }

    Trapezoid<T> reduced{columns_, Indices(unknowns_.begin(), unknowns_.begin() + rank),
                         std::vector<T>(rank * width())};
    for (Index i = 0; i < rank; ++i) {
      for (Index j = i; j < width(); ++j) reduced.values[i * width() + j] = column(j)[i];
    }
    return reduced;
  }

 private:
  [[nodiscard]] Index height() const { return std::ssize(unknowns_); }
  [[nodiscard]] Index width() const { return std::ssize(columns_); }
  [[nodiscard]] T* column(Index j) { return values_.data() + j * height(); }

  /// Adds the reflection that clears column `j` below the diagonal, unless there is nothing to clear.
  void eliminate(Index j, std::vector<Reflection<T>>& panel) {
    T* const x = column(j) + j;
    const Index length = steps_[j] - j;
    const double tail = length > 1 ? std::real(inner_product(x + 1, x + 1, length - 1)) : 0;
    if (tail < negligible_squares) return;
    const double head = std::abs(x[0]);
    const double norm = std::sqrt(head * head + tail);
    const T phase = head > 0 ? x[0] / head : T{1};
    const T scale = conjugate(phase) / (head + norm);
    std::vector<T> v(length, 1);
    for (Index i = 1; i < length; ++i) v[i] = scale * x[i];
    x[0] = -phase * norm;
    panel.push_back({j, std::move(v), (head + norm) / norm});
  }

  /// The panel's product is `I - V W` (Bischof and Van Loan, 1987), which takes two levels of equations however many
  /// reflections it has. Rows from `live` on are not needed again.
  void record(const std::vector<Reflection<T>>& panel, Index live, Equations<T>& equations) {
    const Index top = panel.front().top;
    const Index bottom = panel.back().bottom();
    std::vector<std::vector<T>> w;
    Indices amounts;
    for (const Reflection<T>& reflection : panel) {
      std::vector<T> row(reflection.bottom() - top);
      for (Index i = reflection.top; i < reflection.bottom(); ++i) row[i - top] = conjugate(reflection[i]);
      for (std::size_t k = 0; k < w.size(); ++k) {
        const Index shared = panel[k].bottom() - reflection.top;
        if (shared <= 0) continue;
        const T overlap = inner_product(reflection.v.data(), &panel[k].v[reflection.top - panel[k].top], shared);
        for (std::size_t i = 0; i < w[k].size(); ++i) row[i] -= overlap * w[k][i];
      }
      for (Index i = 0; i < std::ssize(row); ++i) {
        row[i] *= reflection.weight;
        equations.subtract(-row[i], unknowns_[top + i]);
      }
      amounts.push_back(equations.close(1));
      w.push_back(std::move(row));
    }
    for (Index i = top; i < std::min(bottom, live); ++i) {
      equations.subtract(-1, unknowns_[i]);
      for (std::size_t k = 0; k < panel.size(); ++k) equations.subtract(panel[k][i], amounts[k]);
      unknowns_[i] = equations.close(1);
    }
  }

  const Indices& columns_;
  Indices steps_;  ///< For each column, the number of rows that start in it or before.
  Indices unknowns_;
  std::vector<T> values_;  ///< Column-major.
};

}  // namespace

template <class T>
Trapezoid<T> reduce_front(const std::vector<Trapezoid<T>>& parts, const Indices& columns, Equations<T>& equations) {
  return Front<T>(parts, columns).reduce(equations);
}

template Trapezoid<double> reduce_front(const std::vector<Trapezoid<double>>&, const Indices&, Equations<double>&);
template Trapezoid<Complex> reduce_front(const std::vector<Trapezoid<Complex>>&, const Indices&, Equations<Complex>&);

}  // namespace numcore::sparse

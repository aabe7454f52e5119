// Multifrontal QR, after Liu (1986) and Matstoms (1994). Rows wait at the column where they start. Those of a column
// make a dense front, whose first rows are rows of R, and whose others go on to wait at a later column.

#include <algorithm>
#include <iterator>
#include <utility>

#include "ops/sparse/host/factors.hpp"
#include "ops/sparse/host/front.hpp"

namespace numcore::sparse {
namespace {

template <class T>
class Multifrontal {
 public:
  Multifrontal(const HostRows<T>& a, const Indices& order) : order_(order), waiting_(a.width), r_{a.width} {
    const Indices positions = positions_in(order);
    std::vector<Entry<T>> entries;
    for (Index row = 0; row < a.height(); ++row) {
      entries.clear();
      for (const auto& [column, value] : a[row]) entries.push_back({positions[column], value});
      std::ranges::sort(entries, {}, &Entry<T>::column);
      Trapezoid<T> part{{}, {equations_.close(1, row)}, {}};
      for (const auto& [column, value] : entries) {
        part.columns.push_back(column);
        part.values.push_back(value);
      }
      if (!entries.empty()) waiting_[entries.front().column].push_back(std::move(part));
    }
  }

  std::optional<Equations<T>> factor() && {
    while (r_.height() < r_.width) {
      if (!eliminate_next_front()) return std::nullopt;
    }
    const Indices solved = equations_.substitute(r_, Triangle::upper, {right_sides_, false});
    equations_.results.resize(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) equations_.results[order_[i]] = solved[i];
    return std::move(equations_);
  }

 private:
  /// `columns`, and those of the rows that wait at `pivot`.
  [[nodiscard]] Indices widened(const Indices& columns, Index pivot) const {
    Indices all = columns;
    for (const Trapezoid<T>& part : waiting_[pivot]) all.insert(all.end(), part.columns.begin(), part.columns.end());
    const auto added = all.begin() + std::ssize(columns);
    std::sort(added, all.end());
    std::ranges::inplace_merge(all, added);
    // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s ranges::unique
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  /// Returns whether its pivots are not zero. A front takes in the next columns as long as that adds few zeros to it.
  bool eliminate_next_front() {
    const Index first = r_.height();
    if (waiting_[first].empty()) return false;
    Indices columns = widened({}, first);
    Index pivots = 1;
    for (Index zeros = 0; pivots < std::ssize(columns) && columns[pivots] == first + pivots; ++pivots) {
      Indices wider = widened(columns, first + pivots);
      zeros += pivots * (std::ssize(wider) - std::ssize(columns));
      if (zeros > 16 + pivots * std::ssize(wider) / 8) break;
      columns = std::move(wider);
    }
    std::vector<Trapezoid<T>> parts;
    for (Index i = 0; i < pivots; ++i) {
      std::vector<Trapezoid<T>> arrived = std::exchange(waiting_[first + i], {});
      std::ranges::move(arrived, std::back_inserter(parts));
    }

    const Trapezoid<T> front = reduce_front(parts, columns, equations_);
    for (Index i = 0; i < pivots; ++i) {
      if (i == front.height() || front(i, i) == T{}) return false;
      for (Index j = i; j < front.width(); ++j) r_.items.push_back({columns[j], front(i, j)});
      r_.end_row();
      right_sides_.push_back(front.unknowns[i]);
    }
    if (front.height() > pivots) waiting_[columns[pivots]].push_back(rest_of(front, pivots));
    return true;
  }

  static Trapezoid<T> rest_of(const Trapezoid<T>& front, Index pivots) {
    Trapezoid<T> rest{Indices(front.columns.begin() + pivots, front.columns.end()),
                      Indices(front.unknowns.begin() + pivots, front.unknowns.end()),
                      {}};
    for (Index i = pivots; i < front.height(); ++i) {
      for (Index j = pivots; j < front.width(); ++j) rest.values.push_back(front(i, j));
    }
    return rest;
  }

  const Indices& order_;
  std::vector<std::vector<Trapezoid<T>>> waiting_;
  HostRows<T> r_;
  Indices right_sides_;
  Equations<T> equations_;
};

}  // namespace

template <class T>
std::optional<Equations<T>> qr_factors(const HostRows<T>& a, const Indices& order) {
  return Multifrontal<T>(a, order).factor();
}

template std::optional<Equations<double>> qr_factors(const HostRows<double>&, const Indices&);
template std::optional<Equations<Complex>> qr_factors(const HostRows<Complex>&, const Indices&);

}  // namespace numcore::sparse

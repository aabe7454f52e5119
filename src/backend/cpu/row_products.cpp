// The product of two sparse matrices, row by row, after Gustavson (1978). A row's sums gather in a window that spans
// only its own columns, and a bitmap of those gives them in order. A row that is scattered too thinly for that sorts
// its terms instead. So the number of columns costs neither time nor memory.

#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "backend/cpu/sparse_rows.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

/// The terms of one row of `a @ b`.
template <class T, class I>
class Terms {
 public:
  Terms(const Rows<T, I>& a, const Rows<T, I>& b, Index row) : a_(a), b_(b), row_(row) {
    for (Index k = a.pointers[row]; k < a.pointers[row + 1]; ++k) {
      const Index first = b.pointers[a.columns[k]];
      const Index end = b.pointers[a.columns[k] + 1];
      if (first == end) continue;
      count_ += end - first;
      lowest_ = std::min<Index>(lowest_, b.columns[first]);
      highest_ = std::max<Index>(highest_, b.columns[end - 1]);
    }
  }

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index lowest() const { return lowest_; }
  /// From the lowest column to the highest, if there are any.
  [[nodiscard]] Index span() const { return highest_ - lowest_ + 1; }

  /// Calls `take(place, value)` for each, where a place is a column less the lowest.
  template <class Take>
  void each(const Take& take) const {
    for (Index k = a_.pointers[row_], last = a_.pointers[row_ + 1]; k < last; ++k) {
      const T factor = a_.values[k];
      for (Index l = b_.pointers[a_.columns[k]], end = b_.pointers[a_.columns[k] + 1]; l < end; ++l) {
        take(b_.columns[l] - lowest_, times(factor, b_.values[l]));
      }
    }
  }

 private:
  Rows<T, I> a_;
  Rows<T, I> b_;
  Index row_;
  Index count_ = 0;
  Index lowest_ = std::numeric_limits<Index>::max();
  Index highest_ = 0;
};

/// Sorts distinct numbers from zero by setting their bits. A second level says which words of the first have any.
class Bitmap {
 public:
  static constexpr Index group = 64 * 64;

  /// Makes an empty one take numbers below `bound`.
  void cover(Index bound) {
    groups_ = ceil_div(bound, group);
    if (groups_ <= std::ssize(summary_)) return;
    summary_.resize(groups_);
    words_.resize(groups_ * 64);
  }

  void insert(std::size_t number) {
    words_[number / 64] |= Word{1} << number % 64;
    summary_[number / group] |= Word{1} << number / 64 % 64;
  }

  /// Empties it, and calls `take` with each number in ascending order.
  template <class Take>
  void drain(const Take& take) {
    for (Index i = 0; i < groups_; ++i) {
      for (Word words = std::exchange(summary_[i], 0); words != 0; words &= words - 1) {
        const Index word = 64 * i + std::countr_zero(words);
        for (Word bits = std::exchange(words_[word], 0); bits != 0; bits &= bits - 1) {
          take(64 * word + std::countr_zero(bits));
        }
      }
    }
  }

 private:
  using Word = std::uint64_t;

  std::vector<Word> words_;
  std::vector<Word> summary_;
  Index groups_ = 0;
};

/// What one thread needs to add up rows. Both of its ways add the terms of a column in the same order.
template <class T, class I>
class Accumulator {
 public:
  Index count_columns(const Terms<T, I>& terms) {
    if (!opens_window(terms)) return std::ssize(sorted(terms));
    Index count = 0;
    terms.each([&count, visitors = visitors_.data(), row = row_](Index place, T) {
      count += std::exchange(visitors[place], row) != row ? 1 : 0;
    });
    return count;
  }

  void write(const Terms<T, I>& terms, I* columns, T* values) {
    const auto put = [&](Index place, T sum) {
      *columns++ = static_cast<I>(terms.lowest() + place);
      *values++ = sum;
    };
    if (!opens_window(terms)) {
      for (const Term& entry : sorted(terms)) put(entry.place, entry.value);
      return;
    }
    sums_.resize(visitors_.size());
    filled_.cover(terms.span());
    terms.each([this, visitors = visitors_.data(), row = row_, sums = sums_.data()](Index place, T value) {
      if (std::exchange(visitors[place], row) != row) filled_.insert(place);
      sums[place] += value;
    });
    filled_.drain([&](Index place) { put(place, std::exchange(sums_[place], T{})); });
  }

 private:
  struct Term {
    Index place;
    std::size_t turn;
    T value;
  };

  /// Clearing so many places of a window, or passing over so many groups of a bitmap, costs less than sorting a term.
  static constexpr Index steps_per_term = 16;
  static constexpr Index widest_window = Index{1} << 22;

  /// The window grows only once the terms so far have paid for that.
  bool opens_window(const Terms<T, I>& terms) {
    affordable_ = std::min(affordable_ + steps_per_term * terms.count(), widest_window);
    if (terms.count() == 0 || terms.span() > affordable_) return false;
    if (terms.span() / Bitmap::group > steps_per_term * terms.count()) return false;
    if (terms.span() > std::ssize(visitors_)) visitors_.resize(terms.span());
    ++row_;
    return true;
  }

  /// The entries of the row.
  std::span<const Term> sorted(const Terms<T, I>& terms) {
    list_.clear();
    terms.each([&](Index place, T value) { list_.push_back({place, list_.size(), value}); });
    std::ranges::sort(list_, {}, [](const Term& term) { return std::pair(term.place, term.turn); });
    std::size_t kept = 0;
    for (const Term term : list_) {
      if (kept == 0 || list_[kept - 1].place != term.place) list_[kept++] = {term.place, 0, T{}};
      list_[kept - 1].value += term.value;
    }
    return std::span(list_).first(kept);
  }

  Index affordable_ = 0;
  I row_ = 0;                ///< It counts those that have used the window.
  std::vector<I> visitors_;  ///< The last row that had a term in each place.
  std::vector<T> sums_;
  Bitmap filled_;
  std::vector<Term> list_;
};

template <class T, class I>
void count_columns(const Rows<T, I>& a, const Rows<T, I>& b, Index first, Index last, std::int64_t* lengths) {
  Accumulator<T, I> accumulator;
  for (Index row = first; row < last; ++row) lengths[row] = accumulator.count_columns({a, b, row});
}

template <class T, class I>
void fill_rows(const Rows<T, I>& a, const Rows<T, I>& b, Index first, Index last, const RowProducts& products) {
  const I* pointers = data_of<I>(products.pointers);
  I* const columns = data_of<I>(products.out);
  T* const values = data_of<T>(products.values);
  Accumulator<T, I> accumulator;
  for (Index row = first; row < last; ++row) {
    accumulator.write({a, b, row}, columns + pointers[row], values + pointers[row]);
  }
}

}  // namespace

void execute(const RowProducts& products) {
  note("row_products");
  const auto mean_length = [](const CompressedRows& rows) { return 1 + rows.columns.size() / rows.pointers.size(); };
  const Index work = 8 * mean_length(products.a) * mean_length(products.b);
  with_types(products.a.values, products.a.columns, [&]<class T, class I>() {
    const Rows<T, I> a(products.a);
    const Rows<T, I> b(products.b);
    parallel_for(products.a.pointers.size() - 1, work, [&](Index first, Index last) {
      if (products.pointers == nullptr) return count_columns(a, b, first, last, data_of<std::int64_t>(products.out));
      fill_rows(a, b, first, last, products);
    });
  });
}

}  // namespace numcore::cpu

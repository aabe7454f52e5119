// Sort, ArgSort, Select and Search. Elements become unsigned keys first, so the algorithms exist for two widths only.

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <vector>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/quicksort.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/cpu/word.hpp"

namespace numcore::cpu {
namespace {

/// The work of sorting an element, for `parallel_for`.
constexpr Index sort_work = 8;

template <class Body>
void with_unsigned_of(DType dtype, const Body& body) {
  with_word_of(dtype, [&]<class Word>(Word word) {
    if constexpr (std::unsigned_integral<Word>) body(word);
  });
}

/// The rows of a row-major matrix, and the order that they are to be in.
template <class Word>
struct Rows {
  Rows(const Tensor& source, bool descending)
      : data(data_of<const Word>(source)),
        count(source.shape()[0]),
        size(source.shape()[1]),
        ordering(Ordering::of(source.dtype(), descending)),
        keys(loops().indexing.keys[source.dtype()]) {}

  [[nodiscard]] std::span<const Word> operator[](Index row) const {
    return {data + row * size, static_cast<std::size_t>(size)};
  }
  [[nodiscard]] KeyFor<Word> key_of(Word bits) const { return ordering.key_of<KeyFor<Word>>(bits); }

  /// Whether the threads do better to share each row than to take rows of their own.
  [[nodiscard]] bool are_few_and_long() const { return count < 2 * Index{thread_count()} && size > Index{1} << 17; }

  /// Calls `body(row, room)` for each row, with room for `arrays` rows of `T`.
  template <class T, class Body>
  void for_each(Index arrays, const Body& body) const {
    const auto some = [&](Index first, Index last) {
      Scratch scratch(arrays * size * Index{sizeof(T)});
      for (Index row = first; row < last; ++row) body(row, reinterpret_cast<T*>(scratch.data()));
    };
    are_few_and_long() ? some(0, count) : parallel_for(count, size * sort_work, some);
  }

  /// Calls `body(first, last)` on ranges that cover one row.
  template <class Body>
  void along(const Body& body) const {
    size > least_task_work ? parallel_for(size, 1, body) : body(0, size);
  }

  const Word* data;
  Index count;
  Index size;
  Ordering ordering;
  const KeyLoops& keys;
};

/// The zeros have one key, as have the NaNs. This gives them back their own bits, in their order.
template <class Word>
void restore_lost_bits(const Rows<Word>& rows, std::span<const Word> source, Word* sorted) {
  const auto start_of = [&](KeyFor<Word> key) {
    return std::partition_point(sorted, sorted + rows.size, [&](Word bits) { return rows.key_of(bits) < key; });
  };
  const auto zero = rows.key_of(0);
  const auto nan = rows.key_of(std::numeric_limits<Word>::max());
  Word* zeros = start_of(zero);
  Word* nans = start_of(nan);
  for (const Word bits : source) {
    if (rows.key_of(bits) == zero) *zeros++ = bits;
    if (rows.key_of(bits) == nan) *nans++ = bits;
  }
}

template <class Word>
void sort_values(const Rows<Word>& rows, Word* out) {
  using Key = KeyFor<Word>;
  constexpr bool fits_in_place = sizeof(Key) == sizeof(Word);
  rows.template for_each<Key>(fits_in_place ? 1 : 2, [&](Index row, Key* spare) {
    Word* const sorted = out + row * rows.size;
    Key* const keys = fits_in_place ? reinterpret_cast<Key*>(sorted) : spare + rows.size;
    std::atomic<bool> loses_bits = false;
    rows.along([&](Index first, Index last) {
      if (rows.keys.to_keys(&rows[row][first], keys + first, last - first, rows.ordering)) loses_bits = true;
    });
    quicksort({keys, keys + rows.size}, spare);
    rows.along([&](Index first, Index last) {
      rows.keys.from_keys(keys + first, sorted + first, last - first, rows.ordering);
    });
    if (loses_bits) restore_lost_bits(rows, rows[row], sorted);
  });
}

template <class Word>
void select_values(const Select& select) {
  using Key = KeyFor<Word>;
  const Rows<Word> rows(select.source, false);
  const auto ranks = std::span(select.ranks).first(select.out.shape()[0]);
  // In this order NaN has the key 0.
  const Ordering descending = Ordering::of(select.source.dtype(), true);
  auto* const out = data_of<Word>(select.out);
  parallel_for(rows.count, 4 * rows.size, [&](Index first, Index last) {
    Scratch scratch(2 * rows.size * Index{sizeof(Key)});
    auto* const keys = reinterpret_cast<Key*>(scratch.data());
    for (Index row = first; row < last; ++row) {
      const Index nan = rows.keys.find_below(rows[row].data(), rows.size, 1, descending);
      if (nan == rows.size) {
        rows.keys.to_keys(rows[row].data(), keys, rows.size, rows.ordering);
        quickselect({keys, keys + rows.size}, keys + rows.size, ranks);
      }
      for (Index i = 0; i < std::ssize(ranks); ++i) {
        out[i * rows.count + row] =
            nan < rows.size ? rows[row][nan] : static_cast<Word>(rows.ordering.bits_of(keys[ranks[i]]));
      }
    }
  });
}

/// A position in the low bits of a word, and above it as much of its key as fits. Sorting those is a stable sort.
class Labels {
 public:
  explicit Labels(Index size)
      : position_bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size - 1)))) {}

  /// How many low bits have to go from keys up to `greatest`.
  [[nodiscard]] int excess(std::uint64_t greatest) const {
    return std::max(static_cast<int>(std::bit_width(greatest)) + position_bits_ - 64, 0);
  }
  [[nodiscard]] std::uint64_t of(std::uint64_t key, Index position) const {
    return key << position_bits_ | static_cast<std::uint64_t>(position);
  }
  [[nodiscard]] std::uint64_t key(std::uint64_t label) const { return label >> position_bits_; }
  [[nodiscard]] Index position(std::uint64_t label) const {
    return static_cast<Index>(label & ((std::uint64_t{1} << position_bits_) - 1));
  }

 private:
  int position_bits_;
};

/// For sorted labels whose keys lack their `dropped` low bits, sorts each run of equal ones by those bits.
template <class Word>
void settle_ties(const Rows<Word>& rows, const Word* row, std::span<std::uint64_t> sorted, int dropped,
                 std::uint64_t* spare) {
  const Labels labels(rows.size);
  const std::uint64_t low_bits = (std::uint64_t{1} << dropped) - 1;
  const int still_dropped = labels.excess(low_bits);
  for (auto end = sorted.begin(); end != sorted.end();) {
    const auto begin = end;
    end =
        std::find_if(begin, sorted.end(), [&](std::uint64_t label) { return labels.key(label) != labels.key(*begin); });
    if (end - begin == 1) continue;
    const std::span run(begin, end);
    for (std::uint64_t& label : run) {
      const Index position = labels.position(label);
      label = labels.of((rows.key_of(row[position]) & low_bits) >> still_dropped, position);
    }
    if (!std::ranges::is_sorted(run)) quicksort(run, spare);
    if (still_dropped > 0) settle_ties(rows, row, run, still_dropped, spare);
  }
}

struct KeyRange {
  std::uint64_t least;
  std::uint64_t greatest;
};

/// Unlike `std::ranges::minmax`, it has no branch to mispredict.
template <class Key>
KeyRange range_of(const Key* keys, Index count) {
  KeyRange range{keys[0], keys[0]};
  for (Index i = 1; i < count; ++i) {
    range = {std::min<std::uint64_t>(range.least, keys[i]), std::max<std::uint64_t>(range.greatest, keys[i])};
  }
  return range;
}

template <class Word>
void sort_positions(const Rows<Word>& rows, Index* out, Index kept) {
  const Labels labels(rows.size);
  const bool may_not_fit = labels.excess(std::numeric_limits<Word>::max()) > 0;
  const bool fits_in_place = kept == rows.size;
  rows.template for_each<std::uint64_t>(fits_in_place ? 1 : 2, [&](Index row, std::uint64_t* spare) {
    Index* const positions = out + row * kept;
    std::uint64_t* const sorted = fits_in_place ? reinterpret_cast<std::uint64_t*>(positions) : spare + rows.size;
    auto* const keys = reinterpret_cast<KeyFor<Word>*>(spare);
    rows.along([&](Index first, Index last) {
      rows.keys.to_keys(&rows[row][first], keys + first, last - first, rows.ordering);
    });
    // Wide integers seldom use their range, and then their distances from the least fit.
    const KeyRange range = may_not_fit ? range_of(keys, rows.size) : KeyRange{0, 0};
    const bool fits = labels.excess(range.greatest - range.least) == 0;
    const std::uint64_t base = fits ? range.least : 0;
    const int dropped = fits ? 0 : labels.excess(range.greatest);
    rows.along([=](Index first, Index last) {
      for (Index i = first; i < last; ++i) sorted[i] = labels.of((keys[i] - base) >> dropped, i);
    });
    quicksort({sorted, sorted + rows.size}, spare);
    if (dropped > 0) settle_ties(rows, rows[row].data(), {sorted, sorted + rows.size}, dropped, spare);
    rows.along([=](Index first, Index last) {
      for (Index i = first; i < std::min(last, kept); ++i) positions[i] = labels.position(sorted[i]);
    });
  });
}

/// A key and its position, in the order of a stable sort.
using Candidate = std::pair<std::uint64_t, Index>;

void keep_least(std::vector<Candidate>& candidates, Index kept) {
  if (std::ssize(candidates) < kept) return;
  std::ranges::nth_element(candidates, candidates.begin() + kept - 1);
  candidates.resize(kept);
}

/// The least `kept` of `row[first, last)`, in no order. Nearly all fail to beat the worst so far, in a SIMD loop.
template <class Word>
void find_least(const Rows<Word>& rows, const Word* row, Index first, Index last, Index kept,
                std::vector<Candidate>& candidates) {
  const Index capacity = 2 * kept;
  candidates.clear();
  Index at = first;
  for (; at < std::min(last, first + capacity); ++at) candidates.emplace_back(rows.key_of(row[at]), at);
  while (at < last) {
    keep_least(candidates, kept);
    const std::uint64_t limit = candidates.back().first;
    for (; at < last && std::ssize(candidates) < capacity; ++at) {
      if (rows.key_of(row[at]) >= limit) at += rows.keys.find_below(row + at, last - at, limit, rows.ordering);
      if (at < last) candidates.emplace_back(rows.key_of(row[at]), at);
    }
  }
  keep_least(candidates, kept);
}

template <class Word>
void select_positions(const Rows<Word>& rows, Index* out, Index kept) {
  const auto deliver = [&](Index row, std::vector<Candidate>& candidates) {
    std::ranges::sort(candidates);
    std::ranges::transform(candidates, out + row * kept, &Candidate::second);
  };
  if (!rows.are_few_and_long()) {
    return parallel_for(rows.count, rows.size, [&](Index first, Index last) {
      std::vector<Candidate> candidates;
      for (Index row = first; row < last; ++row) {
        find_least(rows, rows[row].data(), 0, rows.size, kept, candidates);
        deliver(row, candidates);
      }
    });
  }
  const Index shares = thread_count();
  std::vector<std::vector<Candidate>> found(shares);
  for (Index row = 0; row < rows.count; ++row) {
    parallel_for(shares, rows.size / shares, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        find_least(rows, rows[row].data(), rows.size * i / shares, rows.size * (i + 1) / shares, kept, found[i]);
      }
    });
    for (Index i = 1; i < shares; ++i) found[0].insert(found[0].end(), found[i].begin(), found[i].end());
    keep_least(found[0], kept);
    deliver(row, found[0]);
  }
}

/// Several searches go in step and without branches, so that their loads overlap.
template <class Word>
void search_values(const Search& search) {
  using Key = KeyFor<Word>;
  constexpr Index together = 16;
  const Ordering ordering = Ordering::of(search.sorted.dtype());
  const auto* sorted = data_of<const Word>(search.sorted);
  const auto* values = data_of<const Word>(search.values);
  auto* out = data_of<Index>(search.out);
  const Index size = search.sorted.size();
  const bool after_equals = search.after_equals;
  parallel_for(search.out.size(), 4 * sort_work, [=](Index first, Index last) {
    for (Index start = first; start < last; start += together) {
      const Index count = std::min(together, last - start);
      std::array<Key, together> keys{};
      std::array<Index, together> places{};
      for (Index i = 0; i < count; ++i) keys[i] = ordering.key_of<Key>(values[start + i]);
      // Each answer is from its place to `left` further on.
      for (Index left = size; left > 0; left /= 2) {
        const Index step = left - left / 2;
        for (Index i = 0; i < count; ++i) {
          const Key key = ordering.key_of<Key>(sorted[places[i] + step - 1]);
          places[i] += step * Index{after_equals ? key <= keys[i] : key < keys[i]};
        }
      }
      std::copy_n(places.begin(), count, out + start);
    }
  });
}

}  // namespace

void execute(const Sort& sort) {
  note("sort");
  with_unsigned_of(sort.source.dtype(), [&]<class Word>(Word) {
    sort_values(Rows<Word>(sort.source, sort.descending), data_of<Word>(sort.out));
  });
}

void execute(const ArgSort& sort) {
  // For a larger part of a row, replacing candidates costs more than sorting it all.
  constexpr Index selected_part = 64;
  const Index size = sort.source.shape()[1];
  const Index kept = sort.out.shape()[1];
  const bool selects = kept <= size / selected_part;
  note(selects ? KernelName("select") : KernelName("argsort"));
  auto* out = data_of<Index>(sort.out);
  with_unsigned_of(sort.source.dtype(), [&]<class Word>(Word) {
    const Rows<Word> rows(sort.source, sort.descending);
    selects ? select_positions(rows, out, kept) : sort_positions(rows, out, kept);
  });
}

void execute(const Select& select) {
  note("order_statistic");
  with_unsigned_of(select.source.dtype(), [&]<class Word>(Word) { select_values<Word>(select); });
}

void execute(const Search& search) {
  note("search");
  with_unsigned_of(search.sorted.dtype(), [&]<class Word>(Word) { search_values<Word>(search); });
}

}  // namespace numcore::cpu

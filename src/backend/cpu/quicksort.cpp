// A quicksort whose keys pass back and forth between two arrays, which lets a split store whole vectors.

#include "backend/cpu/quicksort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "backend/cpu/indexing_loops.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

/// The fewest keys that are worth a thread.
constexpr Index least_share = 16384;

/// The median of the thirds' medians, `Depth` deep: Tukey's ninther for 2.
template <int Depth, class Key>
Key rough_median(const Key* keys, Index count) {
  if constexpr (Depth == 0) {
    return keys[count / 2];
  } else {
    const Index third = count / 3;
    const Key a = rough_median<Depth - 1>(keys, third);
    const Key b = rough_median<Depth - 1>(keys + third, third);
    const Key c = rough_median<Depth - 1>(keys + 2 * third, third);
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
  }
}

template <class Key>
class Quicksort {
 public:
  Quicksort(const SortLoops<Key>& steps, Key* home, Key* spare) : steps_(steps), home_(home), spare_(spare) {}

  void run(Index count) const {
    count < 4 * least_share || thread_count() == 1 ? finish(whole(count)) : finish_together(whole(count));
  }

  void select(Index count, std::span<const Index> ranks) const { finish_around(whole(count), ranks); }

 private:
  /// Keys that belong where they are, though not yet in that order.
  struct Stretch {
    Index start = 0;
    Index count = 0;
    bool is_home = true;
    int splits_left = 0;
  };

  static Stretch whole(Index count) {
    return {0, count, true, 2 * static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count)))};
  }

  [[nodiscard]] Key* keys_of(const Stretch& stretch) const {
    return (stretch.is_home ? home_ : spare_) + stretch.start;
  }
  [[nodiscard]] Key* other_of(const Stretch& stretch) const {
    return (stretch.is_home ? spare_ : home_) + stretch.start;
  }

  /// Puts the keys below `pivot` first, and returns how many they are.
  Index split(Stretch& stretch, Key pivot, Index shares) const {
    Key* const keys = keys_of(stretch);
    Key* const other = other_of(stretch);
    if (shares == 1) {
      stretch.is_home = !stretch.is_home;
      return steps_.split(keys, stretch.count, pivot, other);
    }
    // Each thread splits its share, and then copies the two parts back to where they belong.
    std::vector<Index> below_before(shares + 1);
    const auto for_each_share = [&](auto body) {
      parallel_for(shares, least_share, [&](Index first, Index last) {
        for (Index i = first; i < last; ++i) body(i, stretch.count * i / shares, stretch.count * (i + 1) / shares);
      });
    };
    for_each_share([&](Index share, Index begin, Index end) {
      below_before[share + 1] = steps_.split(keys + begin, end - begin, pivot, other + begin);
    });
    for (Index share = 0; share < shares; ++share) below_before[share + 1] += below_before[share];
    for_each_share([&](Index share, Index begin, Index end) {
      const Index middle = begin + below_before[share + 1] - below_before[share];
      std::copy(other + begin, other + middle, keys + below_before[share]);
      std::copy(other + middle, other + end, keys + below_before[shares] + begin - below_before[share]);
    });
    return below_before[shares];
  }

  /// What is left to sort after one step. Either part may be empty.
  [[nodiscard]] std::array<Stretch, 2> divide(Stretch stretch, Index shares = 1) const {
    const auto [start, count, is_home, splits_left] = stretch;
    const Key* const keys = keys_of(stretch);
    if (splits_left == 0) {
      // The pivots have been poor. This bounds the time for any input.
      if (!is_home) std::copy_n(keys, count, home_ + start);
      std::sort(home_ + start, home_ + start + count);
      return {};
    }
    const Key pivot = count < 8192 ? rough_median<2>(keys, count) : rough_median<4>(keys, count);
    Index low = split(stretch, pivot, shares);
    Index high = count - low;
    if (low == 0) {
      // The pivot is the least key, so its equals are done with.
      high = pivot == std::numeric_limits<Key>::max() ? 0 : count - split(stretch, pivot + 1, shares);
      std::fill_n(home_ + start, count - high, pivot);
    }
    return {{{start, low, stretch.is_home, splits_left - 1},
             {start + count - high, high, stretch.is_home, splits_left - 1}}};
  }

  void finish(const Stretch& stretch) const {
    if (stretch.count > steps_.few) {
      for (const Stretch& part : divide(stretch)) finish(part);
    } else if (stretch.count > 0) {
      steps_.sort_few(keys_of(stretch), stretch.count, home_ + stretch.start);
    }
  }

  /// Passes over each part that holds none of the ranks (Hoare, 1961).
  void finish_around(const Stretch& stretch, std::span<const Index> ranks) const {
    const auto next = std::ranges::lower_bound(ranks, stretch.start);
    if (next == ranks.end() || *next >= stretch.start + stretch.count) return;
    if (stretch.count <= steps_.few) return finish(stretch);
    for (const Stretch& part : divide(stretch)) finish_around(part, ranks);
  }

  /// Divides level by level, until there are several stretches for each thread.
  void finish_together(const Stretch& all) const {
    const Index threads = thread_count();
    const Index small = std::max(all.count / (8 * threads), least_share);
    std::vector<Stretch> large{all};
    std::vector<Stretch> ready;
    while (!large.empty()) {
      std::vector<std::array<Stretch, 2>> divided(large.size());
      // Sharing a split takes a second pass, so it pays only while most threads would be idle.
      if (2 * std::ssize(large) < threads) {
        std::ranges::transform(large, divided.begin(), [&](const Stretch& stretch) {
          return divide(stretch, std::min(threads, stretch.count / least_share));
        });
      } else {
        parallel_for(std::ssize(large), least_share, [&](Index first, Index last) {
          for (Index i = first; i < last; ++i) divided[i] = divide(large[i]);
        });
      }
      large.clear();
      for (const auto& parts : divided) {
        for (const Stretch& part : parts) (part.count > small ? large : ready).push_back(part);
      }
    }
    parallel_for(std::ssize(ready), least_share, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) finish(ready[i]);
    });
  }

  const SortLoops<Key>& steps_;
  Key* home_;
  Key* spare_;
};

}  // namespace

void quicksort(std::span<std::uint32_t> keys, std::uint32_t* spare) {
  Quicksort(loops().indexing.narrow_sort, keys.data(), spare).run(std::ssize(keys));
}

void quicksort(std::span<std::uint64_t> keys, std::uint64_t* spare) {
  Quicksort(loops().indexing.wide_sort, keys.data(), spare).run(std::ssize(keys));
}

void quickselect(std::span<std::uint32_t> keys, std::uint32_t* spare, std::span<const std::int64_t> ranks) {
  Quicksort(loops().indexing.narrow_sort, keys.data(), spare).select(std::ssize(keys), ranks);
}

void quickselect(std::span<std::uint64_t> keys, std::uint64_t* spare, std::span<const std::int64_t> ranks) {
  Quicksort(loops().indexing.wide_sort, keys.data(), spare).select(std::ssize(keys), ranks);
}

}  // namespace numcore::cpu

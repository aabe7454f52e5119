// A stable radix sort of unsigned keys, alone or with a position each.
//
// Items that fit a core's cache and differ in few digits are sorted from the lowest digit up. Others are first dealt
// into buckets by their highest digit, which all threads do together; the threads then share out the buckets.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <span>
#include <vector>

#include "backend/cpu/machine.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {

template <class Key>
struct Labelled {
  Key key;
  Key position;
};

template <class Item>
class RadixSort {
 public:
  /// Takes a stretch of the result, and how far into the result it starts. Several threads may call it at once.
  using Deliver = FunctionRef<void(std::span<const Item>, Index)>;

  /// `spare` has room for as many items. Both are left with no defined values.
  static void sort(std::span<Item> items, Item* spare, Deliver deliver) { RadixSort(deliver).run(items, spare, 0); }

 private:
  static constexpr Index few = 24;
  static constexpr int widest_digit = 11;
  static constexpr int most_passes = 4;
  static constexpr Index cached_items = (512 << 10) / sizeof(Item);
  static constexpr Index least_share = 32768;

  struct Digit {
    int shift;
    int bits;

    [[nodiscard]] std::size_t values() const { return std::size_t{1} << bits; }
    [[nodiscard]] std::size_t of(const Item& item) const { return (key_of(item) >> shift) & (values() - 1); }
  };

  explicit RadixSort(Deliver deliver) : deliver_(deliver) {}

  static auto key_of(const Item& item) {
    if constexpr (std::unsigned_integral<Item>) {
      return item;
    } else {
      return item.key;
    }
  }

  static void insertion_sort(std::span<Item> items) {
    for (std::size_t i = 1; i < items.size(); ++i) {
      const Item item = items[i];
      std::size_t place = i;
      for (; place > 0 && key_of(item) < key_of(items[place - 1]); --place) items[place] = items[place - 1];
      items[place] = item;
    }
  }

  /// The bits that are not the same in all keys.
  static std::uint64_t varying_bits(std::span<const Item> items) {
    std::atomic<std::uint64_t> varying = 0;
    parallel_for(std::ssize(items), 1, [&](Index first, Index last) {
      decltype(key_of(items[0])) own = 0;
      for (Index i = first; i < last; ++i) own |= key_of(items[i]) ^ key_of(items[0]);
      varying |= own;
    });
    return varying;
  }

  void run(std::span<Item> items, Item* spare, Index start) const {
    if (std::ssize(items) <= few) {
      insertion_sort(items);
      return deliver_(items, start);
    }
    const std::uint64_t varying = varying_bits(items);
    if (varying == 0) return deliver_(items, start);
    const int low = std::countr_zero(varying);
    const int bits = static_cast<int>(std::bit_width(varying)) - low;
    // Counters cost as much to go through as items do.
    const int widest = std::min(static_cast<int>(std::bit_width(items.size())) - 1, widest_digit);
    const int passes = ceil_div(bits, widest);
    if (passes > most_passes || std::ssize(items) > cached_items) {
      const int taken = std::min(bits, widest);
      return from_highest(items, spare, start, {low + bits - taken, taken});
    }
    const Digit first{low, ceil_div(bits, passes)};
    constexpr std::array sorts{from_lowest<1>, from_lowest<2>, from_lowest<3>, from_lowest<most_passes>};
    deliver_({sorts[passes - 1](items, spare, first), items.size()}, start);
  }

  /// Returns where the result is.
  template <int Passes>
  static const Item* from_lowest(std::span<Item> items, Item* spare, Digit first) {
    std::array<Digit, Passes> digits;
    std::array<std::array<std::uint32_t, 1 << widest_digit>, Passes> places;
    for (int pass = 0; pass < Passes; ++pass) {
      digits[pass] = {first.shift + pass * first.bits, first.bits};
      std::fill_n(places[pass].begin(), first.values(), 0);
    }
    for (const Item item : items) {
#pragma GCC unroll 4
      for (int pass = 0; pass < Passes; ++pass) ++places[pass][digits[pass].of(item)];
    }
    std::array<std::uint32_t, Passes> next{};
    for (std::size_t value = 0; value < first.values(); ++value) {
#pragma GCC unroll 4
      for (int pass = 0; pass < Passes; ++pass) next[pass] += std::exchange(places[pass][value], next[pass]);
    }
    Item* from = items.data();
    for (int pass = 0; pass < Passes; ++pass) {
      deal({from, items.size()}, spare, digits[pass], places[pass].data());
      std::swap(from, spare);
    }
    return from;
  }

  template <class Place>
  static void deal(std::span<const Item> items, Item* target, Digit digit, Place* places) {
#pragma GCC unroll 4
    for (const Item item : items) target[places[digit.of(item)]++] = item;
  }

  /// Deals the items into `target`. Returns where each bucket starts, and then where the last ends.
  static std::vector<Index> partition(std::span<const Item> items, Item* target, Digit digit) {
    const Index shares = std::clamp<Index>(std::ssize(items) / least_share, 1, thread_count());
    const auto values = static_cast<Index>(digit.values());
    std::vector<Index> places(shares * values);
    const auto for_each_share = [&](auto body) {
      parallel_for(shares, least_share, [&](Index first, Index last) {
        for (Index share = first; share < last; ++share) {
          const auto start_of = [&](Index number) { return items.begin() + std::ssize(items) * number / shares; };
          body(std::span(start_of(share), start_of(share + 1)), &places[share * values]);
        }
      });
    };
    for_each_share([digit](std::span<const Item> own, Index* counts) {
      for (const Item item : own) ++counts[digit.of(item)];
    });
    std::vector<Index> starts(values + 1);
    for (Index value = 0, next = 0; value < values; ++value) {
      for (Index share = 0; share < shares; ++share) next += std::exchange(places[share * values + value], next);
      starts[value + 1] = next;
    }
    for_each_share([=](std::span<const Item> own, Index* own_places) { deal(own, target, digit, own_places); });
    return starts;
  }

  void from_highest(std::span<Item> items, Item* spare, Index start, Digit digit) const {
    const Index count = std::ssize(items);
    const std::vector<Index> starts = partition(items, spare, digit);
    const auto sort_bucket = [&](Index begin, Index end) {
      run({spare + begin, spare + end}, items.data() + begin, start + begin);
    };
    // A bucket that would hold up the other threads is shared among them all.
    const Index large = std::max(count / (2 * Index{thread_count()}), cached_items);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
      if (starts[i + 1] - starts[i] > large) sort_bucket(starts[i], starts[i + 1]);
    }
    // A task takes the buckets that start among its items. Small neighbours are finished together.
    parallel_for(count, 4, [&](Index first, Index last) {
      auto bucket = std::ranges::lower_bound(starts, first);
      while (*bucket < last) {
        const Index begin = *bucket;
        while (*bucket < last && bucket[1] - bucket[0] <= few) ++bucket;
        if (*bucket > begin) {
          const std::span<Item> small(spare + begin, spare + *bucket);
          insertion_sort(small);
          deliver_(small, start + begin);
        } else if (const Index end = *++bucket; end - begin <= large) {
          sort_bucket(begin, end);
        }
      }
    });
  }

  Deliver deliver_;
};

}  // namespace numcore::cpu

// The CPU's kernels and inner loops for indexing_primitives.hpp.
#pragma once

#include <type_traits>

#include "backend/cpu/loops.hpp"
#include "backend/ordering.hpp"

namespace numcore::cpu {

inline constexpr std::array indexing_kernels{
    Kernel{"scatter", Primitive::scatter}, Kernel{"scatter_sum", Primitive::scatter},
    Kernel{"sort", Primitive::sort},       Kernel{"argsort", Primitive::sort},
    Kernel{"select", Primitive::sort},     Kernel{"tally", Primitive::compact},
    Kernel{"compact", Primitive::compact}, Kernel{"search", Primitive::search},
};

/// The type of the keys of elements that have the size of `Word`.
template <class Word>
using KeyFor = std::conditional_t<sizeof(Word) == 8, std::uint64_t, std::uint32_t>;

/// For elements of one size.
struct KeyLoops {
  /// Returns whether `from_keys` would give other bits for any element.
  bool (*to_keys)(const void* elements, void* keys, Index count, const Ordering& ordering);
  /// `elements` may be `keys`, if they have one size.
  void (*from_keys)(const void* keys, void* elements, Index count, const Ordering& ordering);
  /// The position of the first element whose key is below `limit`, or `count`.
  Index (*find_below)(const void* elements, Index count, std::uint64_t limit, const Ordering& ordering);
};

template <class Key>
struct SortLoops {
  /// Copies the keys to `out`, with those below `pivot` first, and returns how many those are.
  Index (*split)(const Key* keys, Index count, Key pivot, Key* out);
  /// For at most `few` keys. `out` may be `keys`.
  void (*sort_few)(const Key* keys, Index count, Key* out);
  Index few;
};

struct IndexingLoops {
  const SortLoops<std::uint32_t>& narrow_sort;
  const SortLoops<std::uint64_t>& wide_sort;
  ByDType<KeyLoops> keys;
  /// How many of at most 65,535 bytes are not zero.
  Index (*tally)(const std::uint8_t* mask, Index count);
};

}  // namespace numcore::cpu

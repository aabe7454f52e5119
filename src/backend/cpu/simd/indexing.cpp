// The loops over keys and masks.

#include "backend/cpu/indexing_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class Word>
bool to_keys(const void* elements, void* keys, Index count, const Ordering& given) {
  using Key = KeyFor<Word>;
  const Ordering ordering = given;
  Key lost = 0;
  NUMCORE_INDEPENDENT
  for (Index i = 0; i < count; ++i) {
    const Key bits = static_cast<const Word*>(elements)[i];
    const Key key = ordering.key_of(bits);
    static_cast<Key*>(keys)[i] = key;
    lost |= ordering.bits_of(key) ^ bits;
  }
  return lost != 0;
}

template <class Word>
void from_keys(const void* keys, void* elements, Index count, const Ordering& given) {
  const Ordering ordering = given;
  NUMCORE_INDEPENDENT
  for (Index i = 0; i < count; ++i) {
    static_cast<Word*>(elements)[i] = static_cast<Word>(ordering.bits_of(static_cast<const KeyFor<Word>*>(keys)[i]));
  }
}

template <class Word>
Index find_below(const void* elements, Index count, std::uint64_t limit, const Ordering& given) {
  using Key = KeyFor<Word>;
  constexpr Key block = 128;
  const Ordering ordering = given;
  const auto* words = static_cast<const Word*>(elements);
  Index start = 0;
  for (; start + Index{block} <= count; start += block) {
    Key first = block;
    NUMCORE_INDEPENDENT
    for (Key i = 0; i < block; ++i) {
      const Key found = ordering.key_of<Key>((words + start)[i]) < static_cast<Key>(limit) ? i : block;
      first = least(first, found);
    }
    if (first < block) return start + static_cast<Index>(first);
  }
  while (start < count && ordering.key_of<Key>(words[start]) >= limit) ++start;
  return start;
}

Index tally(const std::uint8_t* mask, Index count) {
  std::uint16_t total = 0;
  for (Index i = 0; i < count; ++i) total = static_cast<std::uint16_t>(total + (mask[i] != 0 ? 1 : 0));
  return total;
}

template <class Word>
constexpr KeyLoops key_loops{to_keys<Word>, from_keys<Word>, find_below<Word>};

constexpr auto key_loops_by_dtype = for_each_dtype<KeyLoops>([]<DType Type>() -> KeyLoops {
  if (is_complex(Type)) return {};
  switch (size_of(Type)) {
    case 1: return key_loops<std::uint8_t>;
    case 2: return key_loops<std::uint16_t>;
    case 4: return key_loops<std::uint32_t>;
    default: return key_loops<std::uint64_t>;
  }
});

}  // namespace

// In sort.cpp.
extern const SortLoops<std::uint32_t> narrow_sort_loops;
extern const SortLoops<std::uint64_t> wide_sort_loops;

constinit const IndexingLoops indexing_loops{narrow_sort_loops, wide_sort_loops, key_loops_by_dtype, tally};

}  // namespace numcore::cpu::NUMCORE_ISA

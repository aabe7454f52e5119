// Tally and Compact, a block at a time.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/cpu/word.hpp"

namespace numcore::cpu {
namespace {

/// Every element is stored, and kept only if it is chosen, so that no branch depends on the mask.
template <class Word, class ElementAt>
void compact_blocks(const Compact& compact, const ElementAt& element_at) {
  const auto* mask = data_of<const std::uint8_t>(compact.mask);
  const auto* ends = data_of<const Index>(compact.ends);
  auto* out = data_of<Word>(compact.out);
  const Index size = compact.mask.size();
  parallel_for(compact.ends.size(), Tally::block, [=](Index first, Index last) {
    for (Index block = first; block < last; ++block) {
      Word* to = out + (block == 0 ? 0 : ends[block - 1]);
      const Word* const end = out + ends[block];
      // It stops at the last that is chosen, since the place after that is another block's.
      for (Index i = block * Tally::block; to != end && i < size; ++i) {
        *to = element_at(i);
        to += mask[i] != 0 ? 1 : 0;
      }
    }
  });
}

}  // namespace

void execute(const Tally& tally) {
  note("tally");
  const auto* mask = data_of<const std::uint8_t>(tally.mask);
  auto* counts = data_of<Index>(tally.out);
  const Index size = tally.mask.size();
  parallel_for(tally.out.size(), Tally::block / 8, [&](Index first, Index last) {
    for (Index block = first; block < last; ++block) {
      const Index start = block * Tally::block;
      counts[block] = loops().indexing.tally(mask + start, std::min(Tally::block, size - start));
    }
  });
}

void execute(const Compact& compact) {
  note("compact");
  if (compact.source == nullptr) return compact_blocks<Index>(compact, [](Index position) { return position; });
  with_word_of(compact.out.dtype(), [&]<class Word>(Word) {
    compact_blocks<Word>(compact, [source = data_of<const Word>(*compact.source)](Index i) { return source[i]; });
  });
}

}  // namespace numcore::cpu

// Merging two sorted lists of coordinates. A task finds where it starts by a binary search, and walks on from there.
// Of two equals, that of the first list comes first and stands for both.

#include <limits>
#include <utility>

#include "backend/cpu/sparse_rows.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

template <class I>
struct Coordinates {
  explicit Coordinates(const MergeLists::List& list)
      : rows(data_of<I>(list.rows)), columns(data_of<I>(list.columns)), size(list.rows.size()) {}

  /// Past either end, something that follows all others.
  std::pair<I, I> operator[](Index position) const {
    if (position < 0 || position >= size) return {std::numeric_limits<I>::max(), 0};
    return {rows[position], columns[position]};
  }

  const I* rows;
  const I* columns;
  Index size;
};

/// How many of the first `steps` of the merged lists come from `a`.
template <class I>
Index taken_from_first(const Coordinates<I>& a, const Coordinates<I>& b, Index steps) {
  Index low = std::max<Index>(steps - b.size, 0);
  for (Index high = std::min(steps, a.size); low < high;) {
    const Index middle = (low + high) / 2;
    b[steps - middle - 1] < a[middle] ? high = middle : low = middle + 1;
  }
  return low;
}

template <class I>
void merge_runs(const MergeLists& merge, Index first_run, Index end_run) {
  const Coordinates<I> a(merge.a);
  const Coordinates<I> b(merge.b);
  const auto* ends = data_of<std::int64_t>(merge.ends);
  auto* const counts = data_of<std::int64_t>(merge.out);
  I* const out = data_of<I>(merge.out);
  I* const sources = data_of<I>(merge.sources);
  const Index results = merge.out.shape()[-1];

  Index i = taken_from_first(a, b, first_run * MergeLists::run);
  Index j = first_run * MergeLists::run - i;
  if (j < b.size && b[j] == a[i - 1]) ++j;
  for (Index run = first_run; run < end_run; ++run) {
    Index place = ends != nullptr && run > 0 ? ends[run - 1] : 0;
    for (const Index end = std::min((run + 1) * MergeLists::run, a.size + b.size); i + j < end;) {
      const bool is_in_a = a[i] <= b[j];
      const bool is_in_b = b[j] <= a[i];
      const bool is_kept = merge.is_union || (is_in_a && is_in_b);
      if (is_kept && ends != nullptr) {
        std::tie(out[place], out[results + place]) = is_in_a ? a[i] : b[j];
        sources[place] = static_cast<I>(is_in_a ? i : a.size);
        sources[results + place] = static_cast<I>(is_in_b ? j : b.size);
      }
      place += is_kept ? 1 : 0;
      i += is_in_a ? 1 : 0;
      j += is_in_b ? 1 : 0;
    }
    if (ends == nullptr) counts[run] = place;
  }
}

}  // namespace

void execute(const MergeLists& merge) {
  note("merge_lists");
  const auto merge_some = merge.a.rows.dtype() == i32 ? merge_runs<std::int32_t> : merge_runs<std::int64_t>;
  parallel_for(merge.runs(), 4 * MergeLists::run, [&](Index first, Index last) { merge_some(merge, first, last); });
}

}  // namespace numcore::cpu

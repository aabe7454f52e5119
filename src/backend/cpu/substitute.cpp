// Level-scheduled substitution. Threads share the rows of a level that is wide enough to repay them.

#include "backend/cpu/sparse_rows.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

template <class T, class I>
void substitute_rows(const Substitute& substitute) {
  const Rows<T, I> a(substitute.a);
  const I* batches = data_of<I>(substitute.batches);
  const I* sources = data_of<I>(substitute.sources);
  const T* divisors = data_of<T>(substitute.divisors);
  const T* b = data_of<T>(substitute.b);
  T* const out = data_of<T>(substitute.out);
  const Index width = substitute.width();

  const auto solve = [=](Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      const auto finish = [&](Index column, T sum) {
        out[row * width + column] =
            ((sources[row] >= 0 ? b[sources[row] * width + column] : T{}) - sum) / divisors[row];
      };
      if (width == 1) {
        finish(0, a.dot(a.pointers[row], a.pointers[row + 1], out, 1));
      } else {
        a.dots(a.pointers[row], a.pointers[row + 1], out, width, width, finish);
      }
    }
  };

  for (const Substitute::Stage& stage : substitute.stages) {
    const Index top = batches[2 * stage.first_batch];
    const Index rows = batches[2 * (stage.first_batch + stage.batches)] - top;
    if (stage.in_turn > 1) {
      solve(top, top + rows);
    } else {
      const Index work = (1 + (a.pointers[top + rows] - a.pointers[top]) / rows) * width;
      parallel_for(rows, work, [&](Index first, Index last) { solve(top + first, top + last); });
    }
  }
}

}  // namespace

void execute(const Substitute& substitute) {
  note("substitute");
  with_types(substitute.out, substitute.sources, [&]<class T, class I>() { substitute_rows<T, I>(substitute); });
}

}  // namespace numcore::cpu

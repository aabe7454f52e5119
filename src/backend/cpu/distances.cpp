// Distances: a task lays a few points of `b` side by side as a panel, which stays in the cache while those of `a` pass.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// The points of `a` that meet a panel in one task.
constexpr Index band = 256;
static_assert(band % DistanceBlock::tile_rows == 0);

/// Past the last of `count` points, that one is repeated.
template <class T>
void pack(const T* points, Index count, Index depth, Index width, T* panel) {
  for (Index j = 0; j < width; ++j) {
    const T* point = points + std::min(j, count - 1) * depth;
    for (Index k = 0; k < depth; ++k) panel[k * width + j] = point[k];
  }
}

/// It only moves elements, so `T` stands for any dtype of its size.
template <class T>
void find_distances(const Distances& distances) {
  const auto* a = data_of<const T>(distances.a);
  const auto* b = data_of<const T>(distances.b);
  auto* const out = data_of<T>(distances.out);
  const Index rows = distances.a.shape()[0];
  const Index columns = distances.b.shape()[0];
  const Index depth = distances.a.shape()[1];
  const bool is_condensed = distances.out.rank() == 1;

  const DistanceLoops& table = loops().distances;
  const DistanceLoop loop = table.by_term[static_cast<std::size_t>(distances.term)][distances.a.dtype()];
  const Index width = table.panel_bytes / Index{sizeof(T)};
  const Index panels = ceil_div(columns, width);

  parallel_for(ceil_div(rows, band) * panels, std::min(rows, band) * width * depth, [&](Index first, Index last) {
    Scratch scratch((depth + band) * table.panel_bytes);
    auto* const panel = reinterpret_cast<T*>(scratch.data());
    T* const found = panel + depth * width;
    for (Index task = first; task < last; ++task) {
      const Index top = task / panels * band;
      const Index left = task % panels * width;
      const Index right = std::min(left + width, columns);
      const Index bottom = std::min(top + band, is_condensed ? right - 1 : rows);
      if (top >= bottom) continue;
      pack(b + left * depth, right - left, depth, width, panel);
      loop({a + top * depth, bottom - top, depth, panel, distances.exponent, distances.square_root, found});
      for (Index i = top; i < bottom; ++i) {
        const Index from = is_condensed ? std::max(left, i + 1) : left;
        const Index left_out = is_condensed ? (i + 1) * (i + 2) / 2 : 0;
        std::copy_n(found + (i - top) * width + (from - left), right - from, out + (i * columns + from - left_out));
      }
    }
  });
}

}  // namespace

void execute(const Distances& distances) {
  note("distances");
  size_of(distances.a.dtype()) == 4 ? find_distances<std::uint32_t>(distances)
                                    : find_distances<std::uint64_t>(distances);
}

}  // namespace numcore::cpu

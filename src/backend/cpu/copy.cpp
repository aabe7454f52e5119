// Copy, tile by tile.

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/tiling.hpp"

namespace numcore::cpu {

void execute(const Copy& copy) {
  const Elements source = elements_of(copy.source);
  const Elements out = elements_of(copy.out);
  const auto nest = LoopNest<2>(state_of(copy.out).shape, {&copy.source, &copy.out}).sorted_by(1);
  const Tiling<2> tiling(nest, element_bytes(out.dtype));
  note(tiling.transposes() ? KernelName("copy_transposed") : KernelName("copy"));

  tiling.distribute([&](Index first, Index last) {
    Scratch buffer(tiling.transposes() ? tiling.tile_size() * element_bytes(out.dtype) : 0);
    for (Index number = first; number < last; ++number) {
      const auto tile = tiling.tile(number);
      const Matrix from = tiling.part(tile, 0, source);
      // Rows a power of two apart evict each other from the cache. By way of the buffer, each is visited only once.
      copy_matrix(tiling.transposes() ? stage(from, {buffer.data(), out.dtype}) : from, tiling.part(tile, 1, out));
    }
  });
}

}  // namespace numcore::cpu

// Fused: cutting the output into tiles for its program.

#include "backend/fused.hpp"

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/program.hpp"
#include "backend/cpu/tiling.hpp"

namespace numcore::cpu {
namespace {

/// Whether every operand is one run of elements, or a single one. Such work needs no loop nest, which would cost a
/// small tensor more than its arithmetic.
bool is_flat(const Fused& fused) {
  const auto& out = state_of(fused.out);
  return out.contiguous && std::ranges::all_of(fused.inputs, [&](const Tensor& x) {
           const auto& input = state_of(x);
           return input.size == 1 || (input.contiguous && input.size == out.size);
         });
}

void run_flat(const Fused& fused, TileProgram& program) {
  const Index size = state_of(fused.out).size;
  const Index tile = std::min(size, program.best_tile());
  program.prepare(fused.constants, tile);
  parallel_for(ceil_div(size, tile), tile * std::ssize(fused.steps), [&](Index first, Index last) {
    Scratch space(program.space_bytes());
    TileProgram::Parts parts;
    for (Index start = first * tile; start < last * tile; start += tile) {
      const auto part_of = [&](const Tensor& x) {
        const Index stride = state_of(x).size == 1 ? 0 : 1;
        return Matrix{elements_of(x) + start * stride, 1, std::min(tile, size - start), 0, stride};
      };
      std::ranges::transform(fused.inputs, parts.begin(), part_of);
      program.run(parts, part_of(fused.out), space.data());
    }
  });
}

void run_tiled(const Fused& fused, TileProgram& program) {
  using FusedTiling = Tiling<Fused::most_inputs + 1>;
  const FusedTiling tiling(FusedTiling::Nest(fused.out.shape(), fused.tensors()).sorted_by(0),
                           FusedTiling::tile_bytes / program.best_tile());
  program.prepare(fused.constants, tiling.tile_size());
  tiling.distribute([&](Index first, Index last) {
    Scratch space(program.space_bytes());
    TileProgram::Parts parts;
    for (Index number = first; number < last; ++number) {
      const FusedTiling::Tile tile = tiling.tile(number);
      for (std::size_t i = 0; i < fused.inputs.size(); ++i) {
        parts[i] = tiling.part(tile, i + 1, elements_of(fused.inputs[i]));
      }
      program.run(parts, tiling.part(tile, 0, elements_of(fused.out)), space.data());
    }
  });
}

}  // namespace

void execute(const Fused& fused) {
  note("fused");
  TileProgram program(fused.steps, fused.inputs.size(), fused.constants.size());
  is_flat(fused) ? run_flat(fused, program) : run_tiled(fused, program);
}

}  // namespace numcore::cpu

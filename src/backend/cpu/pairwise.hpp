// Long sums and their like, in an order that keeps them accurate and does not depend on the number of threads.
#pragma once

#include <cstddef>

#include "backend/cpu/loops.hpp"
#include "core/function_ref.hpp"

namespace numcore::cpu {

/// Each of `tiles` groups of results is made from `blocks` partial ones.
struct PairwiseJob {
  Index tiles;
  Index blocks;
  Index block_work;     ///< As for `parallel_for`.
  Index partial_bytes;  ///< For a whole tile.
  Index space_bytes;    ///< The working space that `compute` and `finish` are lent.
  FunctionRef<void(Index tile, Index block, std::byte* partial, std::byte* space)> compute;
  FunctionRef<void(Index tile, std::byte* partial, const std::byte* later)> merge;
  FunctionRef<void(Index tile, std::byte* partial, std::byte* space)> finish;
};

/// Merges each tile's blocks along a binary tree that only their number shapes. Threads take whole tiles, or whole
/// subtrees if the tiles are few.
void run_pairwise(const PairwiseJob& job);

}  // namespace numcore::cpu

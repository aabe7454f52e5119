#include "backend/cpu/pairwise.hpp"

#include <algorithm>
#include <bit>

#include "backend/cpu/machine.hpp"
#include "backend/cpu/memory.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

Index power_of_two_above(Index count) { return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(count))); }

Index whole_cache_lines(Index bytes) { return round_up(bytes, cache_line_bytes); }

/// One thread's means of merging subtrees of up to `blocks` blocks.
class Merger {
 public:
  Merger(const PairwiseJob& job, Index blocks)
      : job_(job),
        stride_(whole_cache_lines(job.partial_bytes)),
        levels_(std::countr_zero(static_cast<std::size_t>(power_of_two_above(blocks))) + 1),
        scratch_(levels_ * stride_ + job.space_bytes) {}

  [[nodiscard]] std::byte* partial(Index level) { return scratch_.data() + level * stride_; }
  [[nodiscard]] std::byte* space() { return partial(levels_); }

  /// The left part is always a power of two, so every aligned run of a power of two blocks is a subtree.
  void merge_blocks(Index tile, Index first, Index count, std::byte* out, Index free_level = 1) {
    if (count == 1) return job_.compute(tile, first, out, space());
    const Index left = power_of_two_above(count) / 2;
    merge_blocks(tile, first, left, out, free_level);
    merge_blocks(tile, first + left, count - left, partial(free_level), free_level + 1);
    job_.merge(tile, out, partial(free_level));
  }

 private:
  const PairwiseJob& job_;
  Index stride_;
  Index levels_;
  Scratch scratch_;
};

void run_whole_tiles(const PairwiseJob& job) {
  parallel_for(job.tiles, job.blocks * job.block_work, [&](Index first, Index last) {
    Merger merger(job, job.blocks);
    for (Index tile = first; tile < last; ++tile) {
      merger.merge_blocks(tile, 0, job.blocks, merger.partial(0));
      job.finish(tile, merger.partial(0), merger.space());
    }
  });
}

void run_subtrees(const PairwiseJob& job, Index subtree_blocks) {
  const Index subtrees = ceil_div(job.blocks, subtree_blocks);
  const Index stride = whole_cache_lines(job.partial_bytes);
  Scratch roots(job.tiles * subtrees * stride);
  const auto root = [&](Index tile, Index subtree) { return roots.data() + (tile * subtrees + subtree) * stride; };

  parallel_for(job.tiles * subtrees, subtree_blocks * job.block_work, [&](Index first, Index last) {
    Merger merger(job, subtree_blocks);
    for (Index item = first; item < last; ++item) {
      const Index tile = item / subtrees;
      const Index start = item % subtrees * subtree_blocks;
      merger.merge_blocks(tile, start, std::min(subtree_blocks, job.blocks - start), root(tile, item % subtrees));
    }
  });

  // The top of the same tree, from the bottom up.
  Scratch space(job.space_bytes);
  for (Index tile = 0; tile < job.tiles; ++tile) {
    for (Index step = 1; step < subtrees; step *= 2) {
      for (Index left = 0; left + step < subtrees; left += 2 * step) {
        job.merge(tile, root(tile, left), root(tile, left + step));
      }
    }
    job.finish(tile, root(tile, 0), space.data());
  }
}

}  // namespace

void run_pairwise(const PairwiseJob& job) {
  constexpr Index pieces_per_thread = 8;
  if (job.blocks > 1 && thread_count() > 1) {
    const Index subtrees = ceil_div(thread_count() * pieces_per_thread, job.tiles);
    const Index blocks = std::max(ceil_div(job.blocks, subtrees), ceil_div(least_task_work, job.block_work));
    if (power_of_two_above(blocks) < job.blocks) return run_subtrees(job, power_of_two_above(blocks));
  }
  run_whole_tiles(job);
}

}  // namespace numcore::cpu

// cuda/tile_product.h on the warpgroup's matrix instruction, for operands that the copy engine cannot gather.

#include "cuda/slices.h"

#include "hopper/fence.h"
#include "hopper/wgmma.h"

constexpr i32 stage_bytes = (TILE_M + TILE_N) * row_bytes;
static_assert(STAGES * stage_bytes <= SHARED_BYTES);

typedef Stream<TILE_M, A_ALONG_K != 0> LeftStream;
typedef f32 Sums[TILE_M / 64][TILE_N / 8][4];

// `fetch_slices(left, right, unfetched)` starts copying the next slice of each operand to those places.
template <class Fetch>
FUNCTION void multiply_tile(Sums& sums, i32 depth, Fetch fetch_slices) {
  const auto stage_of = [](u32 slice) { return shared_start() + slice % STAGES * stage_bytes; };
  const auto fetch = [&](i32 slice) {
    fetch_slices(stage_of(slice), stage_of(slice) + TILE_M * row_bytes, depth - slice * slice_depth);
    commit_copies();
  };

  NO_UNROLL
  for (i32 slice = 0; slice < STAGES - 1; ++slice) fetch(slice);
  NO_UNROLL
  for (i32 slice = 0; slice * slice_depth < depth; ++slice) {
    // After the barrier this slice has arrived, and every warp is done with the one before, whose stage is refilled.
    wait_for_copies<STAGES - 2>();
    fence_for_engines();
    barrier();
    open_steps();
    UNROLL
    for (i32 m = 0; m < TILE_M / 64; ++m) {
      start_slice(sums[m], stage_of(slice) + 64 * m * row_bytes, stage_of(slice) + TILE_M * row_bytes, true);
    }
    close_steps();
    fetch(slice + STAGES - 1);
    wait_for_steps<0>();
    UNROLL
    for (auto& block : sums) pin(block);
  }
}

template <class Write>
FUNCTION void for_each_pair(const Sums& sums, Write write) {
  UNROLL
  for (i32 m = 0; m < TILE_M / 32; ++m) {
    const i32 row = 64 * (m / 2) + 16 * (local_id >> 5) + 8 * (m & 1) + (local_id & 31) / 4;
    UNROLL
    for (i32 n = 0; n < TILE_N / 8; ++n) {
      const f32* pair = sums[m / 2][n] + 2 * (m & 1);
      write(row, i32(8 * n + 2 * (local_id & 3)), pair[0], pair[1]);
    }
  }
}

#include "cuda/staged_sums.h"

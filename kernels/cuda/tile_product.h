// A TILE_M by TILE_N product on the tensor cores.
//
// Four warps compute a quarter each. They walk along k with STAGES slices of each operand in shared memory: one is
// multiplied while the others arrive.

#include "cuda/slices.h"

constexpr i32 stage_bytes = (TILE_M + TILE_N) * row_bytes;
static_assert(STAGES * stage_bytes <= SHARED_BYTES);
constexpr i32 fragments_m = TILE_M / 32;
constexpr i32 fragments_n = TILE_N / 32;

// The corner of this warp's quarter.
FUNCTION u32 first_row() { return (local_id >> 6) * (TILE_M / 2); }
FUNCTION u32 first_column() { return ((local_id >> 5) & 1) * (TILE_N / 2); }

typedef Stream<TILE_M, A_ALONG_K != 0> LeftStream;
typedef Stream<TILE_N, B_ALONG_K != 0> RightStream;

// What one warp multiplies in one step.
struct Fragments {
  Fragment left[fragments_m];
  Fragment right[fragments_n];
};

FUNCTION Fragments load_fragments(u32 stage, u32 step) {
  Fragments f;
  UNROLL
  for (i32 m = 0; m < fragments_m; ++m) f.left[m] = LeftStream::fragment<true>(stage, first_row() + 16 * m, step);
  UNROLL
  for (i32 n = 0; n < fragments_n; ++n) {
    f.right[n] = RightStream::fragment<false>(stage + TILE_M * row_bytes, first_column() + 16 * n, step);
  }
  return f;
}

// Each thread holds, of every 16 by 8 block of its warp's quarter, two adjacent columns in two rows.
typedef T Sums[fragments_m][2 * fragments_n][4];

FUNCTION void accumulate(Sums& sums, const Fragments& f) {
  UNROLL
  for (i32 m = 0; m < fragments_m; ++m) {
    UNROLL
    for (i32 n = 0; n < 2 * fragments_n; ++n) {
      multiply_accumulate(sums[m][n], f.left[m], f.right[n / 2].word[2 * (n & 1)],
                          f.right[n / 2].word[2 * (n & 1) + 1]);
    }
  }
}

// `fetch_slices(left, right, unfetched)` starts copying the next slice of each operand to those places.
template <class Fetch>
FUNCTION void multiply_tile(Sums& sums, i32 depth, Fetch fetch_slices) {
  const u32 first_stage = shared_start();
  i32 unfetched = depth;
  const auto fetch = [&](u32 stage) {
    fetch_slices(stage, stage + TILE_M * row_bytes, unfetched);
    unfetched -= slice_depth;
    commit_copies();
  };

  // Fill every stage, and take the first fragments out of the first.
  NO_UNROLL
  for (i32 i = 0; i < STAGES; ++i) fetch(first_stage + i * stage_bytes);
  wait_for_copies<STAGES - 1>();
  barrier();
  u32 stage = first_stage;
  Fragments current = load_fragments(stage, 0);

  // Each step loads the next one's fragments before it multiplies its own.
  for (i32 done = 0; done < depth; done += slice_depth) {
    UNROLL
    for (u32 step = 1; step < row_bytes / 32; ++step) {
      const Fragments next = load_fragments(stage, step);
      accumulate(sums, current);
      current = next;
    }
    // After the barrier the next slice has arrived, and every warp has read this one, whose stage is refilled.
    wait_for_copies<STAGES - 2>();
    barrier();
    const u32 emptied = stage;
    stage = stage == first_stage + (STAGES - 1) * stage_bytes ? first_stage : stage + stage_bytes;
    const Fragments next = load_fragments(stage, 0);
    accumulate(sums, current);
    fetch(emptied);
    current = next;
  }
}

template <class Write>
FUNCTION void for_each_pair(const Sums& sums, Write write) {
  UNROLL
  for (i32 m = 0; m < 2 * fragments_m; ++m) {
    UNROLL
    for (i32 n = 0; n < 2 * fragments_n; ++n) {
      const T* pair = sums[m / 2][n] + 2 * (m & 1);
      write(i32(first_row() + 8 * m + (local_id & 31) / 4), i32(first_column() + 8 * n + 2 * (local_id & 3)), pair[0],
            pair[1]);
    }
  }
}

#include "cuda/staged_sums.h"

// A matrix product on the tensor cores, for INPUT of f16, bf16, f32 (as tf32) or i8.
//
// Four warps compute one tile, a quarter each. They walk along k in slices of 128 bytes, with STAGES slices in shared
// memory: one is multiplied while the others arrive. The rate of mma.sync bounds it, or for a short k, the writing
// of the output. Each operand is contiguous along one axis, with rows aligned to 16 bytes; only 16-bit ones may be
// contiguous along their outer axis, since only those can be transposed as they are loaded.

#define COMPUTE (INPUT == DTYPE_I8 ? DTYPE_I32 : DTYPE_F32)
#include "portable/elements.h"
#include "portable/gemm_tiles.h"

#include "cuda/tensor_core.h"

constexpr i32 threads = 128;
constexpr i32 input_bytes = INPUT == DTYPE_F32 ? 4 : INPUT == DTYPE_I8 ? 1 : 2;
constexpr i32 row_bytes = 128;
constexpr i32 slice_depth = row_bytes / input_bytes;
constexpr i32 stage_bytes = (TILE_M + TILE_N) * row_bytes;
constexpr i32 fragments_m = TILE_M / 32;
constexpr i32 fragments_n = TILE_N / 32;

// A slice is stored as rows of 8 chunks of 16 bytes. Each row permutes its chunks differently, so that any 8 rows
// have a given chunk in different banks.
FUNCTION u32 chunk_offset(u32 row, u32 chunk) { return row * row_bytes + ((chunk ^ row) & 7) * 16; }

// One operand's part of the pipeline. With `AlongK`, a stored row is one outer position. Without, it is one k, and
// the outer axis is cut into panels of 64 that follow each other.
template <i32 Extent, bool AlongK>
class Stream {
 public:
  __device__ Stream(u64 corner, const GemmOperand& operand, i32 outer)
      : row_stride_(AlongK ? operand.outer_stride : operand.k_stride),
        source_(corner + first_row() * row_stride_ + chunk() * 16),
        outer_(outer) {}

  // Starts copying the next slice, of which `depth` along k exists. A `Whole` slice has no edge to look out for.
  template <bool Whole>
  __device__ void fetch(u32 slice, i32 depth) {
    const u32 target = slice + chunk_offset(first_row(), chunk());
    UNROLL
    for (i32 stored = 0; stored < Extent; stored += threads / 8) {
      const i32 row = AlongK ? stored : stored % 64;
      const i32 panel = AlongK ? 0 : stored / 64;
      const i32 along = (AlongK ? min(depth, slice_depth) : outer_ - 64 * panel) * input_bytes - chunk() * 16;
      const i32 bytes = first_row() + row < (AlongK ? outer_ : depth) ? max(min(along, 16), 0) : 0;
      copy_chunk(target + stored * row_bytes, source_ + row * row_stride_ + panel * row_bytes, Whole ? 16 : bytes);
    }
    source_ += AlongK ? row_bytes : slice_depth * row_stride_;
  }

  // 16 outer positions from `outer`, and step number `step` of 32 bytes along k. The words of the left operand
  // alternate between the two halves of the outer positions; those of the right one between the halves of k.
  template <bool Left>
  __device__ static Fragment fragment(u32 slice, u32 outer, u32 step) {
    const u32 row = local_id & 7;
    const u32 outer_half = (local_id >> (Left ? 3 : 4)) & 1;
    const u32 k_half = (local_id >> (Left ? 4 : 3)) & 1;
    const u32 position = outer + 8 * outer_half;
    return load_fragment<!AlongK>(
        slice + (AlongK ? chunk_offset(position + row, 2 * step + k_half)
                        : chunk_offset(position / 64 * 64 + 16 * step + 8 * k_half + row, position / 8)));
  }

 private:
  __device__ static i32 chunk() { return local_id & 7; }
  __device__ static i32 first_row() { return local_id >> 3; }

  i64 row_stride_;
  u64 source_;
  i32 outer_;
};

typedef Stream<TILE_M, A_ALONG_K != 0> LeftStream;
typedef Stream<TILE_N, B_ALONG_K != 0> RightStream;

// What one warp multiplies in one step.
struct Fragments {
  Fragment left[fragments_m];
  Fragment right[fragments_n];
};

FUNCTION Fragments load_fragments(u32 stage, u32 first_row, u32 first_column, u32 step) {
  Fragments f;
  UNROLL
  for (i32 m = 0; m < fragments_m; ++m) f.left[m] = LeftStream::fragment<true>(stage, first_row + 16 * m, step);
  UNROLL
  for (i32 n = 0; n < fragments_n; ++n) {
    f.right[n] = RightStream::fragment<false>(stage + TILE_M * row_bytes, first_column + 16 * n, step);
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

template <class Write>
FUNCTION void for_each_pair(const Sums& sums, u32 first_row, u32 first_column, Write write) {
  UNROLL
  for (i32 m = 0; m < 2 * fragments_m; ++m) {
    UNROLL
    for (i32 n = 0; n < 2 * fragments_n; ++n) {
      const T* pair = sums[m / 2][n] + 2 * (m & 1);
      write(i32(first_row + 8 * m + (local_id & 31) / 4), i32(first_column + 8 * n + 2 * (local_id & 3)), pair[0],
            pair[1]);
    }
  }
}

extern __shared__ __align__(128) u8 shared_memory[];

PARAMS_FROM(GemmParameters)

KERNEL(threads) {
  FIND_TILE(tile)
  const u32 first_row = (local_id >> 6) * (TILE_M / 2);
  const u32 first_column = ((local_id >> 5) & 1) * (TILE_N / 2);
  const u32 first_stage = u32(__cvta_generic_to_shared(shared_memory));
  const bool is_inner = tile.rows == TILE_M && tile.columns == TILE_N;

  LeftStream a(tile.a, p.a, tile.rows);
  RightStream b(tile.b, p.b, tile.columns);
  i32 unfetched = tile.depth;
  const auto fetch = [&](u32 stage) {
    if (is_inner && unfetched >= slice_depth) {
      a.fetch<true>(stage, unfetched);
      b.fetch<true>(stage + TILE_M * row_bytes, unfetched);
    } else if (unfetched > 0) {
      a.fetch<false>(stage, unfetched);
      b.fetch<false>(stage + TILE_M * row_bytes, unfetched);
    }
    unfetched -= slice_depth;
    commit_copies();
  };

  // Fill every stage, and take the first fragments out of the first.
  NO_UNROLL
  for (i32 i = 0; i < STAGES; ++i) fetch(first_stage + i * stage_bytes);
  wait_for_copies<STAGES - 1>();
  barrier();
  u32 stage = first_stage;
  Fragments current = load_fragments(stage, first_row, first_column, 0);

  // Each step loads the next one's fragments before it multiplies its own.
  Sums sums = {};
  for (i32 done = 0; done < tile.depth; done += slice_depth) {
    UNROLL
    for (u32 step = 1; step < row_bytes / 32; ++step) {
      const Fragments next = load_fragments(stage, first_row, first_column, step);
      accumulate(sums, current);
      current = next;
    }
    // After the barrier the next slice has arrived, and every warp has read this one, whose stage is refilled.
    wait_for_copies<STAGES - 2>();
    barrier();
    const u32 emptied = stage;
    stage = stage == first_stage + (STAGES - 1) * stage_bytes ? first_stage : stage + stage_bytes;
    const Fragments next = load_fragments(stage, first_row, first_column, 0);
    accumulate(sums, current);
    fetch(emptied);
    current = next;
  }

  // 32-bit results go straight out: the four threads of a row fill a 32-byte sector.
  if (input_bytes != 2 || p.out_dtype == COMPUTE) {
    const bool paired = (p.b.outer & 1) == 0;
    for_each_pair(sums, first_row, first_column, [&](i32 row, i32 column, T first, T second) {
      if (row >= tile.rows || column >= tile.columns) return;
      const u64 target = p.target + 4 * (tile.out_index + row * p.b.outer + column);
      if (paired) {
        AT(u32x2, target, 0) = make_u32x2(encode_part(first, COMPUTE).x, encode_part(second, COMPUTE).x);
      } else {
        AT(T, target, 0) = first;
        if (column + 1 < tile.columns) AT(T, target, 1) = second;
      }
    });
    return;
  }

  // 16-bit results pass through shared memory, to leave in chunks of 16 bytes.
  constexpr i32 staged_row_bytes = 2 * TILE_N + 16;
  barrier();
  for_each_pair(sums, first_row, first_column, [&](i32 row, i32 column, T first, T second) {
    *reinterpret_cast<u32*>(shared_memory + row * staged_row_bytes + 2 * column) =
        encode_part(first, INPUT).x | (encode_part(second, INPUT).x << 16);
  });
  barrier();
  const i32 column = 8 * (local_id % (TILE_N / 8));
  for (i32 row = local_id / (TILE_N / 8); row < tile.rows; row += threads / (TILE_N / 8)) {
    const u8* staged = shared_memory + row * staged_row_bytes + 2 * column;
    const u64 target = p.target + 2 * (tile.out_index + row * p.b.outer + column);
    if (column + 8 <= tile.columns && (target & 15) == 0) {
      store_wide(target, *reinterpret_cast<const u32x4*>(staged));
    } else {
      for (i32 i = 0; i < min(tile.columns - column, 8); ++i)
        AT(u16, target, i) = reinterpret_cast<const u16*>(staged)[i];
    }
  }
}

// What the attention kernels of the tensor cores share: how a thread holds its rows, the running softmax over them,
// and their way to the output. Rows of q, k and v are contiguous and aligned to 16 bytes.

#define COMPUTE DTYPE_F32
#define TILE_VALUES WIDTH
#include "portable/elements.h"

#include "portable/attention_tiles.h"

#include "cuda/slices.h"

constexpr i32 tile_keys = 64;
constexpr i32 blocks = TILE_QUERIES / 64;  // Of 16 queries, in each warp.
constexpr f32 log2_e = 1.44269504f;
// The sums are scaled down only once a weight would pass 2 to this power, which after the first keys is seldom.
constexpr f32 headroom = 8;

typedef Stream<WIDTH, false> ValueStream;

// Of each 16 by 8 block, a thread holds two adjacent columns in two rows. Its rows are numbered 0 to 2 * blocks.
typedef f32 Scores[blocks][tile_keys / 8][4];
typedef f32 Sums[blocks][WIDTH / 8][4];

// The four warps' blocks lie in turn.
FUNCTION i32 first_query(i32 block) { return 64 * block + 16 * (local_id >> 5); }
FUNCTION i32 query_of(i32 row) { return first_query(row / 2) + 8 * (row & 1) + (local_id & 31) / 4; }
FUNCTION i32 column_of(i32 i) { return 8 * (i / 2) + 2 * (local_id & 3) + (i & 1); }

// A thread's element number `i` in one of its rows.
template <i32 Blocks>
FUNCTION f32& at(f32 (&matrix)[blocks][Blocks][4], i32 row, i32 i) {
  return matrix[row / 2][i / 2][2 * (row & 1) + (i & 1)];
}

// The weights are rounded to 11 bits or fewer, so the hardware's approximation is ample.
FUNCTION f32 quick_exp2(f32 x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

template <i32 Rows>
FUNCTION void fetch_rows(u32 target, u64 corner, i64 stride, i32 rows, i32 width) {
  Stream<Rows, true> stream(corner, stride, rows);
  UNROLL
  for (i32 done = 0; done < WIDTH; done += slice_depth) {
    if (rows >= Rows && width == WIDTH) {
      stream.template fetch<true>(target + done * Rows * input_bytes, slice_depth);
    } else {
      stream.template fetch<false>(target + done * Rows * input_bytes, width - done);
    }
  }
}

FUNCTION void fetch_values(ValueStream& stream, u32 target, const Tile& tile, i32 remaining) {
  if (remaining >= tile_keys && tile.values == WIDTH) {
    stream.fetch<true>(target, remaining);
  } else {
    stream.fetch<false>(target, remaining);
  }
}

// One word of 16 keys' weights, as the left operand of their product with the values.
FUNCTION u32 weight_word(const Scores& weights, i32 block, i32 step, i32 word) {
  const f32* pair = weights[block][2 * step + word / 2] + 2 * (word & 1);
  return rounded_pair(pair[0], pair[1]);
}

// Scales and masks the scores. Rows and keys past the end read the mask's last ones, so that no load needs a branch.
template <i32 MaskType>
FUNCTION void apply_mask(Scores& scores, const Tile& tile, const AttentionOperand& mask, i32 first_key, f32 scale,
                         i32 first_row, i32 end_row) {
  UNROLL
  for (i32 row = first_row; row < end_row; ++row) {
    UNROLL
    for (i32 i = 0; i < tile_keys / 4; ++i) {
      const u64 address =
          mask_address(tile, mask, min(query_of(row), tile.queries - 1), min(first_key + column_of(i), tile.keys - 1));
      at(scores, row, i) = masked(at(scores, row, i) * scale, address, MaskType);
    }
  }
}

// Without a mask the scale is positive, and can wait until the scores are exponentiated.
FUNCTION f32 late_scale(const AttentionParameters& p) { return MASKED ? 1 : from_bits(u32(p.scale)); }

struct Rows {
  __device__ Rows() {
    UNROLL
    for (f32& peak : peaks) peak = no_score();
  }

  Sums sums = {};
  f32 totals[2 * blocks] = {};  // Of this thread's weights alone.
  f32 peaks[2 * blocks];
};

// Turns the scores of some rows into weights, and brings those rows' sums to the same scale.
FUNCTION void weigh(Rows& rows, Scores& scores, const AttentionParameters& p, const Tile& tile, i32 first_key,
                    i32 first_row, i32 end_row) {
  auto& [sums, totals, peaks] = rows;
  const f32 to_exponent = late_scale(p) * log2_e;
#if MASKED
  const f32 scale = from_bits(u32(p.scale));
  if (p.mask_dtype == DTYPE_BOOL) {
    apply_mask<DTYPE_BOOL>(scores, tile, p.mask, first_key, scale, first_row, end_row);
  } else if (p.mask_dtype == INPUT) {
    apply_mask<INPUT>(scores, tile, p.mask, first_key, scale, first_row, end_row);
  } else {
    apply_mask<DTYPE_F32>(scores, tile, p.mask, first_key, scale, first_row, end_row);
  }
#endif
  if (first_key + tile_keys > min(tile.keys, tile.diagonal + first_query(first_row / 2) + 1)) {
    UNROLL
    for (i32 row = first_row; row < end_row; ++row) {
      const i32 visible = visible_keys(tile, query_of(row)) - first_key;
      UNROLL
      for (i32 i = 0; i < tile_keys / 4; ++i)
        at(scores, row, i) = column_of(i) < visible ? at(scores, row, i) : no_score();
    }
  }

  f32 highest[2 * blocks];
  bool has_risen = false;
  UNROLL
  for (i32 row = first_row; row < end_row; ++row) {
    highest[row] = peaks[row];
    UNROLL
    for (i32 i = 0; i < tile_keys / 4; ++i) highest[row] = fmaxf(highest[row], at(scores, row, i));
    has_risen |= (highest[row] - peaks[row]) * to_exponent > headroom;
  }
  if (__any_sync(~0u, has_risen)) {
    // Four neighbouring threads share each row.
    UNROLL
    for (i32 row = first_row; row < end_row; ++row) {
      f32 peak = fmaxf(highest[row], __shfl_xor_sync(~0u, highest[row], 1));
      peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, 2));
      const f32 decay = quick_exp2((peaks[row] - base_of(peak)) * to_exponent);
      peaks[row] = peak;
      totals[row] *= decay;
      UNROLL
      for (i32 i = 0; i < WIDTH / 4; ++i) at(sums, row, i) *= decay;
    }
  }
  UNROLL
  for (i32 i = 0; i < tile_keys / 4; ++i) {
    UNROLL
    for (i32 row = first_row; row < end_row; ++row) {
      at(scores, row, i) = quick_exp2((at(scores, row, i) - base_of(peaks[row])) * to_exponent);
      totals[row] += at(scores, row, i);
    }
  }
}

FUNCTION void store_rows(Rows& rows, const AttentionParameters& p, const Tile& tile) {
  auto& [sums, totals, peaks] = rows;
  UNROLL
  for (f32& total : totals) {
    total += __shfl_xor_sync(~0u, total, 1);
    total += __shfl_xor_sync(~0u, total, 2);
  }

  if (p.splits > 1) {
    UNROLL
    for (i32 row = 0; row < 2 * blocks; ++row) {
      if (query_of(row) >= tile.queries) continue;
      const u64 partial = partial_index(tile, query_of(row), p.splits, p.value_width);
      f32* const partial_sums = global_pointer<f32>(p.target) + partial;
      UNROLL
      for (i32 i = 0; i < WIDTH / 4; ++i) {
        if (column_of(i) < tile.values) partial_sums[column_of(i)] = at(sums, row, i);
      }
      if (column_of(0) == 0) STORE_STATISTICS(partial, peaks[row] * late_scale(p), totals[row])
    }
    return;
  }

  // Results pass through shared memory, to leave in chunks of 16 bytes.
  constexpr i32 staged_row_bytes = 2 * WIDTH + 16;
  barrier();
  UNROLL
  for (i32 row = 0; row < 2 * blocks; ++row) {
    const f32 inverse = 1 / totals[row];
    UNROLL
    for (i32 i = 0; i < WIDTH / 4; i += 2) {
      *reinterpret_cast<u32*>(shared_memory + query_of(row) * staged_row_bytes + 2 * column_of(i)) =
          totals[row] != 0 ? rounded_pair(at(sums, row, i) * inverse, at(sums, row, i + 1) * inverse) : 0;
    }
  }
  barrier();
  const i32 column = 8 * (local_id % (WIDTH / 8));
  NO_UNROLL
  for (i32 query = local_id / (WIDTH / 8); query < tile.queries; query += threads / (WIDTH / 8)) {
    const u8* staged = shared_memory + query * staged_row_bytes + 2 * column;
    const u64 target = p.target + 2 * ((tile.out_row + query) * p.value_width + column);
    if (column + 8 <= tile.values && (target & 15) == 0) {
      store_wide(target, *reinterpret_cast<const u32x4*>(staged));
    } else {
      for (i32 i = 0; i < min(tile.values - column, 8); ++i)
        AT(u16, target, i) = reinterpret_cast<const u16*>(staged)[i];
    }
  }
}

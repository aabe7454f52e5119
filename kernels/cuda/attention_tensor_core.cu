// Attention of f16 or bf16 on the tensor cores, for widths up to WIDTH, after FlashAttention-2 (Dao, 2023).
//
// Each of four warps takes a quarter of a tile's queries through the keys, 64 at a time. Its scores never leave the
// registers: the way in which a product's sums lie across a warp is also that of the next one's left operand. Values
// arrive while scores are multiplied, and the next keys while values are. The rate of mma.sync bounds it, and for
// narrow heads the softmax between the products. Rows of q, k and v are contiguous and aligned to 16 bytes.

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
static_assert((TILE_QUERIES + 2 * tile_keys) * WIDTH * input_bytes <= SHARED_BYTES);

typedef Stream<TILE_QUERIES, true> QueryStream;
typedef Stream<tile_keys, true> KeyStream;
typedef Stream<WIDTH, false> ValueStream;

// Of each 16 by 8 block, a thread holds two adjacent columns in two rows. Its rows are numbered 0 to 2 * blocks.
typedef f32 Scores[blocks][tile_keys / 8][4];
typedef f32 Sums[blocks][WIDTH / 8][4];

FUNCTION i32 first_query() { return (local_id >> 5) * (16 * blocks); }
FUNCTION i32 query_of(i32 row) { return first_query() + 8 * row + (local_id & 31) / 4; }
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

FUNCTION void multiply_scores(Scores& scores, u32 queries, u32 keys) {
  UNROLL
  for (i32 step = 0; step < WIDTH / 16; ++step) {
    const i32 slice = step / 4 * row_bytes;
    Fragment left[blocks];
    UNROLL
    for (i32 m = 0; m < blocks; ++m) {
      left[m] = QueryStream::fragment<true>(queries + slice * TILE_QUERIES, first_query() + 16 * m, step % 4);
    }
    UNROLL
    for (i32 n = 0; n < tile_keys / 16; ++n) {
      const Fragment right = KeyStream::fragment<false>(keys + slice * tile_keys, 16 * n, step % 4);
      UNROLL
      for (i32 m = 0; m < blocks; ++m) {
        multiply_accumulate(scores[m][2 * n], left[m], right.word[0], right.word[1]);
        multiply_accumulate(scores[m][2 * n + 1], left[m], right.word[2], right.word[3]);
      }
    }
  }
}

FUNCTION void add_values(Sums& sums, const Scores& weights, u32 values) {
  UNROLL
  for (i32 step = 0; step < tile_keys / 16; ++step) {
    Fragment left[blocks];
    UNROLL
    for (i32 i = 0; i < 4 * blocks; ++i) {
      const f32* pair = weights[i / 4][2 * step + (i & 2) / 2] + 2 * (i & 1);
      left[i / 4].word[i & 3] = rounded_pair(pair[0], pair[1]);
    }
    UNROLL
    for (i32 n = 0; n < WIDTH / 16; ++n) {
      const Fragment right = ValueStream::fragment<false>(values, 16 * n, step);
      UNROLL
      for (i32 m = 0; m < blocks; ++m) {
        multiply_accumulate(sums[m][2 * n], left[m], right.word[0], right.word[1]);
        multiply_accumulate(sums[m][2 * n + 1], left[m], right.word[2], right.word[3]);
      }
    }
  }
}

// Scales and masks the scores. Rows and keys past the end read the mask's last ones, so that no load needs a branch.
template <i32 MaskType>
FUNCTION void apply_mask(Scores& scores, const Tile& tile, const AttentionOperand& mask, i32 first_key, f32 scale) {
  UNROLL
  for (i32 row = 0; row < 2 * blocks; ++row) {
    UNROLL
    for (i32 i = 0; i < tile_keys / 4; ++i) {
      const u64 address =
          mask_address(tile, mask, min(query_of(row), tile.queries - 1), min(first_key + column_of(i), tile.keys - 1));
      at(scores, row, i) = masked(at(scores, row, i) * scale, address, MaskType);
    }
  }
}

PARAMS_FROM(AttentionParameters)

KERNEL(threads) {
  FIND_TILE(tile)
  const u32 queries = shared_start();
  const u32 keys = queries + TILE_QUERIES * WIDTH * input_bytes;
  const u32 values = keys + tile_keys * WIDTH * input_bytes;
  // Without a mask the scale is positive, and can wait until the scores are exponentiated.
  const f32 scale = from_bits(u32(p.scale));
  const f32 late_scale = MASKED ? 1 : scale;
  const f32 to_exponent = late_scale * log2_e;

  Sums sums = {};
  f32 totals[2 * blocks] = {};  // Of this thread's weights alone.
  f32 peaks[2 * blocks];
  UNROLL
  for (f32& peak : peaks) peak = no_score();

  if (tile.keys > 0) {
    fetch_rows<TILE_QUERIES>(queries, tile.q, p.q.row_stride, tile.queries, p.width);
    fetch_rows<tile_keys>(keys, tile.k, p.k.row_stride, tile.keys, p.width);
    commit_copies();
  }
  ValueStream value_stream(tile.v, p.v.row_stride, tile.values);
  NO_UNROLL
  for (i32 first_key = 0; first_key < tile.keys; first_key += tile_keys) {
    const i32 remaining = tile.keys - first_key;
    // After this barrier the keys have arrived, and every warp has read the last values.
    wait_for_copies<0>();
    barrier();
    if (remaining >= tile_keys && tile.values == WIDTH) {
      value_stream.fetch<true>(values, remaining);
    } else {
      value_stream.fetch<false>(values, remaining);
    }
    commit_copies();
    Scores scores = {};
    multiply_scores(scores, queries, keys);

    // After this one the values have arrived, and every warp has read the keys.
    wait_for_copies<0>();
    barrier();
    if (remaining > tile_keys) {
      tile.k += tile_keys * p.k.row_stride;
      fetch_rows<tile_keys>(keys, tile.k, p.k.row_stride, remaining - tile_keys, p.width);
      commit_copies();
    }

#if MASKED
    if (p.mask_dtype == DTYPE_BOOL) {
      apply_mask<DTYPE_BOOL>(scores, tile, p.mask, first_key, scale);
    } else if (p.mask_dtype == INPUT) {
      apply_mask<INPUT>(scores, tile, p.mask, first_key, scale);
    } else {
      apply_mask<DTYPE_F32>(scores, tile, p.mask, first_key, scale);
    }
#endif
    if (first_key + tile_keys > min(tile.keys, tile.diagonal + first_query() + 1)) {
      UNROLL
      for (i32 row = 0; row < 2 * blocks; ++row) {
        const i32 visible = visible_keys(tile, query_of(row)) - first_key;
        UNROLL
        for (i32 i = 0; i < tile_keys / 4; ++i)
          at(scores, row, i) = column_of(i) < visible ? at(scores, row, i) : no_score();
      }
    }

    f32 highest[2 * blocks];
    bool has_risen = false;
    UNROLL
    for (i32 row = 0; row < 2 * blocks; ++row) {
      highest[row] = peaks[row];
      UNROLL
      for (i32 i = 0; i < tile_keys / 4; ++i) highest[row] = fmaxf(highest[row], at(scores, row, i));
      has_risen |= (highest[row] - peaks[row]) * to_exponent > headroom;
    }
    if (__any_sync(~0u, has_risen)) {
      // Four neighbouring threads share each row.
      UNROLL
      for (i32 row = 0; row < 2 * blocks; ++row) {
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
      for (i32 row = 0; row < 2 * blocks; ++row) {
        at(scores, row, i) = quick_exp2((at(scores, row, i) - base_of(peaks[row])) * to_exponent);
        totals[row] += at(scores, row, i);
      }
    }
    add_values(sums, scores, values);
  }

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
      if (column_of(0) == 0) STORE_STATISTICS(partial, peaks[row] * late_scale, totals[row])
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

// Attention of f16 or bf16 on cooperative matrices, for widths up to WIDTH.
//
// Each of four subgroups takes a quarter of a tile's queries through the keys, 32 at a time, while the next
// are on their way to registers. Which thread holds which sum of a matrix is not specified, so each 16 rows of scores
// pass through shared memory, where two threads a row turn them into weights. That traffic bounds it. Rows of q, k and
// v are contiguous and aligned to 16 bytes.

#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#define COMPUTE DTYPE_F32
#define VECTOR 8
#define TILE_VALUES WIDTH
#include "portable/elements.h"
#include "vulkan/cooperative_matrix.h"

#include "portable/attention_tiles.h"
#include "portable/runs.h"

#ifndef MASK_DTYPE
#define MASK_DTYPE p.mask_dtype
#endif

#define THREADS 128
#define BLOCKS (TILE_QUERIES / 64)  // Of 16 queries, in each subgroup: one or two.
#define TILE_KEYS 32
#define KEY_BLOCKS (TILE_KEYS / 16)
#define WIDTH_BLOCKS (WIDTH / 16)
#define THREAD_KEYS (TILE_KEYS / 2)

// Rows are of packs of 16 bytes, and one more a row staggers the banks.
#define ROW_PACKS (WIDTH / 8)
#define PITCH (ROW_PACKS + 1)
#define LOADS (TILE_KEYS * ROW_PACKS / THREADS)
#define SCRATCH_PITCH (TILE_KEYS / 4 + 1)

// Scaling the sums down takes a trip through shared memory, so it waits until a score is this far above the base of
// the weights. They then stay far below the largest f16.
#define HEADROOM 5.0
#define LOG2_E 1.44269504

shared u32x4 keys[TILE_KEYS * PITCH];
shared u32x4 values[TILE_KEYS * PITCH];
shared u32x4 scratch[4 * 16 * SCRATCH_PITCH];  // 16 rows for each subgroup.

// Weights are never negative, and one that is NaN has spoilt its total already.
u32 pair_of_weights(f32 low, f32 high) {
  if (INPUT == DTYPE_F16) return packHalf2x16(vec2(low, high));
  return ((bits_of(low) + 0x8000u) >> 16) | ((bits_of(high) + 0x8000u) & 0xFFFF0000u);
}

#define PACK_ROW(i) (i32(local_id / u32(ROW_PACKS)) + i * (THREADS / ROW_PACKS))
#define PACK_COLUMN i32(local_id % u32(ROW_PACKS))
#define PACK_VALID(i, rows, width) (PACK_ROW(i) < rows ? width - 8 * PACK_COLUMN : 0)

#define FETCH_ROWS(packs, corner, operand, rows, width)                                    \
  UNROLL                                                                                   \
  for (i32 i = 0; i < LOADS; ++i) {                                                        \
    const i64 offset = i64(PACK_ROW(i)) * operand.row_stride + i64(16 * PACK_COLUMN);      \
    packs[i] = load_if(PACK_VALID(i, rows, width), corner + u64(offset), operand.address); \
  }                                                                                        \
  corner += u64(i64(TILE_KEYS) * operand.row_stride);

#define SHARE_ROWS(target, packs, rows, width)                                                       \
  if (rows < TILE_KEYS || width < WIDTH) {                                                           \
    UNROLL                                                                                           \
    for (i32 i = 0; i < LOADS; ++i) packs[i] = first_elements(packs[i], PACK_VALID(i, rows, width)); \
  }                                                                                                  \
  UNROLL                                                                                             \
  for (i32 i = 0; i < LOADS; ++i) target[PACK_ROW(i) * PITCH + PACK_COLUMN] = packs[i];

PARAMS_FROM(AttentionParameters)

KERNEL(THREADS) {
  FIND_TILE(tile)
  const f32 scale = from_bits(u32(p.scale));
  const i32 first_query = i32(gl_SubgroupID) * 16 * BLOCKS;
  const i32 row = i32(gl_SubgroupInvocationID & 15u);
  const i32 side = i32(gl_SubgroupInvocationID >> 4);
  const i32 own_scratch = i32(gl_SubgroupID) * 16 * SCRATCH_PITCH;
  const i32 own_row = own_scratch + row * SCRATCH_PITCH;

  u32x4 key_packs[LOADS];
  u32x4 value_packs[LOADS];
  FETCH_ROWS(key_packs, tile.k, p.k, tile.keys, p.width)
  FETCH_ROWS(value_packs, tile.v, p.v, tile.keys, tile.values)

  LeftMatrix queries[BLOCKS * WIDTH_BLOCKS];
  SumMatrix sums[BLOCKS * WIDTH_BLOCKS];
  f32 peaks[BLOCKS];
  f32 totals[BLOCKS];  // Of this thread's weights alone.
  UNROLL
  for (i32 m = 0; m < BLOCKS; ++m) {
    peaks[m] = no_score();
    totals[m] = 0.0;
  }
  // The queries arrive 64 columns of a block at a time.
  UNROLL
  for (i32 part = 0; part < BLOCKS * WIDTH / 64; ++part) {
    const i32 query = first_query + 16 * (part / (WIDTH / 64)) + row;
    UNROLL
    for (i32 i = 0; i < 4; ++i) {
      const i32 column = 64 * (part % (WIDTH / 64)) + 8 * (2 * i + side);
      const i32 valid = query < tile.queries ? p.width - column : 0;
      const u64 address = tile.q + u64(i64(query) * p.q.row_stride + i64(2 * column));
      scratch[own_row + 2 * i + side] = first_elements(load_if(valid, address, p.q.address), valid);
    }
    subgroupBarrier();
    UNROLL
    for (i32 n = 0; n < 4; ++n) {
      queries[4 * part + n] = load_left(scratch[own_scratch + 2 * n], ROW_MAJOR, SCRATCH_PITCH);
      sums[4 * part + n] = filled_sums(0.0);
    }
    subgroupBarrier();
  }

  for (i32 first_key = 0; first_key < tile.keys; first_key += TILE_KEYS) {
    const i32 remaining = tile.keys - first_key;
    barrier();
    SHARE_ROWS(keys, key_packs, remaining, p.width)
    SHARE_ROWS(values, value_packs, remaining, tile.values)
    FETCH_ROWS(key_packs, tile.k, p.k, remaining - TILE_KEYS, p.width)
    FETCH_ROWS(value_packs, tile.v, p.v, remaining - TILE_KEYS, tile.values)
    barrier();

    SumMatrix products[BLOCKS * KEY_BLOCKS];
    UNROLL
    for (i32 i = 0; i < BLOCKS * KEY_BLOCKS; ++i) products[i] = filled_sums(0.0);
    UNROLL
    for (i32 i = 0; i < WIDTH_BLOCKS * KEY_BLOCKS; ++i) {
      const i32 k = i / KEY_BLOCKS;
      const i32 n = i % KEY_BLOCKS;
      RightMatrix right = load_right(keys[16 * n * PITCH + 2 * k], COLUMN_MAJOR, PITCH);
      UNROLL
      for (i32 m = 0; m < BLOCKS; ++m) {
        products[m * KEY_BLOCKS + n] =
            multiply_accumulate(queries[m * WIDTH_BLOCKS + k], right, products[m * KEY_BLOCKS + n]);
      }
    }

    LeftMatrix weights[BLOCKS * KEY_BLOCKS];
    UNROLL
    for (i32 m = 0; m < BLOCKS; ++m) {
      UNROLL
      for (i32 n = 0; n < KEY_BLOCKS; ++n) {
        store_sums(scratch[own_scratch + 4 * n], products[m * KEY_BLOCKS + n], ROW_MAJOR, SCRATCH_PITCH);
      }
      subgroupBarrier();
      const i32 query = first_query + 16 * m + row;
      const i32 own_key = first_key + side * THREAD_KEYS;
      const i32 own_scores = own_row + side * (THREAD_KEYS / 4);
#if MASKED
      NO_UNROLL
      for (i32 i = 0; i < THREAD_KEYS / 4; ++i) {
        u32x4 pack = scratch[own_scores + i];
        UNROLL
        for (i32 j = 0; j < 4; ++j) {
          const u64 address =
              mask_address(tile, p.mask, min(query, tile.queries - 1), min(own_key + 4 * i + j, tile.keys - 1));
          pack[j] = bits_of(masked(from_bits(pack[j]) * scale, address, MASK_DTYPE));
        }
        scratch[own_scores + i] = pack;
      }
#endif
      f32 scores[THREAD_KEYS];
      UNROLL
      for (i32 i = 0; i < THREAD_KEYS / 4; ++i) {
        const u32x4 pack = scratch[own_scores + i];
        UNROLL
        for (i32 j = 0; j < 4; ++j) scores[4 * i + j] = MASKED != 0 ? from_bits(pack[j]) : from_bits(pack[j]) * scale;
      }
      if (first_key + TILE_KEYS > min(tile.keys, tile.diagonal + first_query + 16 * m + 1)) {
        const i32 visible = visible_keys(tile, query) - own_key;
        UNROLL
        for (i32 i = 0; i < THREAD_KEYS; ++i) scores[i] = i < visible ? scores[i] : no_score();
      }

      f32 peak = peaks[m];
      UNROLL
      for (i32 i = 0; i < THREAD_KEYS; ++i) peak = max(peak, scores[i]);
      if (subgroupAny(peak > peaks[m] + HEADROOM)) {
        peak = max(peak, subgroupShuffleXor(peak, 16u));
        const f32 decay = exp2((peaks[m] - base_of(peak)) * LOG2_E);
        peaks[m] = peak;
        totals[m] *= decay;
        subgroupBarrier();
        scratch[own_row + side] = u32x4(bits_of(decay));
        scratch[own_row + side + 2] = u32x4(bits_of(decay));
        subgroupBarrier();
        SumMatrix factors = load_sums(scratch[own_scratch], ROW_MAJOR, SCRATCH_PITCH);
        UNROLL
        for (i32 n = 0; n < WIDTH_BLOCKS; ++n) {
          sums[m * WIDTH_BLOCKS + n] = multiply_elements(sums[m * WIDTH_BLOCKS + n], factors);
        }
      }

      subgroupBarrier();
      const f32 base = base_of(peaks[m]);
      UNROLL
      for (i32 i = 0; i < THREAD_KEYS / 8; ++i) {
        u32x4 pack;
        UNROLL
        for (i32 j = 0; j < 4; ++j) {
          const f32 low = exp2((scores[8 * i + 2 * j] - base) * LOG2_E);
          const f32 high = exp2((scores[8 * i + 2 * j + 1] - base) * LOG2_E);
          totals[m] += low + high;
          pack[j] = pair_of_weights(low, high);
        }
        scratch[own_row + side * (THREAD_KEYS / 8) + i] = pack;
      }
      subgroupBarrier();
      UNROLL
      for (i32 n = 0; n < KEY_BLOCKS; ++n) {
        weights[m * KEY_BLOCKS + n] = load_left(scratch[own_scratch + 2 * n], ROW_MAJOR, SCRATCH_PITCH);
      }
      subgroupBarrier();
    }

    UNROLL
    for (i32 i = 0; i < KEY_BLOCKS * WIDTH_BLOCKS; ++i) {
      const i32 k = i / WIDTH_BLOCKS;
      const i32 n = i % WIDTH_BLOCKS;
      RightMatrix right = load_right(values[16 * k * PITCH + 2 * n], ROW_MAJOR, PITCH);
      UNROLL
      for (i32 m = 0; m < BLOCKS; ++m) {
        sums[m * WIDTH_BLOCKS + n] =
            multiply_accumulate(weights[m * KEY_BLOCKS + k], right, sums[m * WIDTH_BLOCKS + n]);
      }
    }
  }

  // The sums leave through shared memory too, 32 columns of a block at a time. The later ones then move up, for the
  // reason that tile_product.h gives.
  NO_UNROLL
  for (i32 part = 0; part < BLOCKS * WIDTH / 32; ++part) {
    const i32 m = part / (WIDTH / 32);
    const i32 query = first_query + 16 * m + row;
    const f32 own_total = m == 0 ? totals[0] : totals[BLOCKS - 1];
    const f32 total = own_total + subgroupShuffleXor(own_total, 16u);
    const bool is_whole = p.splits == 1;
    const u64 first = is_whole ? (tile.out_row + u64(query)) * u64(p.value_width)
                               : partial_index(tile, query, p.splits, p.value_width);
    if (!is_whole && side == 0 && query < tile.queries)
      STORE_STATISTICS(first, m == 0 ? peaks[0] : peaks[BLOCKS - 1], total)

    UNROLL
    for (i32 n = 0; n < 2; ++n) store_sums(scratch[own_scratch + 4 * n], sums[n], ROW_MAJOR, SCRATCH_PITCH);
    UNROLL
    for (i32 i = 2; i < BLOCKS * WIDTH_BLOCKS; ++i) sums[i - 2] = sums[i];
    subgroupBarrier();
    NO_UNROLL
    for (i32 pack = 2 * side; pack < 8; pack += 4) {
      Run run = run_of(scratch[own_row + pack], scratch[own_row + pack + 1]);
      UNROLL
      for (i32 i = 0; i < 8; ++i) run.sum[i] = is_whole ? normalized(run.sum[i], total) : run.sum[i];
      const i32 column = 32 * (part % (WIDTH / 32)) + 4 * pack;
      store_run(run, p.target, is_whole ? INPUT : DTYPE_F32, first + u64(column),
                query < tile.queries ? tile.values - column : 0);
    }
    subgroupBarrier();
  }
}

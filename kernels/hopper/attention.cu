// Attention of f16 or bf16 on the warpgroup's matrix instruction, for widths up to WIDTH.
//
// One warpgroup takes a tile's queries through the keys, 64 at a time, while the next keys and values arrive. The
// softmax of one block of 64 queries runs beside a product of the other, as in FlashAttention-3 (Shah and others,
// 2024). For narrow heads the softmax bounds it.

#define A_ALONG_K 1
#define B_ALONG_K 1
#include "cuda/attention_rows.h"

#include "hopper/fence.h"
#include "hopper/wgmma.h"

constexpr u32 queries_bytes = TILE_QUERIES * WIDTH * input_bytes;
constexpr u32 keys_bytes = tile_keys * WIDTH * input_bytes;
static_assert(queries_bytes + 4 * keys_bytes <= SHARED_BYTES);

// Two places take turns. The values follow the keys.
FUNCTION u32 place_of_keys(i32 first_key) {
  return shared_start() + queries_bytes + (first_key & tile_keys ? 2 * keys_bytes : 0);
}

FUNCTION void start_scores(Scores& scores, i32 block, u32 keys) {
  open_steps();
  UNROLL
  for (i32 slice = 0; slice < WIDTH / slice_depth; ++slice) {
    start_slice(scores[block], shared_start() + (slice * TILE_QUERIES + 64 * block) * row_bytes,
                keys + slice * tile_keys * row_bytes, slice > 0);
  }
  close_steps();
}

FUNCTION void start_values(Sums& sums, const Scores& weights, i32 block, u32 values) {
  u32 left[4][4];
  UNROLL
  for (i32 i = 0; i < 16; ++i) {
    left[i / 4][i % 4] = weight_word(weights, block, i / 4, i % 4);
    asm volatile("" : "+r"(left[i / 4][i % 4]));  // So that it is written before the group opens.
  }
  pin(sums[block]);
  open_steps();
  start_slice(sums[block], left, values);
  close_steps();
}

PARAMS_FROM(AttentionParameters)

KERNEL(threads) {
  FIND_TILE(tile)
  ValueStream value_stream(tile.v, p.v.row_stride, tile.values);
  const auto fetch = [&](i32 first_key) {
    const i32 remaining = tile.keys - first_key;
    if (remaining <= 0) return;
    fetch_rows<tile_keys>(place_of_keys(first_key), tile.k + first_key * p.k.row_stride, p.k.row_stride, remaining,
                          p.width);
    fetch_values(value_stream, place_of_keys(first_key) + keys_bytes, tile, remaining);
    commit_copies();
  };
  if (tile.keys > 0) fetch_rows<TILE_QUERIES>(shared_start(), tile.q, p.q.row_stride, tile.queries, p.width);
  fetch(0);

  Rows rows;
  NO_UNROLL
  for (i32 first_key = 0; first_key < tile.keys; first_key += tile_keys) {
    // After the barrier these keys and values have arrived, and every warp is done with the last ones.
    wait_for_copies<0>();
    fence_for_engines();
    barrier();
    Scores scores;
    UNROLL
    for (i32 block = 0; block < blocks; ++block) start_scores(scores, block, place_of_keys(first_key));
    fetch(first_key + tile_keys);
    UNROLL
    for (i32 block = 0; block < blocks; ++block) {
      wait_for_steps<blocks - 1>();
      pin(scores[block]);
      weigh(rows, scores, p, tile, first_key, 2 * block, 2 * block + 2);
      start_values(rows.sums, scores, block, place_of_keys(first_key) + keys_bytes);
    }
    wait_for_steps<0>();
    UNROLL
    for (auto& sums : rows.sums) pin(sums);
  }
  store_rows(rows, p, tile);
}

// Attention of f16 or bf16 on the tensor cores, for widths up to WIDTH, after FlashAttention-2 (Dao, 2023).
//
// Each of four warps takes a quarter of a tile's queries through the keys, 64 at a time. Its scores never leave the
// registers: the way in which a product's sums lie across a warp is also that of the next one's left operand. Values
// arrive while scores are multiplied, and the next keys while values are. The rate of mma.sync bounds it, and for
// narrow heads the softmax between the products.

#include "cuda/attention_rows.h"

static_assert((TILE_QUERIES + 2 * tile_keys) * WIDTH * input_bytes <= SHARED_BYTES);

typedef Stream<TILE_QUERIES, true> QueryStream;
typedef Stream<tile_keys, true> KeyStream;

FUNCTION void multiply_scores(Scores& scores, u32 queries, u32 keys) {
  UNROLL
  for (i32 step = 0; step < WIDTH / 16; ++step) {
    const i32 slice = step / 4 * row_bytes;
    Fragment left[blocks];
    UNROLL
    for (i32 m = 0; m < blocks; ++m) {
      left[m] = QueryStream::fragment<true>(queries + slice * TILE_QUERIES, first_query(m), step % 4);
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
    for (i32 i = 0; i < 4 * blocks; ++i) left[i / 4].word[i % 4] = weight_word(weights, i / 4, step, i % 4);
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

PARAMS_FROM(AttentionParameters)

KERNEL(threads) {
  FIND_TILE(tile)
  const u32 queries = shared_start();
  const u32 keys = queries + TILE_QUERIES * WIDTH * input_bytes;
  const u32 values = keys + tile_keys * WIDTH * input_bytes;
  Rows rows;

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
    fetch_values(value_stream, values, tile, remaining);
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

    weigh(rows, scores, p, tile, first_key, 0, 2 * blocks);
    add_values(rows.sums, scores, values);
  }
  store_rows(rows, p, tile);
}

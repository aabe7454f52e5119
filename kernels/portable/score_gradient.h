// The softmax of attention's scores, and its gradient, between the products of the backward pass.
//
// The threads of a row take its keys in turn, and keep SCORE_ITEMS each in registers. So a row of up to 4,096 keys is
// read once, and a longer one twice. Memory bandwidth bounds the kernel.

#include "portable/elements.h"

#include "portable/across_row.h"
#include "portable/online_softmax.h"

#ifndef EXACT
#define DTYPE p.dtype
#define MASKED (p.mask != u64(0))
#define MASK_DTYPE p.mask_dtype
#define RANK p.rank
#else
#define RANK LOOP_LIMIT
#endif

#define KEY(item) (start + (item)*lanes + lane)
#define FOR_EACH_ITEM \
  UNROLL_IF_EXACT     \
  for (i32 item = 0; item < SCORE_ITEMS; ++item)

// All loads of the two matrices start before any value is used.
#define LOAD_ROUND()                                                                                    \
  {                                                                                                     \
    FOR_EACH_ITEM {                                                                                     \
      scores[item] = cotangents[item] = T(0);                                                           \
      if (KEY(item) < seen) {                                                                           \
        scores[item] = AT(T, p.products, first + i64(KEY(item)));                                       \
        cotangents[item] = AT(T, p.cotangent, first + i64(KEY(item)));                                  \
      }                                                                                                 \
    }                                                                                                   \
    FOR_EACH_ITEM {                                                                                     \
      scores[item] = KEY(item) < seen ? scores[item] * scale : no_score();                              \
      if (bool(MASKED) && KEY(item) < seen)                                                             \
        scores[item] = masked(scores[item], mask[0] + u64(i64(KEY(item)) * p.mask_stride), MASK_DTYPE); \
    }                                                                                                   \
  }

PARAMS_FROM(ScoreGradientParameters)

KERNEL(NORMALIZE_THREADS) {
  const i32 lanes = 1 << p.lane_bits;
  const i32 lane = i32(local_id) & (lanes - 1);
  const u64 row = global_id >> p.lane_bits;
  const i32 query = i32(row - quotient(row, u64(p.queries)) * u64(p.queries));
  const i32 keys = row < u64(p.rows) ? p.keys : 0;
  const i32 seen = smaller(keys, p.diagonal + query + 1);
  const i64 first = i64(row) * i64(p.keys);
  const T scale = decode(bits64(p.scale), COMPUTE);
  u64 mask[1] = {p.mask};
  if (bool(MASKED)) ADVANCE(mask, 1, 0, RANK, row)
  T scores[SCORE_ITEMS];
  T cotangents[SCORE_ITEMS];

  // The sums of the weights, and of the weighted cotangents.
  T peak = no_score();
  T total = T(0);
  T along = T(0);
  NO_UNROLL
  for (i32 start = 0; start < p.keys; start += SCORE_ITEMS * lanes) {
    LOAD_ROUND()
    const T earlier = peak;
    FOR_EACH_ITEM peak = larger(peak, scores[item]);
    T weights = T(0);
    T weighted_cotangents = T(0);
    FOR_EACH_ITEM {
      const T weight = decaying_exp(scores[item] - base_of(peak));
      weights += weight;
      weighted_cotangents = multiply_add(weight, cotangents[item], weighted_cotangents);
    }
    const T decay = decaying_exp(earlier - base_of(peak));
    total = multiply_add(total, decay, weights);
    along = multiply_add(along, decay, weighted_cotangents);
  }
  const T base = base_of(across_row(peak, true, lanes));
  const T decay = decaying_exp(peak - base);
  const T share = normalized(T(1), across_row(total * decay, false, lanes));
  const T mean = across_row(along * decay, false, lanes) * share;

  NO_UNROLL
  for (i32 start = 0; start < keys; start += SCORE_ITEMS * lanes) {
    if (keys > SCORE_ITEMS * lanes) LOAD_ROUND()
    FOR_EACH_ITEM {
      if (KEY(item) < keys) {
        const T weight = decaying_exp(scores[item] - base) * share;
        const bool is_seen = KEY(item) < seen;
        const u64 offset = u64((first + i64(KEY(item))) * i64(bytes_of(DTYPE)));
        store(p.weights + offset, DTYPE, is_seen ? weight : T(0));
        store(p.target + offset, DTYPE, is_seen ? weight * (cotangents[item] - mean) : T(0));
      }
    }
  }
}

// Softmax and the norms along rows.
//
// The threads of a row take its packs of 16 bytes in turn, and keep them in registers through the reductions in shared
// memory. So a row of up to 8,192 elements is read once, and memory bandwidth bounds the kernel. A longer one comes in
// rounds, which each pass reads again, mostly from the cache.

#include "portable/elements.h"
#include "portable/row_packs.h"

// All loads start before any value is used.
#define LOAD_ROUND(stores_sum)                                                                                \
  {                                                                                                           \
    u32x4 packs[MOST_ITEMS / VECTOR];                                                                         \
    u32x4 added[MOST_ITEMS / VECTOR];                                                                         \
    FOR_EACH_ITEM(VECTOR) {                                                                                   \
      packs[item / VECTOR] = LOAD_AT(source, item);                                                           \
      if ((PARTS & WITH_RESIDUAL) != 0) added[item / VECTOR] = LOAD_AT(residual, item);                       \
    }                                                                                                         \
    FOR_EACH_ITEM(VECTOR) {                                                                                   \
      u32x4 pack = packs[item / VECTOR];                                                                      \
      if ((PARTS & WITH_RESIDUAL) != 0) {                                                                     \
        u32x4 sums = bits32(0u);                                                                              \
        FOR_EACH_IN_VECTOR {                                                                                  \
          sums = with_value(sums, DTYPE, i, unpack(pack, DTYPE, i) + unpack(added[item / VECTOR], DTYPE, i)); \
        }                                                                                                     \
        if (stores_sum) STORE_AT(p.sum, item, sums);                                                          \
        pack = sums;                                                                                          \
      }                                                                                                       \
      FOR_EACH_IN_VECTOR values[item + i] = unpack(pack, DTYPE, i);                                           \
    }                                                                                                         \
  }

// What the last pass scales or shifts.
#define CENTRED(x) (NORMALIZER == NORMALIZER_SOFTMAX ? decaying_exp((x)-centre) : (x)-centre)

PARAMS_FROM(NormalizeParameters)

KERNEL(NORMALIZE_THREADS) {
  const i32 lane = i32(local_id) & (LANES - 1);
  const i64 row = i64(global_id >> LANE_BITS);
  const i32 row_length = row < p.rows ? p.row_length : 0;
  const u64 source = p.source + u64(row * p.source_stride);
  const u64 residual = p.residual + u64(row * p.residual_stride);
  const u64 dense_offset = u64(row * i64(p.row_length * BYTES));
  T values[MOST_ITEMS];

  // The maximum, the mean, or zero.
  const T neutral = IS_NORM ? T(0) : T(-infinity_f32());
  T centre = neutral;
  NO_UNROLL
  for (i32 turn = 0; turn < ROUNDS; ++turn) {
    LOAD_ROUND(true)
    T part = neutral;
    FOR_EACH_ITEM(1) part = IS_INSIDE(item) ? combine(!IS_NORM, part, values[item]) : part;
    centre = combine(!IS_NORM, centre, part);
  }
  centre = NORMALIZER == NORMALIZER_RMS ? T(0) : across_row(centre, !IS_NORM, LANES);
  if (NORMALIZER == NORMALIZER_LAYER) centre /= T(p.row_length);

  // The sum of exponentials, or of squares.
  T total = T(0);
  T drift = T(0);
  NO_UNROLL
  for (i32 turn = 0; turn < ROUNDS; ++turn) {
    if (IN_ROUNDS != 0) LOAD_ROUND(false)
    T part = T(0);
    FOR_EACH_ITEM(1) {
      const T x = CENTRED(values[item]);
      values[item] = x;
      if (NORMALIZER == NORMALIZER_LAYER) drift += IS_INSIDE(item) ? x : T(0);
      part += IS_INSIDE(item) ? (IS_NORM ? x * x : NORMALIZER == NORMALIZER_SOFTMAX ? x : decaying_exp(x)) : T(0);
    }
    total += part;
  }
  total = across_row(total, false, LANES);
  // What rounding left of the mean, which a small variance would magnify (Chan, Golub and LeVeque, 1983).
  if (NORMALIZER == NORMALIZER_LAYER) drift = across_row(drift, false, LANES) / T(p.row_length);
  const T variance = nc_relu(total / T(p.row_length) - drift * drift);

  const T factor = IS_NORM                            ? nc_rsqrt(variance + decode(bits64(p.epsilon), COMPUTE))
                   : NORMALIZER == NORMALIZER_SOFTMAX ? T(1) / total
                                                      : nc_log(total);
  if (NORMALIZER == NORMALIZER_SOFTMAX_TERMS) {
    if (lane == 0 && row < p.rows) {
      AT(T, p.target, 2 * row) = centre;
      AT(T, p.target, 2 * row + 1) = factor;
    }
    return;
  }

  NO_UNROLL
  for (i32 turn = 0; turn < ROUNDS; ++turn) {
    if (IN_ROUNDS != 0) LOAD_ROUND(false)
    FOR_EACH_ITEM(VECTOR) {
      if (IS_INSIDE(item)) {
        u32x4 weights[2] = {bits32(0u), bits32(0u)};
        u32x4 biases[2] = {bits32(0u), bits32(0u)};
        if ((PARTS & WITH_WEIGHT) != 0)
          load_vector(p.weight, COLUMN(item), VECTOR_DTYPE, ACCESS, VECTOR, weights[0], weights[1]);
        if ((PARTS & WITH_BIAS) != 0)
          load_vector(p.bias, COLUMN(item), VECTOR_DTYPE, ACCESS, VECTOR, biases[0], biases[1]);
        u32x4 results = bits32(0u);
        FOR_EACH_IN_VECTOR {
          T x = IN_ROUNDS != 0 ? CENTRED(values[item + i]) : values[item + i];
          if (NORMALIZER == NORMALIZER_LAYER) x -= drift;
          x = NORMALIZER == NORMALIZER_LOG_SOFTMAX ? x - factor : x * factor;
          if ((PARTS & WITH_WEIGHT) != 0) x *= vector_element(weights[0], weights[1], VECTOR_DTYPE, i);
          if ((PARTS & WITH_BIAS) != 0) x += vector_element(biases[0], biases[1], VECTOR_DTYPE, i);
          results = with_value(results, DTYPE, i, x);
        }
        STORE_AT(p.target, item, results);
      }
    }
  }
}

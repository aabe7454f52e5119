// Attention for any widths and strides, on a GPU's ordinary arithmetic units, after FlashAttention (Dao et al., 2022).
//
// A workgroup takes a tile of queries through the keys, 64 at a time: it multiplies out their scores, turns those into
// weights in shared memory, and multiplies the weights by the values. Its 16 by 16 threads each hold a block of either
// product in registers. Shared-memory bandwidth bounds it.

#include "portable/elements.h"

#ifndef EXACT
#define TILE_VALUES 64
#define DTYPE p.dtype
#define MASK_DTYPE p.mask_dtype
#endif

#define THREADS 256
#define SLICE 16
#define TILE_KEYS 64
// The elements in 16 bytes, which one shared load reads. A thread has that many queries.
#define RUN (COMPUTE == DTYPE_F32 ? 4 : 2)
#define TILE_QUERIES (16 * RUN)
#define THREAD_KEYS (TILE_KEYS / 16)
#define THREAD_VALUES (TILE_VALUES / 16)

#include "portable/attention_tiles.h"

// A slice of the queries; or a number for each query from each of 16 threads.
SHARED T left[SLICE][TILE_QUERIES + RUN];
SHARED T right[SLICE][TILE_VALUES + RUN];  // A slice of the keys, or of the values.
SHARED T weights[TILE_KEYS][TILE_QUERIES + RUN];

// A thread's keys, and its columns of the values, come in runs at which the 16 threads take turns.
FUNCTION i32 spread(i32 lane, i32 i) { return (i / RUN * 16 + lane) * RUN + i % RUN; }

INLINE_IF_EXACT T load_within(u64 corner, AttentionOperand operand, i32 dtype, i32 row, i32 rows, i32 column,
                              i32 columns) {
  if (row >= rows || column >= columns) return T(0);
  return load(corner + u64(i64(row) * operand.row_stride + i64(column) * operand.column_stride), dtype);
}

// sums += factors[first_factor + k][the thread's queries] times right[k][its `count` columns], over a slice.
#define MULTIPLY_SLICE(sums, factors, first_factor, count)                                             \
  UNROLL                                                                                               \
  for (i32 k = 0; k < SLICE; ++k) {                                                                    \
    T a[RUN];                                                                                          \
    T b[count];                                                                                        \
    UNROLL                                                                                             \
    for (i32 m = 0; m < RUN; ++m) a[m] = factors[first_factor + k][first_query + m];                   \
    UNROLL                                                                                             \
    for (i32 n = 0; n < count; ++n) b[n] = right[k][spread(lane, n)];                                  \
    UNROLL                                                                                             \
    for (i32 i = 0; i < RUN * count; ++i) sums[i] = multiply_add(a[i / count], b[i % count], sums[i]); \
  }

PARAMS_FROM(AttentionParameters)

KERNEL(THREADS) {
  FIND_TILE(tile)
  const T scale = decode_part(bits64(p.scale), COMPUTE);
  const i32 lane = i32(local_id & 15u);
  const i32 line = i32(local_id >> 4);
  const i32 first_query = RUN * line;

  T peaks[RUN];
  T totals[RUN];  // Of this thread's weights alone.
  T sums[RUN * THREAD_VALUES];
  UNROLL
  for (i32 m = 0; m < RUN; ++m) {
    peaks[m] = no_score();
    totals[m] = T(0);
  }
  UNROLL
  for (i32 i = 0; i < RUN * THREAD_VALUES; ++i) sums[i] = T(0);

  for (i32 first_key = 0; first_key < tile.keys; first_key += TILE_KEYS) {
    T scores[RUN * THREAD_KEYS];
    UNROLL
    for (i32 i = 0; i < RUN * THREAD_KEYS; ++i) scores[i] = T(0);
    for (i32 done = 0; done < p.width; done += SLICE) {
      T queries[RUN];
      T keys[THREAD_KEYS];
      UNROLL
      for (i32 i = 0; i < RUN; ++i) {
        queries[i] = load_within(tile.q, p.q, DTYPE, line + 16 * i, tile.queries, done + lane, p.width);
      }
      UNROLL
      for (i32 i = 0; i < THREAD_KEYS; ++i) {
        keys[i] = load_within(tile.k, p.k, DTYPE, first_key + line + 16 * i, tile.keys, done + lane, p.width);
      }
      barrier();
      UNROLL
      for (i32 i = 0; i < RUN; ++i) left[lane][line + 16 * i] = queries[i];
      UNROLL
      for (i32 i = 0; i < THREAD_KEYS; ++i) right[lane][line + 16 * i] = keys[i];
      barrier();
      MULTIPLY_SLICE(scores, left, 0, THREAD_KEYS)
    }

    // The 16 threads that share a query find its highest score together.
    barrier();
    UNROLL
    for (i32 m = 0; m < RUN; ++m) {
      const i32 visible = visible_keys(tile, first_query + m);
      T peak = peaks[m];
      UNROLL
      for (i32 n = 0; n < THREAD_KEYS; ++n) {
        const i32 key = first_key + spread(lane, n);
        T score = key < visible ? scores[m * THREAD_KEYS + n] * scale : no_score();
        if (p.mask.address != u64(0) && key < visible) {
          score = masked(score, mask_address(tile, p.mask, first_query + m, key), MASK_DTYPE);
        }
        scores[m * THREAD_KEYS + n] = score;
        peak = larger(score, peak);
      }
      left[lane][first_query + m] = peak;
    }
    barrier();

    T decays[RUN];
    UNROLL
    for (i32 m = 0; m < RUN; ++m) {
      T peak = peaks[m];
      UNROLL
      for (i32 other = 0; other < 16; ++other) peak = larger(left[other][first_query + m], peak);
      T total = T(0);
      UNROLL
      for (i32 n = 0; n < THREAD_KEYS; ++n) {
        const T weight = nc_exp(scores[m * THREAD_KEYS + n] - base_of(peak));
        weights[spread(lane, n)][first_query + m] = weight;
        total += weight;
      }
      decays[m] = nc_exp(peaks[m] - base_of(peak));
      totals[m] = multiply_add(totals[m], decays[m], total);
      peaks[m] = peak;
    }

    // These keys' terms are added up by themselves first, which keeps a long sum accurate.
    T terms[RUN * THREAD_VALUES];
    UNROLL
    for (i32 i = 0; i < RUN * THREAD_VALUES; ++i) terms[i] = T(0);
    for (i32 done = 0; done < smaller(tile.keys - first_key, TILE_KEYS); done += SLICE) {
      T values[THREAD_VALUES];
      UNROLL
      for (i32 i = 0; i < THREAD_VALUES; ++i) {
        values[i] = load_within(tile.v, p.v, DTYPE, first_key + done + line, tile.keys, lane + 16 * i, tile.values);
      }
      barrier();
      UNROLL
      for (i32 i = 0; i < THREAD_VALUES; ++i) right[line][lane + 16 * i] = values[i];
      barrier();
      MULTIPLY_SLICE(terms, weights, done, THREAD_VALUES)
    }
    UNROLL
    for (i32 i = 0; i < RUN * THREAD_VALUES; ++i) sums[i] = multiply_add(sums[i], decays[i / THREAD_VALUES], terms[i]);
  }

  UNROLL
  for (i32 m = 0; m < RUN; ++m) left[lane][first_query + m] = totals[m];
  barrier();
  UNROLL_IF_EXACT
  for (i32 m = 0; m < RUN; ++m) {
    const i32 query = first_query + m;
    T total = T(0);
    UNROLL
    for (i32 other = 0; other < 16; ++other) total += left[other][query];
    UNROLL_IF_EXACT
    for (i32 n = 0; n < THREAD_VALUES; ++n) {
      if (query < tile.queries && spread(lane, n) < tile.values) {
        STORE_RESULT(tile, query, spread(lane, n), sums[m * THREAD_VALUES + n], peaks[m], total, DTYPE)
      }
    }
  }
}

// The gradients of softmax and of the norms along rows.
//
// A row and its cotangent are spread over a team of threads as in normalize.h, and read once, so memory bandwidth
// bounds the kernel. For the gradients of the weight and the bias a team takes several rows, and each thread sums its
// columns in registers. A reduction then adds up the teams' sums.

#include "portable/elements.h"
#include "portable/row_packs.h"

#define HAS(part) ((PARTS & (part)) != 0)
#define IS_LAYER (NORMALIZER == NORMALIZER_LAYER)

// Both are zero outside the row. All loads start before any value is used.
#define LOAD_ROUND()                                                    \
  {                                                                     \
    u32x4 packs[MOST_ITEMS / VECTOR];                                   \
    u32x4 pulled[MOST_ITEMS / VECTOR];                                  \
    FOR_EACH_ITEM(VECTOR) {                                             \
      packs[item / VECTOR] = LOAD_AT(source, item);                     \
      pulled[item / VECTOR] = LOAD_AT(cotangent, item);                 \
    }                                                                   \
    FOR_EACH_ITEM(VECTOR) {                                             \
      FOR_EACH_IN_VECTOR {                                              \
        values[item + i] = unpack(packs[item / VECTOR], DTYPE, i);      \
        cotangents[item + i] = unpack(pulled[item / VECTOR], DTYPE, i); \
      }                                                                 \
    }                                                                   \
  }

// Declares the `weights` of the vector at `item`, which is inside the row.
#define LOAD_WEIGHTS()                         \
  u32x4 weights[2] = {bits32(0u), bits32(0u)}; \
  if (HAS(WITH_WEIGHT)) load_vector(p.weight, COLUMN(item), VECTOR_DTYPE, ACCESS, VECTOR, weights[0], weights[1]);
#define WEIGHTED(g) (HAS(WITH_WEIGHT) ? (g)*vector_element(weights[0], weights[1], VECTOR_DTYPE, i) : (g))

PARAMS_FROM(NormalizeGradientParameters)

KERNEL(NORMALIZE_THREADS) {
  const i32 lane = i32(local_id) & (LANES - 1);
  const i64 team = i64(global_id >> LANE_BITS);
  const T count = T(p.row_length);
  T values[MOST_ITEMS];
  T cotangents[MOST_ITEMS];
  T of_weight[MOST_ITEMS];
  T of_bias[MOST_ITEMS];
  FOR_EACH_ITEM(1) of_weight[item] = of_bias[item] = T(0);

  NO_UNROLL
  for (i64 first_row = i64(0); first_row < p.rows; first_row += p.teams) {
    const i64 row = first_row + team;
    const i32 row_length = team < p.teams && row < p.rows ? p.row_length : 0;
    const u64 source = p.source + u64(row * p.source_stride);
    const u64 cotangent = p.cotangent + u64(row * p.cotangent_stride);
    const u64 residual = p.residual + u64(row * p.residual_stride);
    const u64 dense_offset = u64(row * i64(p.row_length * BYTES));

    T centre = T(0);
    if (IS_LAYER) {
      NO_UNROLL
      for (i32 turn = 0; turn < ROUNDS; ++turn) {
        LOAD_ROUND()
        T part = T(0);
        FOR_EACH_ITEM(1) part += values[item];
        centre += part;
      }
      centre = across_row(centre, false, LANES) / count;
    }

    // With x centred and g weighted: the sums of x, of its square, of g, and of their product.
    T drift = T(0);
    T squares = T(0);
    T total = T(0);
    T along = T(0);
    NO_UNROLL
    for (i32 turn = 0; turn < ROUNDS; ++turn) {
      if (IN_ROUNDS != 0 || !IS_LAYER) LOAD_ROUND()
      T parts[4] = {T(0), T(0), T(0), T(0)};
      FOR_EACH_ITEM(VECTOR) {
        if (IS_INSIDE(item)) {
          LOAD_WEIGHTS()
          FOR_EACH_IN_VECTOR {
            const T x = values[item + i] - centre;
            const T g = WEIGHTED(cotangents[item + i]);
            parts[0] += x;
            parts[1] = multiply_add(x, x, parts[1]);
            parts[2] += g;
            parts[3] = multiply_add(x, g, parts[3]);
          }
        }
      }
      drift += parts[0];
      squares += parts[1];
      total += parts[2];
      along += parts[3];
    }
    drift = IS_LAYER ? across_row(drift, false, LANES) / count : T(0);
    squares = IS_NORM ? across_row(squares, false, LANES) : T(0);
    total = IS_LAYER || NORMALIZER == NORMALIZER_LOG_SOFTMAX ? across_row(total, false, LANES) : T(0);
    along = NORMALIZER != NORMALIZER_LOG_SOFTMAX ? across_row(along, false, LANES) : T(0);
    const T scale = nc_rsqrt(nc_relu(squares / count - drift * drift) + decode(bits64(p.epsilon), COMPUTE));
    if (IS_NORM) {
      total /= count;
      along = (along / count - drift * total) * scale;
    }

    NO_UNROLL
    for (i32 turn = 0; turn < ROUNDS; ++turn) {
      if (IN_ROUNDS != 0) LOAD_ROUND()
      u32x4 added[MOST_ITEMS / VECTOR];
      if (HAS(WITH_RESIDUAL)) {
        FOR_EACH_ITEM(VECTOR) added[item / VECTOR] = LOAD_AT(residual, item);
      }
      FOR_EACH_ITEM(VECTOR) {
        if (IS_INSIDE(item)) {
          LOAD_WEIGHTS()
          u32x4 results = bits32(0u);
          FOR_EACH_IN_VECTOR {
            const T x = values[item + i];
            const T g = cotangents[item + i];
            const T unit = ((x - centre) - drift) * scale;
            T result = IS_NORM                            ? ((WEIGHTED(g) - total) - unit * along) * scale
                       : NORMALIZER == NORMALIZER_SOFTMAX ? x * (g - along)
                                                          : g - decaying_exp(x) * total;
            if (HAS(WITH_RESIDUAL)) result += unpack(added[item / VECTOR], DTYPE, i);
            results = with_value(results, DTYPE, i, result);
            of_weight[item + i] = multiply_add(g, unit, of_weight[item + i]);
            of_bias[item + i] += g;
          }
          STORE_AT(p.target, item, results);
        }
      }
    }
  }

  if (!HAS(WITH_COLUMN_SUMS) || team >= p.teams) return;
  const i32 turn = 0;
  const i32 row_length = p.row_length;
  const i64 first = team * i64(IS_LAYER ? 2 * row_length : row_length);
  FOR_EACH_ITEM(1) {
    if (IS_INSIDE(item)) {
      AT(T, p.column_sums, first + i64(COLUMN(item))) = of_weight[item];
      if (IS_LAYER) AT(T, p.column_sums, first + i64(row_length + COLUMN(item))) = of_bias[item];
    }
  }
}

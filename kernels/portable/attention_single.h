// Attention of one query at a time, as when a model decodes. VECTOR elements of DTYPE make 16 bytes.
//
// A workgroup takes the keys in blocks of one a thread. Each thread finds its key's weight, and then they regroup, side
// by side along the rows of the values. Memory bandwidth bounds it.

#define BYTES (16 / VECTOR)
#include "portable/elements.h"

#define THREADS SINGLE_QUERY_THREADS
#define TILE_QUERIES 1
#define TILE_VALUES (THREADS * VECTOR)
#define BATCH 4  // The loads that a thread has in flight.

#include "portable/attention_tiles.h"

SHARED T numbers[THREADS];
SHARED T eighths[THREADS / 8];
SHARED T weights[THREADS];
SHARED T columns[THREADS * VECTOR];

FUNCTION T value_of(u32x4 pack, i32 index) { return decode_part(element_of(pack, BYTES, index), DTYPE); }

INLINE_IF_EXACT u32x4 load_scattered(u64 address, i64 stride, i32 valid) {
  return load_pack(address, stride, BYTES, ACCESS_STRIDED, valid);
}

// The pack at `column` of a row of `length` elements.
FUNCTION u32x4 pack_of(u64 row, i64 stride, i32 access, i32 column, i32 length) {
  if (column >= length) return bits32(0u);
  if (access == ACCESS_PACKED && column + VECTOR <= length) return load_wide(row + u64(column * BYTES));
  return load_scattered(row + u64(i64(column) * stride), stride, length - column);
}

// Combines one `value` of each thread, and leaves the result in all of them.
#define COMBINE_THREADS(value, combine)                                                             \
  numbers[local_id] = value;                                                                        \
  barrier();                                                                                        \
  if (local_id < u32(THREADS / 8)) {                                                                \
    UNROLL                                                                                          \
    for (u32 i = 1u; i < 8u; ++i) value = combine(numbers[local_id + i * u32(THREADS / 8)], value); \
    eighths[local_id] = value;                                                                      \
  }                                                                                                 \
  barrier();                                                                                        \
  value = eighths[0];                                                                               \
  UNROLL                                                                                            \
  for (i32 i = 1; i < THREADS / 8; ++i) value = combine(eighths[i], value);

PARAMS_FROM(AttentionParameters)

KERNEL(THREADS) {
  FIND_TILE(tile)
  // A power of two of threads spans a row of the values, and the teams of that many take turns at the rows.
  const i32 lane_bits = 32 - leading_zeros(u32(tile.values - 1) / u32(VECTOR));
  const i32 teams = THREADS >> lane_bits;
  const i32 team = i32(local_id) >> lane_bits;
  const i32 first_column = VECTOR * (i32(local_id) & ((1 << lane_bits) - 1));

  T peak = no_score();
  T total = T(0);  // Of this thread's weights alone.
  T sums[VECTOR];
  UNROLL
  for (i32 j = 0; j < VECTOR; ++j) sums[j] = T(0);

  for (i32 first_key = 0; first_key < tile.keys; first_key += THREADS) {
    const i32 key = first_key + i32(local_id);
    T score = no_score();
    if (key < tile.keys) {
      const u64 row = tile.k + u64(i64(key) * p.k.row_stride);
      T parts[BATCH] = {T(0), T(0), T(0), T(0)};
      for (i32 done = 0; done < p.width; done += BATCH * VECTOR) {
        u32x4 queries[BATCH];
        u32x4 keys[BATCH];
        UNROLL
        for (i32 i = 0; i < BATCH; ++i) {
          keys[i] = pack_of(row, p.k.column_stride, p.access, done + i * VECTOR, p.width);
          queries[i] = pack_of(tile.q, p.q.column_stride, p.access, done + i * VECTOR, p.width);
        }
        UNROLL
        for (i32 i = 0; i < BATCH * VECTOR; ++i) {
          const i32 pack = i / VECTOR;
          parts[pack] =
              multiply_add(value_of(queries[pack], i % VECTOR), value_of(keys[pack], i % VECTOR), parts[pack]);
        }
      }
      score = ((parts[0] + parts[1]) + (parts[2] + parts[3])) * decode_part(bits64(p.scale), COMPUTE);
      if (p.mask.address != u64(0)) score = masked(score, mask_address(tile, p.mask, 0, key), p.mask_dtype);
    }

    T highest = larger(score, peak);
    COMBINE_THREADS(highest, larger)
    const T decay = nc_exp(peak - base_of(highest));
    const T weight = nc_exp(score - base_of(highest));
    peak = highest;
    total = multiply_add(total, decay, weight);
    weights[local_id] = weight;
    barrier();

    T terms[VECTOR];
    UNROLL
    for (i32 j = 0; j < VECTOR; ++j) terms[j] = T(0);
    const i32 count = smaller(tile.keys - first_key, THREADS);
    for (i32 done = team; done < count; done += BATCH * teams) {
      u32x4 values[BATCH];
      UNROLL
      for (i32 i = 0; i < BATCH; ++i) {
        const i32 row = done + i * teams;
        values[i] = pack_of(tile.v + u64(i64(first_key + row) * p.v.row_stride), p.v.column_stride, p.access,
                            first_column, row < count ? tile.values : 0);
      }
      UNROLL
      for (i32 i = 0; i < BATCH; ++i) {
        const T factor = weights[smaller(done + i * teams, THREADS - 1)];
        UNROLL
        for (i32 j = 0; j < VECTOR; ++j) terms[j] = multiply_add(factor, value_of(values[i], j), terms[j]);
      }
    }
    UNROLL
    for (i32 j = 0; j < VECTOR; ++j) sums[j] = multiply_add(sums[j], decay, terms[j]);
  }

  UNROLL
  for (i32 j = 0; j < VECTOR; ++j) columns[i32(local_id) * VECTOR + j] = sums[j];
  COMBINE_THREADS(total, nc_add)
  for (i32 column = i32(local_id); column < tile.values; column += THREADS) {
    T sum = T(0);
    for (i32 other = 0; other < smaller(teams, tile.keys); ++other)
      sum += columns[(other << lane_bits) * VECTOR + column];
    STORE_RESULT(tile, 0, column, sum, peak, total, DTYPE)
  }
}

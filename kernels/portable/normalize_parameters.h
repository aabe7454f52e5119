// The parameter blocks of normalize.h and of the gradients along rows. The host includes this file too.

// In the order of numcore::Normalizer.
#define NORMALIZER_SOFTMAX 0
#define NORMALIZER_LOG_SOFTMAX 1
#define NORMALIZER_SOFTMAX_TERMS 2
#define NORMALIZER_LAYER 3
#define NORMALIZER_RMS 4

#define NORMALIZE_THREADS 256
#define NORMALIZE_ITEMS 32  // The most elements that a thread holds.

// The bits of `parts`.
#define WITH_WEIGHT 1
#define WITH_BIAS 2
#define WITH_RESIDUAL 4
#define WITH_COLUMN_SUMS 8

struct NormalizeParameters {
  u64 target;
  u64 source;
  u64 residual;
  u64 sum;
  u64 weight;
  u64 bias;
  u64 epsilon;  // In the compute type.
  i64 rows;
  i64 source_stride;
  i64 residual_stride;
  i32 row_length;
  i32 normalizer;
  i32 parts;
  i32 dtype;
  i32 vector_dtype;
  i32 lane_bits;  // 2^lane_bits threads share a row.
  i32 items;      // Each holds this many elements at once,
  i32 rounds;     // and does so this many times.
};

// A team of 2^lane_bits threads takes every row that is a multiple of `teams` after its own.
struct NormalizeGradientParameters {
  u64 target;
  u64 source;
  u64 cotangent;
  u64 residual;  // The gradient that is added.
  u64 weight;
  u64 column_sums;  // Row-major [team][weight, and for a layer norm bias][column], in the compute type.
  u64 epsilon;
  i64 rows;
  i64 teams;
  i64 source_stride;
  i64 cotangent_stride;
  i64 residual_stride;
  i32 row_length;
  i32 normalizer;
  i32 parts;
  i32 dtype;
  i32 vector_dtype;
  i32 lane_bits;
  i32 items;
  i32 rounds;
};

#define SCORE_ITEMS 16  // The keys that a thread holds.

struct ScoreGradientParameters {
  u64 target;
  u64 weights;
  u64 products;
  u64 cotangent;
  u64 mask;   // 0 if there is none.
  u64 scale;  // In the compute type.
  i64 rows;
  i64 mask_stride;  // From key to key.
  i32 queries;
  i32 keys;
  i32 diagonal;
  i32 lane_bits;
  i32 dtype;  // Of the outputs.
  i32 mask_dtype;
  i32 rank;
  i32 unused;
  Loop2 loops[LOOP_LIMIT];  // Over the rows: mask.
};

struct GatedGradientParameters {
  u64 of_gate;
  u64 of_value;
  u64 gate;
  u64 value;
  u64 cotangent;
  u64 count;
  u64 row_length;
  i64 gate_stride;
  i64 value_stride;
  i64 cotangent_stride;
  i32 activation;
  i32 dtype;
};

// The parameter block of normalize.h. The host includes this file too.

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

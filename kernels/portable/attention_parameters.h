// The parameter blocks of attention. What parameters.h says of blocks holds here.

// The threads of the kernel for single queries, each of which takes one key at a time.
#define SINGLE_QUERY_THREADS 128

struct AttentionOperand {
  u64 address;  // 0 for a mask that is absent.
  i64 row_stride;
  i64 column_stride;
};

// With one split, the target is the row-major output. With more, each covers `chunk` keys and leaves a partial result
// in the compute type, at [matrix][query][split]: `value_width` sums of weighted values, the score that the weights are
// relative to, and the sum of the weights.
struct AttentionParameters {
  AttentionOperand q;
  AttentionOperand k;
  AttentionOperand v;
  AttentionOperand mask;
  u64 target;
  u64 scale;  // In the compute type.
  i64 queries;
  i64 keys;
  i32 width;
  i32 value_width;
  i32 matrices;
  i32 chunk;
  i32 splits;
  i32 causal;
  i32 dtype;
  i32 mask_dtype;
  i32 access;  // To the rows of q, k and v.
  i32 rank;
  Loop4 loops[LOOP_LIMIT];  // Over the matrices: q, k, v, mask.
};

struct AttentionMergeParameters {
  u64 target;
  u64 partials;
  u64 count;  // Of the output's elements.
  i32 value_width;
  i32 splits;
  i32 dtype;
  i32 unused;
};

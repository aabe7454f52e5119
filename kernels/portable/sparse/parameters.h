// The parameter blocks of the sparse kernels, whose primitives say what the members mean. The host includes this too.

#define SPARSE_THREADS 256
#define TILE_STEPS 1408
#define TILE_ENTRIES 1536  // The most in a tile, with its slack.

struct RowsBlock {
  u64 pointers;
  u64 columns;
  u64 values;
};

// One that is absent has the address 0.
struct RelaxationBlock {
  u64 minuend;
  u64 weights;
  u64 addend;
};

struct SparseProductParameters {
  RowsBlock a;
  RelaxationBlock relaxation;
  u64 tiles;
  u64 x;
  u64 target;
  u64 pieces;  // [column][tile][2]: a tile's sums of the split rows that end in it, and that go on. Null if none is.
  i64 x_stride;
  i64 width;
  i64 rows;
  u32 tile_count;
  u32 strips;  // The workgroups that share a tile, each for some columns.
  i32 lane_bits;
  i32 has_long_rows;
  i32 is_wide;  // Whether the indices are i64.
  i32 unused;
};

struct RowProductsParameters {
  RowsBlock a;
  RowsBlock b;
  RowsBlock product;  // While counting, its pointers are the lengths.
  u64 rows;
};

#define MERGE_RUN 16

struct ListBlock {
  u64 rows;
  u64 columns;
  i64 size;
};

struct MergeListsParameters {
  ListBlock a;
  ListBlock b;
  u64 ends;  // Null while counting.
  u64 target;
  u64 sources;
  i64 results;
  i32 is_union;
  i32 is_wide;
};

#define ENTRIES_PER_ROUND 4

struct SubstituteParameters {
  RowsBlock a;
  u64 batches;
  u64 sources;
  u64 divisors;
  u64 b;
  u64 target;
  i64 first_batch;
  u32 in_turn;
  u32 width;
  i32 is_wide;
  i32 unused;
};

#define REGISTERS 64
#define MOST_STEPS 48
#define MOST_VECTORS 10
#define MOST_TERMS 16
#define MOST_PRODUCTS 4
#define HALTED 0
#define NO_TARGET 255

// In the order of numcore::Recur::Operation.
#define STEP_TOTAL 0
#define STEP_COPY 1
#define STEP_ADD 2
#define STEP_SUBTRACT 3
#define STEP_MULTIPLY 4
#define STEP_DIVIDE 5
#define STEP_CONJ 6
#define STEP_REAL 7
#define STEP_ABS 8
#define STEP_ROOT 9
#define STEP_AT_MOST 10

// A step, a term and a product each have a member in a byte, the first in the lowest.
struct RecurParameters {
  u64 before;
  u64 after;
  i64 size;
  i32 parts;
  i32 total_count;
  i32 step_count;
  i32 term_count;
  i32 product_count;
  i32 unused;
  u64 vectors[MOST_VECTORS];
  u32 products[MOST_PRODUCTS];
  u32 terms[MOST_TERMS];
  u32 steps[MOST_STEPS];
};

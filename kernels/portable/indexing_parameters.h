// The parameter blocks of the kernels that scatter, sort, compact and search. As parameters.h, which comes first.

#define INDEXING_THREADS 256
#define TILE_ITEMS 16   // The elements that a thread holds,
#define TILE_SIZE 4096  // and a workgroup.
#define DIGIT_BITS 8
#define DIGITS 256
#define INDEX_STEPS 4  // The indices that one thread follows.
#define FOLD_BITS 4    // A partial result stands for 2^4 of the level below.

// What `scatter.h` does with each element.
#define SCATTER_KEY 0      // Writes, in its own place in the target, the position that its index means.
#define SCATTER_STORE 1    // Stores it at that position.
#define SCATTER_ADD 2      // Adds it there.
#define SCATTER_EXTREME 3  // Leaves there the greater, or the lesser, of it and what was there.

struct ScatterParameters {
  u64 target;
  u64 values;
  u64 indices;
  u64 fault;
  u64 operation;
  u64 count;
  i64 axis_extent;
  i64 axis_stride;
  i64 copy_stride;  // Workgroups take turns among copies of the target,
  u32 copies;       // of which there are a power of two.
  i32 dtype;
  i32 index_dtype;
  i32 keeps_greater;
  i32 rank;
  i32 unused;
  Loop3 loops[LOOP_LIMIT];  // Target, values, indices.
};

// In the order of numcore::Combine.
#define COMBINE_REPLACE 0
#define COMBINE_SUM 1
#define COMBINE_PROD 2
#define COMBINE_MAX 3
#define COMBINE_MIN 4

struct FoldParameters {
  u64 target;    // [outer][extent][inner]
  u64 values;    // [outer][size][inner], by the strides below.
  u64 keys;      // Sorted lines of positions in the target; `extent` for a bad index.
  u64 order;     // Where in its line each of those was.
  u64 partials;  // [level][outer][block][inner], from level 1.
  i64 outer;
  i64 inner;
  i64 size;
  i64 extent;
  i64 value_stride[3];
  i64 line_stride[2];  // The lines of keys that a step of outer, and of inner, goes on by.
  i32 key_bytes;
  i32 dtype;
  i32 combine;
  i32 level;  // Of the partial results to write; 0 for the target.
};

// How an element becomes a key. src/backend/ordering.hpp explains the fields.
struct KeyCode {
  u64 sign_bit;
  u64 greatest;
  u64 flip;
  i32 bytes;
  i32 is_float;
};

// Whole rows in a workgroup. Either result may be null, and has the first `kept` of each row.
struct SortParameters {
  u64 source;
  u64 values;
  u64 positions;
  u64 count;
  KeyCode code;
  u32 size;
  u32 kept;
  i32 key_bits;
  i32 unused;
};

// One digit of rows that are cut into tiles, of which `span` make a workgroup's share of the counting.
struct RadixParameters {
  u64 source;
  u64 target;            // May be null.
  u64 source_positions;  // u32; null if the elements have not moved yet.
  u64 target_positions;
  u64 earlier;  // u32 [row][tile][digit]: how many the tiles before it in its span have.
  u64 totals;   // [row][digit][span]: u32 counts when they are written, i64 running sums when read.
  KeyCode code;
  u32 size;
  u32 tiles;
  u32 span;
  u32 spans;
  i32 shift;
  i32 position_bytes;  // In the target; 0 for none.
};

// The `kept` least keys of each tile, and their positions in the row, in rows of `out_size`.
struct SelectParameters {
  u64 source;
  u64 keys;
  u64 positions;
  i64 size;
  i64 out_size;
  KeyCode code;
  u32 tiles;
  u32 kept;
};

struct CompactParameters {
  u64 target;
  u64 source;  // Null for positions.
  u64 mask;
  u64 ends;  // i64: the running count at the end of each tile.
  i64 count;
  i32 bytes;
  i32 unused;
};

struct SearchParameters {
  u64 target;
  u64 sorted;
  u64 values;
  u64 size;
  u64 count;
  KeyCode code;
  i32 after_equals;
  i32 unused;
};

// The parameter blocks of the kernels. The host includes this file too, so the two sides cannot disagree.
//
// Addresses and strides are in bytes. Loops are listed outermost first, and come last in a block: a variant that is
// compiled for a few of them gets only those.

#ifndef LOOP_LIMIT
#define LOOP_LIMIT 18
#endif

// How a kernel reaches the elements of one operand along the innermost loop.
#define ACCESS_STRIDED 0   // One at a time.
#define ACCESS_PACKED 1    // Adjacent and aligned: several in one load or store.
#define ACCESS_REPEATED 2  // All the same element.
#define ACCESS_CONSTANT 3  // In the parameter block.
#define ACCESS_POSITION 4  // Not in memory: the element's own position.

struct Loop2 {
  i64 extent;
  i64 stride[2];
};

struct Loop3 {
  i64 extent;
  i64 stride[3];
};

struct Loop4 {
  i64 extent;
  i64 stride[4];
};

// Operand 0 is the output.
struct MapParameters {
  u64 address[4];        // Or the low half of a constant.
  u64 constant_high[3];  // Of operands 1 to 3.
  u64 packs;
  u32 dtypes;    // A byte an operand.
  u32 accesses;  // Likewise.
  i32 function;
  i32 rank;
  Loop4 loops[LOOP_LIMIT];
};

// Matrices that are best read down their columns and written along their rows.
struct TransposeParameters {
  u64 target;
  u64 source;
  i64 rows;
  i64 columns;
  i64 out_row_stride;
  i64 out_column_stride;
  i64 source_row_stride;
  i64 source_column_stride;
  i32 rank;
  i32 unused;
  Loop2 loops[LOOP_LIMIT];  // Over the matrices: output, source.
};

// Where a kernel records an error: six u64, of which the first says whether the others are set.
#define FAULT_RAISED 0
#define FAULT_OPERATION 1
#define FAULT_KIND 2
#define FAULT_INDEX 3   // The index, or the pivot.
#define FAULT_EXTENT 4  // Of the indexed axis, or of the batch,
#define FAULT_MEMBER 5  // and the matrix in that.
#define FAULT_WORDS 6
// Its kinds.
#define FAULT_UNSIGNED_INDEX 0
#define FAULT_SIGNED_INDEX 1
#define FAULT_SINGULAR 2
#define FAULT_NOT_DEFINITE 3

struct GatherParameters {
  u64 target;
  u64 source;
  u64 indices;
  u64 fault;
  u64 operation;
  u64 count;
  i64 axis_extent;
  i64 axis_stride;
  i32 bytes;
  i32 index_dtype;
  i32 rank;
  i32 unused;
  Loop3 loops[LOOP_LIMIT];  // Output, source, indices.
};

// How the 256 threads of a workgroup share lines of elements: 2^lane_bits threads work on each line, and a line is
// cut into `parts` of `chunk` elements, a workgroup each.
struct LineSplit {
  i64 lines;
  i64 line_length;
  i32 parts;
  i32 chunk;
  i32 lane_bits;
  i32 lanes_adjacent;  // Whether neighbouring threads share a line, or each have their own.
};

#define LINE_THREADS 256
#define REDUCE_BATCH 16        // The elements that a thread reads before it combines them.
#define REDUCE_STATE_BYTES 32  // A partial result in memory.
#define SCAN_ITEMS 16          // The consecutive elements that one thread scans.

// What a matrix product does to each sum before it rounds it: activation(sum + bias) + residual. Both tensors are
// row-major and have the output's dtype; one that is absent has the address 0.
struct Epilogue {
  u64 bias;
  u64 residual;
  i64 columns;
  i32 activation;
  i32 unused;
};

struct ReduceParameters {
  u64 target;      // Results, or partial ones if there are several parts.
  u64 address[2];  // The source, and the other factor of a dot product.
  u64 divisor;     // In the compute type's real part. For a count, the total that counts as all; else 0.
  LineSplit split;
  Epilogue epilogue;
  i32 dtype[2];
  i32 out_dtype;
  i32 pack;     // How many adjacent elements go to one thread.
  i32 merging;  // Whether the source holds partial results.
  i32 option;   // For an extremum, whether it is the minimum. For a variance, whether to take the root.
  i32 kept_rank;
  i32 reduced_rank;
  Loop2 loops[LOOP_LIMIT];  // The kept loops, then the reduced ones.
};

struct ScanParameters {
  u64 target;
  u64 source;
  u64 totals;  // [line][part], in the compute type.
  i64 out_stride;
  i64 source_stride;
  LineSplit split;
  i32 out_dtype;
  i32 source_dtype;
  i32 multiplies;
  i32 totals_only;  // Whether to write each part's total, or read the running totals and write the output.
  i32 rank;
  i32 unused;
  Loop2 loops[LOOP_LIMIT];  // Over the lines: output, source.
};

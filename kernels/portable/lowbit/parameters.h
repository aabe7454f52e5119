// The parameter blocks of this folder and of cuda/packed_tensor_core.cu. What portable/parameters.h says holds here.

// As numcore::Packing.
#define PACKING_FP6 0
#define PACKING_INT8 1
#define PACKING_INT4 2
#define PACKING_PRUNED 3

#define TEAM_OUTPUTS 4  // How many outputs a team of threads sums at once.

// On the tensor cores, a workgroup has this many outputs, and walks along its inputs in slices of that many. The rows
// of a stage are padded so that the reads of a warp meet in no bank.
#define PACKED_TILE 64
#define PACKED_SLICE 256
#define CODES_PITCH(packing) \
  ((packing) == PACKING_FP6 ? 224 : (packing) == PACKING_INT8 ? 272 : (packing) == PACKING_INT4 ? 144 : 48)
#define KEPT_PITCH(packing) ((packing) == PACKING_PRUNED ? 272 : 0)
#define INPUTS_PITCH(packing) ((packing) == PACKING_PRUNED ? 528 : 512)
#define PACKED_STAGE_BYTES(packing, rows) \
  (PACKED_TILE * (CODES_PITCH(packing) + KEPT_PITCH(packing)) + (rows)*INPUTS_PITCH(packing))

struct Weights {
  u64 codes;
  u64 numbers;
  i64 codes_stride;  // Of a row, in bytes.
  i64 numbers_stride;
};

struct UnpackParameters {
  Weights weights;
  u64 target;
  u64 quads;  // Runs of four weights: in all,
  u64 quads_in_row;
};

// The output is row-major [split][rows][outputs]; each split covers `chunk` of the inputs.
struct PackedParameters {
  Weights weights;
  u64 x;
  u64 target;
  i64 x_stride;
  i32 rows;
  i32 outputs;
  i32 inputs;
  i32 chunk;
  i32 out_dtype;
  i32 lane_bits;  // A team has 2^lane_bits threads.
};

struct GatherMatmulParameters {
  u64 x;
  u64 w;
  u64 indices;
  u64 target;
  u64 fault;
  u64 operation;
  i64 x_stride;
  i64 matrix_stride;
  i64 w_stride;
  i64 index_stride;
  i64 rows;
  i64 matrices;
  i32 outputs;
  i32 inputs;
  i32 index_dtype;
  i32 lane_bits;
};

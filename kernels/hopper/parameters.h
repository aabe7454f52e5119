// The parameter block of gemm.cu, and the sizes that the host must agree on.

// An array of matrices as the copy engine knows it. The driver fills it in.
struct alignas(64) TensorMap {
  u64 words[16];
};

// A slice is this many bytes along k, for each row of a tile of either operand.
#define SLICE_BYTES 128
// A warp stores 16-bit results through shared memory, in two panels of this size that take turns.
#define PANEL_ROWS 16
#define PANEL_COLUMNS 64
#define STAGING_BYTES(tile_m) ((tile_m)*2 * SLICE_BYTES)
// For the barriers, and for aligning the rest.
#define SPARE_SHARED_BYTES 1280

// Layer `matrix * splits + split` of the output is the product over one `chunk` of k.
struct HopperParameters {
  TensorMap a;
  TensorMap b;
  TensorMap out;  // For 16-bit results in aligned rows.
  Epilogue epilogue;
  u64 target;
  i64 row_stride;  // Of the output, in elements.
  i64 layer_stride;
  i32 m;
  i32 n;
  i32 k;
  i32 chunk;
  i32 splits;
  i32 layers;
  u32 slice_bytes;  // Of both operands. A box leaves out the rows that no tile has.
  i32 a_step;       // 1, or 0 if the whole batch has the same matrix.
  i32 b_step;
  i32 is_lower;  // Whether tiles above the diagonal may be left out.
  f32 scale;     // Of an fp8 product; else 1.
};

// The parameter block of the matrix products. What parameters.h says of blocks holds here.

// One operand of a matrix product. Its outer axis is the one that the output keeps.
struct GemmOperand {
  u64 address;
  i64 outer;
  i64 outer_stride;
  i64 k_stride;
  i32 dtype;
  i32 along_k;  // Whether its elements are closer together along k than along the outer axis.
};

// The output is row-major [matrix][split][a.outer][b.outer]; each split covers `chunk` of k.
struct GemmParameters {
  GemmOperand a;
  GemmOperand b;
  Epilogue epilogue;
  u64 target;
  i64 k;
  i32 chunk;
  i32 splits;
  i32 out_dtype;
  i32 rank;
  Loop2 loops[LOOP_LIMIT];  // Over the matrices: a, b.
};

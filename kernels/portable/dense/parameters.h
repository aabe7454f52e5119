// The parameter blocks of the kernels in this folder. The host includes this file too, after math/dense/parameters.h.

#define TEAM_THREADS 256  // Of a workgroup of teams.h.
#define SMALL_THREADS 32
#define MERGE_THREADS 32
#define SUBSTITUTION_THREADS 128  // Also the most rows that it takes.
#define SUBSTITUTION_SIDES 4      // The right-hand sides of a team.
#define DEFINITE_TILE(element_bytes) ((element_bytes) > 8 ? 64 : 128)

// Where a kernel records a bad pivot. An `operation` of zero means that none is looked for.
struct PivotReport {
  u64 fault;
  u64 operation;
};

// How teams.h shares out the lines of a batch of matrices.
struct Teams {
  u32 count;
  u32 lines;  // In each matrix.
  i32 lane_bits;
  i32 goes_across;  // Whether neighbouring threads take neighbouring lines, and not neighbours in a line.
};

struct SmallBatchParameters {
  SmallParameters block;
  PivotReport report;
  i64 count;
};

struct MergeBatchParameters {
  MergeParameters block;
  i64 slots;  // Of all the matrices.
};

// One column's turn in a panel of LU or QR. The matrices are column-major.
struct PanelParameters {
  Matrices a;
  Teams teams;
  u64 results;  // [matrix][steps]: pivots, or the taus of reflectors.
  i32 steps;
  i32 rows;
  i32 columns;
  i32 column;  // The one that is finished, and is now applied to those after it.
  i32 begin;   // The panel's columns. To finish the first, `column` is the one before it.
  i32 end;
  i64 count;
};

// One step of a reduction to tridiagonal or bidiagonal form, on the columns of `a`. It may be a transposed view.
struct ReductionParameters {
  Matrices a;
  Teams teams;
  // Vectors, `vector_stride` bytes apart from matrix to matrix, and indexed as the rows or columns of `a` are.
  u64 earlier;    // The last step's reflector, whose update of the matrix is pending,
  u64 products;   // its products with the lines,
  u64 weights;    // and the other factor of that update.
  u64 reflector;  // This step's.
  i64 vector_stride;
  // Numbers, `number_stride` elements apart from matrix to matrix.
  u64 earlier_tau;  // Zero at the first step.
  u64 tau;
  u64 diagonal;  // Zero unless the matrix is Hermitian.
  u64 beta;
  i64 number_stride;
  i32 rows;
  i32 column;
  i32 head;  // The reflector's first row.
  i32 unused;
};

struct SubstitutionParameters {
  Matrices a;  // Lower triangular.
  Matrices b;
  u32 teams;
  u32 teams_of_matrix;
  i32 lane_bits;
  i32 order;
  i32 sides;
  i32 has_unit_diagonal;
};

struct DefiniteTileParameters {
  Matrices a;
  i32 order;
  i32 unused;
};

struct PivotCheckParameters {
  Matrices a;
  PivotReport report;
  i64 count;
  i32 order;
  i32 must_be_positive;
};

struct RowOrderParameters {
  u64 pivots;  // [matrix][steps]
  u64 order;   // [matrix][rows]
  i64 count;
  i32 steps;
  i32 rows;
};

// The operands of a product with any strides, in two batch axes. Each stride is of `a`, `b` and the target in turn.
struct UpdateParameters {
  GemmOperand a;
  GemmOperand b;
  u64 target;  // It has dense rows.
  i64 row_stride;
  i64 outer_strides[3];
  i64 inner_strides[3];
  u32 inner_count;
  i32 depth;
  i32 subtracts;
  i32 is_lower;  // Whether tiles wholly above the diagonal are left out.
};

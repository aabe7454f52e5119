// The parameter blocks of the dense algorithms that every backend runs from this folder. The host includes this too.

// A batch of matrices. Strides are in bytes.
struct Matrices {
  u64 address;
  i64 matrix_stride;
  i64 row_stride;
  i64 column_stride;
};

// What small.h does to each matrix `a`, and what it takes the other members of its block for.
#define SMALL_LU 0        // `first`: the factors; `second`: the pivots; `third`: the order of the rows.
#define SMALL_SOLVE 1     // `first`: the solution; `second`: the right-hand sides, or address 0 for the identity.
#define SMALL_CHOLESKY 2  // `first`: the factor, which may be `a`.
#define SMALL_QR 3        // `first`: R; `second`: Q.
#define SMALL_EIGEN 4     // `first`: the values; `second`: the vectors, or address 0.
#define SMALL_SVD 5       // `first`: the values; `second`: U, or address 0; `third`: Vh.

// The most rows or columns. Two such matrices fit in 32 KiB, with their padding.
#define SMALL_ORDER(element_bytes) ((element_bytes) > 8 ? 24 : 32)

struct SmallParameters {
  Matrices a;
  Matrices first;  // A batch of vectors is one of single columns.
  Matrices second;
  Matrices third;
  i32 rows;
  i32 columns;
  i32 second_columns;
  i32 extent;  // The greatest of those three.
};

// The stages of merge.h.
#define MERGE_LEAVES 0
#define MERGE_GATHER 1
#define MERGE_DEFLATE 2
#define MERGE_ROOTS 3
#define MERGE_WEIGHTS 4
#define MERGE_RIGHT_VECTORS 5
#define MERGE_LEFT_VECTORS 6

// The lists of `order` entries that the stages pass on.
#define MERGE_REAL_LISTS 10
#define MERGE_INTEGER_LISTS 5

struct MergeParameters {
  u64 band;      // [matrix][2][order]: the diagonal, and then the one beside it.
  u64 values;    // [matrix][order]
  u64 reals;     // [matrix][MERGE_REAL_LISTS][order]
  u64 integers;  // [matrix][MERGE_INTEGER_LISTS][order], of i32.
  u64 vectors;   // [matrix][column][row]
  u64 mixture;   // Likewise.
  i32 order;
  i32 width;  // Of a node.
  i32 stage;
  i32 is_singular;
};

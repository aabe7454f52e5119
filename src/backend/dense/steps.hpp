// What the blocked algorithms of this folder ask of a backend: the work on panels and tiles, and products between them.
//
// Tensors are as linalg_primitives.hpp describes, and are mostly views of parts of a matrix. None is empty.
#pragma once

#include "backend/dense_blocks.hpp"
#include "backend/linalg_primitives.hpp"

namespace numcore::dense {

using Index = std::int64_t;

/// The sizes at which a backend is fastest.
struct Blocking {
  Index lu_panel;
  Index qr_panel;    ///< Also how many reflectors are applied at once.
  Index definite;    ///< The largest tile for `factor_definite`,
  Index triangle;    ///< and for `substitute`.
  Index most_depth;  ///< The widest part that is factorised before the rest is updated.
};

/// A whole factorisation of matrices with no extent over `SmallSolve::largest_order`.
struct Small {
  enum class Operation : std::uint8_t {
    lu = SMALL_LU,
    solve = SMALL_SOLVE,
    cholesky = SMALL_CHOLESKY,
    qr = SMALL_QR,
    eigen = SMALL_EIGEN,
    svd = SMALL_SVD,
  };

  Operation operation;
  const Tensor& a;
  const Tensor& first;  ///< kernels/math/dense/parameters.h says what these three are.
  const Tensor* second = nullptr;
  const Tensor* third = nullptr;
  PivotCheck check = {};

  [[nodiscard]] block::SmallParameters parameters() const;
};

/// `out = a @ b` or `out -= a @ b`, with one or two batch axes. `out` has dense rows, and shares no element with them.
struct Product {
  enum class Effect : std::uint8_t {
    assign,
    subtract,
    subtract_lower,  ///< What lies above the diagonal of `out` may or may not change.
  };

  const Tensor& a;
  const Tensor& b;
  const Tensor& out;
  Effect effect;
};

/// What a reduction to a real band of two diagonals leaves, beside the vectors of its reflectors. Both are
/// [batch, 2, columns].
struct Band {
  Tensor diagonals;  ///< The main one, and then the one beside it.
  Tensor taus;       ///< Those of the reflectors in the columns, and then of any in the rows.
};

/// One stage of kernels/math/dense/merge.h. The tensors are row-major, and laid out as its block says.
struct Merge {
  enum class Stage : std::uint8_t {
    leaves = MERGE_LEAVES,
    gather = MERGE_GATHER,
    deflate = MERGE_DEFLATE,
    roots = MERGE_ROOTS,
    weights = MERGE_WEIGHTS,
    right_vectors = MERGE_RIGHT_VECTORS,
    left_vectors = MERGE_LEFT_VECTORS,
  };

  Stage stage;
  Index width;
  bool is_singular;
  const Tensor& band;
  const Tensor& values;
  const Tensor& reals;
  const Tensor& integers;
  const Tensor& vectors;
  const Tensor& mixture;

  [[nodiscard]] block::MergeParameters parameters() const;
};

class Routines;

class Steps {
 public:
  virtual ~Steps() = default;

  [[nodiscard]] virtual Blocking blocking(DType dtype) const = 0;
  /// Null if the backend has no vendor's library for whole factorisations.
  [[nodiscard]] virtual Routines* routines() { return nullptr; }
  /// Row-major working space, with no defined values.
  [[nodiscard]] virtual Tensor allocate(const Shape& shape, DType dtype) = 0;

  virtual void run(const Map& map) = 0;
  virtual void run(const Copy& copy) = 0;
  virtual void run(const Reduce& reduce) = 0;
  virtual void run(const Matmul& matmul) = 0;
  virtual void run(const Small& small) = 0;
  virtual void run(const Product& product) = 0;
  virtual void run(const Merge& merge) = 0;

  /// Factorises the columns from `begin` to `end`, from row `begin` down, and exchanges those rows in all the others.
  /// `a` has dense columns.
  virtual void eliminate_panel(const Tensor& a, Index begin, Index end, const Tensor& pivots) = 0;
  /// `Lu::order` from `Lu::pivots`.
  virtual void order_rows(const Tensor& pivots, const Tensor& order) = 0;
  /// Leaves R in those columns, and below it the vectors of its reflectors, each without its leading one.
  virtual void reflect_panel(const Tensor& a, Index begin, Index end, const Tensor& taus) = 0;
  /// Turns a lower triangle into its Cholesky factor, and may overwrite the upper one. A failure shows on the diagonal.
  virtual void factor_definite(const Tensor& a) = 0;
  /// Solves with the lower triangle of `a`, in place in `b`. Both may have any strides.
  virtual void substitute(const Tensor& a, bool has_unit_diagonal, const Tensor& b) = 0;
  virtual void check_diagonal(const Tensor& a, PivotCheck check) = 0;

  /// Reduces a whole Hermitian matrix with dense columns. Reflector `k` starts at row `k + 1` of column `k`.
  virtual void tridiagonalize(const Tensor& a, const Band& band) = 0;
  /// Reduces a matrix with dense columns, and no fewer rows, to upper bidiagonal form. The reflectors start on the
  /// diagonal and beside it. Those in the rows are the ones that reduce the transpose, with nothing conjugated.
  virtual void bidiagonalize(const Tensor& a, const Band& band) = 0;
};

/// Null gives address 0, and a batch of vectors is one of single columns.
[[nodiscard]] block::Matrices matrices_of(const Tensor* x);

}  // namespace numcore::dense

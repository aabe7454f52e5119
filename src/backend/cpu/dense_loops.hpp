// The CPU's kernels for linalg_primitives.hpp, and the loops of their `dense::Steps`. Each takes one matrix.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/dense_blocks.hpp"

namespace numcore::cpu {

inline constexpr std::array dense_kernels{
    Kernel{"small_matrix", Primitive::factorize},   Kernel{"lu_panel", Primitive::factorize},
    Kernel{"qr_panel", Primitive::factorize},       Kernel{"substitution", Primitive::factorize},
    Kernel{"tridiagonalize", Primitive::factorize}, Kernel{"bidiagonalize", Primitive::factorize},
    Kernel{"merge", Primitive::factorize},          Kernel{"update", Primitive::factorize},
};

/// A matrix with dense columns.
struct Columns {
  void* data;
  Index pitch;
  Index rows;
  Index columns;
};

/// One matrix's part of a `dense::Band`, and room for `reduction_vectors` vectors as long as its columns.
struct BandReduction {
  Columns a;
  void* diagonals;
  void* taus;
  void* vectors;
};

/// The most shares that threads cut a step of a reduction into.
inline constexpr Index most_reduction_shares = 32;
inline constexpr Index reduction_vectors = 3 + most_reduction_shares;

struct Substitution {
  static constexpr Index largest_order = 32;

  dense::block::Matrices a;
  dense::block::Matrices b;
  Index matrix;
  Index order;
  Index first_side;
  Index last_side;
  bool has_unit_diagonal;
};

struct DenseLoopsOfType {
  /// By `dense::Small::Operation`. Each returns the first bad pivot, or -1.
  std::array<int (*)(const dense::block::SmallParameters& block, Index matrix), 6> small;
  /// For slots that count through the batch. Real types only.
  void (*merge)(const dense::block::MergeParameters& block, Index first, Index last);
  /// Pivots count from the panel's first row.
  void (*eliminate)(const Columns& panel, Index* pivots);
  void (*exchange_rows)(const Columns& a, const Index* pivots, Index first, Index last);
  void (*reflect)(const Columns& panel, void* taus);
  void (*substitute)(const Substitution& substitution);
  Index (*first_bad_pivot)(const dense::block::Matrices& a, Index matrix, Index order, bool must_be_positive);
  /// These two share their passes over a large matrix among the threads.
  void (*tridiagonalize)(const BandReduction& reduction);
  void (*bidiagonalize)(const BandReduction& reduction);
};

struct DenseLoops : ByDType<DenseLoopsOfType> {};

}  // namespace numcore::cpu

// The primitives for sparse matrices and their solvers. What primitives.hpp says of all holds for these.
//
// Their tensors are row-major, unless stated. A primitive's values are all f32, f64, c64 or c128, and its indices all
// i32 or all i64. No index is out of range.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "backend/primitives.hpp"
#include "core/arithmetic.hpp"

namespace numcore {

/// A matrix whose row `i` has the entries from `pointers[i]` up to `pointers[i + 1]`. It may have none at all.
struct CompressedRows {
  const Tensor& pointers;
  const Tensor& columns;
  const Tensor& values;
  std::int64_t longest;  ///< The most entries in a row.

  [[nodiscard]] CompressedRows through(Visitor& v) const {
    return {v.reads(pointers), v.reads(columns), v.reads(values), v.setting(longest)};
  }
};

/// What becomes of each sum of a sparse product: `addend + weights * (minuend - sum)`, less the parts that are null.
/// There is a weight for each row, and the other two have the shape of the output.
struct Relaxation {
  const Tensor* minuend = nullptr;
  const Tensor* weights = nullptr;
  const Tensor* addend = nullptr;

  [[nodiscard]] Relaxation through(Visitor& v) const { return {v.reads(minuend), v.reads(weights), v.reads(addend)}; }
};

/// `out = a @ x`, for a dense vector or matrix whose rows may have any stride.
///
/// Tiles share the work evenly however long the rows are, after Merrill and Garland (2016). Each entry and each end of
/// a row is a step, and a tile starts every `tile_steps`. One that would start at most `slack` entries into a row takes
/// those too, so that only long rows are ever split.
struct SparseProduct {
  static constexpr Primitive kind = Primitive::sparse;
  static constexpr std::int64_t tile_steps = 1408;
  static constexpr std::int64_t slack = 128;

  CompressedRows a;
  const Tensor& tiles;  ///< [tiles + 1, 2]: the row and the entry at which each starts, and at which the last ends.
  const Tensor& x;
  const Tensor& out;
  Relaxation relaxation = {};

  [[nodiscard]] std::int64_t width() const { return out.size() / out.shape()[0]; }
  [[nodiscard]] bool splits_rows() const noexcept { return a.longest > slack; }

  [[nodiscard]] SparseProduct through(Visitor& v) const {
    return {a.through(v), v.reads(tiles), v.reads(x), v.writes(out), relaxation.through(v)};
  }
};

/// `a @ b` for two matrices whose rows have ascending columns, as will those of the product.
///
/// It runs twice. Without `pointers`, the i64 `out` gets the length of each row. With their running sums, it gets the
/// columns. A GPU takes only what `suits_a_thread`.
struct RowProducts {
  static constexpr Primitive kind = Primitive::sparse;
  static constexpr std::int64_t most_ways = 32;
  static constexpr std::int64_t most_terms = 1024;

  CompressedRows a;
  CompressedRows b;
  const Tensor* pointers;
  const Tensor& out;
  const Tensor* values;

  /// Whether each row of the product merges a few short rows of `b`.
  [[nodiscard]] static bool suits_a_thread(const CompressedRows& a, const CompressedRows& b) {
    return a.columns.dtype() == i32 && a.longest <= most_ways && a.longest * b.longest <= most_terms;
  }

  [[nodiscard]] RowProducts through(Visitor& v) const {
    return {a.through(v), b.through(v), v.reads(pointers), v.writes(out), v.writes(values)};
  }
};

/// The union or the intersection of two lists of distinct coordinates, each in ascending order of row and then column.
///
/// It runs twice. Without `ends`, the i64 `out` gets the number of results from each `run` of the merged lists. With
/// their running sums, it gets the results' rows and columns as [2, results].
struct MergeLists {
  static constexpr Primitive kind = Primitive::sparse;
  static constexpr std::int64_t run = 16;

  struct List {
    const Tensor& rows;
    const Tensor& columns;

    [[nodiscard]] List through(Visitor& v) const { return {v.reads(rows), v.reads(columns)}; }
  };

  bool is_union;
  List a;
  List b;
  const Tensor* ends;
  const Tensor& out;
  const Tensor* sources;  ///< [2, results]: the position of each in either list, or that list's size if it has none.

  [[nodiscard]] std::int64_t runs() const { return ceil_div(a.rows.size() + b.rows.size(), run); }

  [[nodiscard]] MergeLists through(Visitor& v) const {
    return {v.setting(is_union), a.through(v), b.through(v), v.reads(ends), v.writes(out), v.writes(sources)};
  }
};

/// Forward substitution: `out[i] = (b[sources[i]] - a[i, :] @ out) / divisors[i]`, where a source of -1 stands for
/// zero. Both `b` and `out` are vectors, or matrices that are equally wide.
///
/// The rows come in levels, each of which reads only those before it, and a level is cut into batches. A batch has
/// `threads`, of which each row gets a power of two.
struct Substitute {
  static constexpr Primitive kind = Primitive::sparse;
  static constexpr std::int64_t threads = 256;
  static constexpr std::int64_t entries_per_round = 4;  ///< What a thread loads at once.

  /// Consecutive batches: those of one wide level, which run at once, or of narrow ones, which run in turn.
  struct Stage {
    std::int64_t first_batch;
    std::int64_t batches;
    std::int64_t in_turn;  ///< How many of them one workgroup takes: 1, or all.
  };

  CompressedRows a;
  std::span<const Stage> stages;
  const Tensor& batches;  ///< [batches + 1, 2]: the first row of each, and the logarithm of the threads for a row.
  const Tensor& sources;
  const Tensor& divisors;
  const Tensor& b;
  const Tensor& out;

  [[nodiscard]] std::int64_t width() const { return out.size() / out.shape()[0]; }

  [[nodiscard]] Substitute through(Visitor& v) const {
    return {a.through(v),      v.settings(stages), v.reads(batches), v.reads(sources),
            v.reads(divisors), v.reads(b),         v.writes(out)};
  }
};

/// What an iterative solver does between two products with its matrix: arithmetic on a few registers, then linear
/// combinations of vectors with registers as their factors, then inner products, in one pass.
///
/// A state holds the registers and, after them, the `parts` of each inner product, which the next `Recur` adds up.
/// Once the register `halted` is not zero, the registers are only handed on and the vectors left alone. So the host may
/// queue steps without knowing how many are needed.
struct Recur {
  static constexpr Primitive kind = Primitive::sparse;
  static constexpr std::size_t registers = 64;
  static constexpr std::uint8_t halted = 0;
  static constexpr std::size_t most_steps = 48;
  static constexpr std::size_t most_vectors = 10;
  static constexpr std::size_t most_terms = 16;
  static constexpr std::size_t most_products = 4;

  /// A result that is not finite is not stored, and halts.
  enum class Operation : std::uint8_t {
    total,  ///< The inner product number `a` of the state before.
    copy,
    add,
    subtract,
    multiply,
    divide,
    conj,
    real,
    abs,
    root,     ///< Of the real part.
    at_most,  ///< 1 if the real part of `a` is at most that of `b`, and else 0.
  };

  struct Step {
    Operation operation;
    std::uint8_t target;
    std::uint8_t a;
    std::uint8_t b;
  };

  /// Terms are added until one has a `target`, the vector that gets their sum. Later terms see its new elements.
  struct Term {
    static constexpr std::uint8_t none = 0xFF;
    std::uint8_t vector;
    std::uint8_t factor;
    bool is_negated;
    std::uint8_t target;
  };

  /// Of the conjugate of `left`, and `right`.
  struct Product {
    std::uint8_t left;
    std::uint8_t right;
  };

  std::span<const Step> steps;
  std::span<const Term> terms;
  std::span<const Product> products;
  std::array<const Tensor*, most_vectors> vectors;  ///< Equally long and apart in memory, and then nulls.
  std::int64_t parts;
  const Tensor& before;
  const Tensor& out;  ///< The state after.

  [[nodiscard]] static std::int64_t parts_for(std::int64_t length) {
    return std::clamp<std::int64_t>(ceil_div(length, 1024), 1, 512);
  }

  [[nodiscard]] Recur through(Visitor& v) const {
    auto kept = vectors;
    for (const Tensor*& vector : kept) vector = vector != nullptr ? &v.updates(*vector) : nullptr;
    return {v.settings(steps), v.settings(terms), v.settings(products), kept,
            v.setting(parts),  v.reads(before),   v.updates(out)};
  }
};

}  // namespace numcore

#define NUMCORE_SPARSE_PRIMITIVES(X) X(SparseProduct) X(RowProducts) X(MergeLists) X(Substitute) X(Recur)

// The primitives for order statistics and distances. What primitives.hpp says of all holds for these.
#pragma once

#include "backend/primitives.hpp"

namespace numcore {

/// `out[i, row]` is the element that a `Sort` would put at `ranks[i]` in that row, or NaN if the row has one.
///
/// Both are row-major matrices of one real float dtype. Either zero gives +0.
struct Select {
  static constexpr Primitive kind = Primitive::sort;
  static constexpr std::size_t most_ranks = 6;
  using Ranks = std::array<std::int64_t, most_ranks>;

  const Tensor& source;
  Ranks ranks;  ///< Ascending, with one for each row of `out`.
  const Tensor& out;

  [[nodiscard]] Select through(Visitor& v) const { return {v.reads(source), v.setting(ranks), v.writes(out)}; }
};

/// What a pair of coordinates, `x` and `y`, contributes to a total.
enum class Term : std::uint8_t {
  square,    ///< `(x - y)^2`
  absolute,  ///< `|x - y|`
  greatest,  ///< The same, but the greatest is kept and not the sum. NaN wins.
  power,     ///< `|x - y|^exponent`
  unequal,   ///< 1 if they differ.
  // Those of semirings: how the total is taken, and then the term. NaN wins in a minimum or a maximum.
  min_plus,
  max_plus,
  max_min,
  min_max,
  plus_max,
};

/// For each row of `a` and each of `b`, the total of the terms of their coordinates.
///
/// All are row-major, and all f32 or all f64, or for a semiring all i32 or all i64. The rows have from 1 to `longest`
/// elements.
struct Distances {
  static constexpr Primitive kind = Primitive::distance;
  static constexpr std::int64_t longest = 8192;

  Term term;
  double exponent;
  bool square_root;  ///< Of the total.
  const Tensor& a;
  const Tensor& b;
  const Tensor& out;  ///< A matrix; or if `a` and `b` are the same, a vector for what lies above its diagonal.

  [[nodiscard]] Distances through(Visitor& v) const {
    return {v.setting(term), v.setting(exponent), v.setting(square_root), v.reads(a), v.reads(b), v.writes(out)};
  }
};

}  // namespace numcore

#define NUMCORE_STATISTICS_PRIMITIVES(X) X(Select) X(Distances)

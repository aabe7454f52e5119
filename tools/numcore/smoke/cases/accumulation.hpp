// What the cases of reductions and of scans share: running totals, inputs that suit them, and layouts.
#pragma once

#include <cstdint>
#include <vector>

#include "smoke/array.hpp"
#include "smoke/values.hpp"

namespace numcore::tool::smoke {

/// In epsilons of the terms' magnitudes. Pairwise summation stays inside this; a running sum of a long axis does not.
inline constexpr double accumulation_epsilons = 8;

/// The dtype of a sum or a product.
[[nodiscard]] constexpr DType accumulated(DType dtype) {
  return is_inexact(dtype) ? dtype : is_unsigned_integer(dtype) ? u64 : i64;
}

/// A value, and what its error is relative to.
struct Total {
  Number value;
  Real scale = 0;
};

/// These take one more element into a total of the dtype `result`.
[[nodiscard]] Total add_term(Total total, Number term, DType result);
[[nodiscard]] Total multiply_factor(Total total, Number factor, DType result);

/// Factors whose product over `length` of them stays in range in any order, and still depends on each.
[[nodiscard]] Values factors(DType dtype, std::int64_t length);

struct Layout {
  Shape shape;
  Dims axes;

  /// How many elements lie along the axes.
  [[nodiscard]] std::int64_t length() const;
};

/// Rows, columns and middle axes that are short, long, few and many: each has a way of its own to split the work.
[[nodiscard]] std::vector<Layout> small_layouts();
[[nodiscard]] std::vector<Layout> large_layouts();

/// A dense array as lanes along some axes: element `j` of lane `i` is at `starts[i] + steps[j]`.
struct Lanes {
  explicit Lanes(const Layout& layout);

  Shape kept_shape;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> steps;
};

}  // namespace numcore::tool::smoke

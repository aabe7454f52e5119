// Judging a result against its reference.
#pragma once

#include <string>
#include <vector>

#include "smoke/array.hpp"

namespace numcore::tool::smoke {

struct Expected {
  Array array;  ///< Not yet rounded to the result's dtype.
  /// For each element, if any are given, the size of its terms: where they cancel, errors are relative to this.
  std::vector<Real> scales = {};
};

/// Integers and bools are always exact. A narrow float is computed this well in f32, and then rounded once.
struct Tolerance {
  double epsilons = 0;
  bool flushes_subnormals = false;
};

struct Comparison {
  double worst_epsilons = 0;  ///< Among the elements that pass.
  std::string fault = {};     ///< Empty if they all do.
};

[[nodiscard]] Comparison compare(const Array& got, DType dtype, const Expected& expected, Tolerance tolerance);

}  // namespace numcore::tool::smoke

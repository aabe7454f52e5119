// Finite floats of any width as decimal digits.
#pragma once

#include <string>

#include "numcore/dtype.hpp"

namespace numcore::io {

/// A number in three parts, which columns align separately: "-12", "5" and no exponent, or "-1", "25" and 1.
struct Decimal {
  std::string whole;
  std::string fraction;
  int exponent = 0;
};

/// The fewest digits that read back as `value` in `dtype`, but at most `most_digits` after the point.
[[nodiscard]] Decimal shortest_positional(double value, DType dtype, int most_digits);
[[nodiscard]] Decimal shortest_scientific(double value, DType dtype, int most_digits);

/// Exactly `digits` after the point: the shortest ones if there are that many, else those of the exact value.
[[nodiscard]] Decimal fixed_scientific(double value, DType dtype, int digits);

}  // namespace numcore::io

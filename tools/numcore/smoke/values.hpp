// What the inputs of a case are filled with.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "smoke/element.hpp"

namespace numcore::tool::smoke {

/// SplitMix64 (Steele, Lea and Flood, 2014). Unlike the standard distributions it draws alike everywhere, so a case
/// that fails on one machine has the same inputs on another.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits();
  std::uint64_t below(std::uint64_t count) { return bits() % count; }
  Real between(Real low, Real high) { return low + (high - low) * static_cast<Real>(bits()) * 0x1p-64L; }

 private:
  std::uint64_t state_;
};

struct Values {
  std::string name;
  /// The element at a position. It is then converted to the dtype.
  std::function<Number(DType, std::int64_t position, Dice&)> draw;
};

/// Floats of either sign and moderate size. Integers that are small, or anywhere in their range.
[[nodiscard]] Values ordinary();
[[nodiscard]] Values uniform(Real low, Real high);
/// Floats of every exponent.
[[nodiscard]] Values whole_range();
/// `choices`, at random.
[[nodiscard]] Values among(std::string name, std::vector<Number> choices);
/// `common`, but `rare` once in `period` elements on average.
[[nodiscard]] Values sprinkled(Values common, Values rare, std::int64_t period);

/// The values at which code tends to go wrong: zeros, extremes, ties, infinities and NaN.
[[nodiscard]] std::vector<Number> special_values(DType dtype);
/// Those of `dtype`, in order and over again.
[[nodiscard]] Values each_special(DType dtype);
[[nodiscard]] Values not_finite();

}  // namespace numcore::tool::smoke

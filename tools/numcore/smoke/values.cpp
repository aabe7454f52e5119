#include "smoke/values.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

/// Draws one part, or for a complex dtype two.
template <class Part>
Number parts(DType dtype, Part part) {
  const Real real = part();
  return {real, is_complex(dtype) ? part() : 0};
}

std::vector<Number> special_integers(DType dtype) {
  std::vector<Number> values;
  const Wide highest = highest_of(dtype);
  const Wide width = 8 * static_cast<Wide>(size_of(dtype));
  for (const Wide magnitude : std::to_array<Wide>({0, 1, 2, 3, 7, width - 1, width, 65, highest / 2 + 1, highest})) {
    values.insert(values.end(), {wrap(magnitude, dtype), wrap(-magnitude, dtype)});
  }
  values.emplace_back(wrap(highest + 1, dtype));
  return values;
}

std::vector<Number> special_reals(DType dtype) {
  const FloatFormat format = format_of(dtype);
  const Real epsilon = format.epsilon();
  std::vector<Number> values{not_a_number};
  for (const Real magnitude : {0.0L,
                               format.smallest_normal() * epsilon,
                               format.smallest_normal(),
                               epsilon,
                               0.5L - epsilon / 4,
                               0.5L,
                               1 - epsilon / 2,
                               1.0L,
                               1 + epsilon,
                               1.5L,
                               std::numbers::pi_v<Real> / 2,
                               2.0L,
                               2.5L,
                               3.0L,
                               1 / epsilon + 1,
                               std::log(format.largest),
                               std::log(format.largest) + 0.5L,
                               std::sqrt(format.largest) * 2,
                               format.largest,
                               infinity}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

/// The axes and both sides of each branch cut. At infinities the libraries that define the answers disagree.
std::vector<Number> special_complexes() {
  std::vector<Number> values{{not_a_number, not_a_number}};
  for (const Real real : {0.0L, 1.0L, -1.0L, -4.0L, 1e-6L, 20.0L}) {
    for (const Real imaginary : {0.0L, -0.0L, 1.0L, -1e-6L, -3.0L}) values.emplace_back(real, imaginary);
  }
  return values;
}

}  // namespace

std::uint64_t Dice::bits() {
  std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
  return mixed ^ (mixed >> 31);
}

Values ordinary() {
  return {"", [](DType dtype, std::int64_t, Dice& dice) -> Number {
            if (dtype == bool_) return static_cast<Real>(dice.below(2));
            if (is_integer(dtype))
              return wrap(dice.below(2) == 0 ? Wide{dice.bits()} : Wide{dice.below(48)} - 8, dtype);
            const Real reach = std::array<Real, 3>{1, 4, 20}[dice.below(3)];
            return parts(dtype, [&] { return dice.between(-reach, reach); });
          }};
}

Values uniform(Real low, Real high) {
  return {text("from ", low, " to ", high),
          [=](DType dtype, std::int64_t, Dice& dice) { return parts(dtype, [&] { return dice.between(low, high); }); }};
}

Values whole_range() {
  return {"of every size", [](DType dtype, std::int64_t, Dice& dice) {
            const FloatFormat format = format_of(dtype);
            // Half stay near 1, where a function changes most.
            const Real reach = dice.below(2) == 0 ? 8 : static_cast<Real>(1 - format.lowest_exponent);
            const Real magnitude = std::exp2(dice.between(-reach, reach));
            return parts(dtype, [&] { return magnitude * dice.between(-1, 1); });
          }};
}

Values among(std::string name, std::vector<Number> choices) {
  return {std::move(name), [choices = std::move(choices)](DType, std::int64_t, Dice& dice) {
            return choices[dice.below(choices.size())];
          }};
}

Values sprinkled(Values common, Values rare, std::int64_t period) {
  std::string name = text(common.name, common.name.empty() ? "" : " ", "with some ", rare.name);
  return {std::move(name),
          [common = std::move(common), rare = std::move(rare), period](DType dtype, std::int64_t position, Dice& dice) {
            return (dice.below(period) == 0 ? rare : common).draw(dtype, position, dice);
          }};
}

std::vector<Number> special_values(DType dtype) {
  if (is_complex(dtype)) return special_complexes();
  return is_float(dtype) ? special_reals(dtype) : special_integers(dtype);
}

Values each_special(DType dtype) {
  return {"special values", [values = special_values(dtype)](DType, std::int64_t position, Dice&) {
            return values[position % std::ssize(values)];
          }};
}

Values not_finite() { return among("NaN and infinities", {not_a_number, infinity, -infinity, infinity, -infinity}); }

}  // namespace numcore::tool::smoke

// What the draws share. Each checks everything before it touches the generator, which a failed call leaves unmoved.
#pragma once

#include <string_view>

#include "backend/random_primitives.hpp"
#include "core/arithmetic.hpp"
#include "ops/draw.hpp"

namespace numcore::random {

/// Counts are held in f64, with a few bits to spare for the samplers' fractions.
inline constexpr double largest_count = 1e15;

[[nodiscard]] inline RandomStream stream_of(const Generator& generator) {
  return {generator.engine(), generator.seed()};
}

/// Applies a `Random` or a `Sample` at the generator's position.
template <class AnyDraw>
void fill_from(const Generator& generator, const AnyDraw& primitive) {
  const std::int64_t blocks = ceil_div(primitive.out.size(), primitive.elements_per_block());
  apply_draw(generator, static_cast<std::uint64_t>(blocks), primitive);
}

/// Fills `out` by rejection, and returns it. Counts are computed in f64, and gamma draws in the compute type of `out`.
Tensor sample(const Generator& generator, Sampler sampler, Sample::Parameter first, Sample::Parameter second,
              Tensor out);

void require_float(std::string_view operation, DType dtype);
void require_f64(std::string_view operation, Device device);
/// NaN is within no bounds.
void require_within(std::string_view operation, std::string_view name, double value, double lowest, double highest);
/// For a parameter that has to be positive, and that becomes the shape of a gamma draw of `dtype`.
void require_positive(std::string_view operation, std::string_view name, double value, DType dtype);

/// A little short of the range that a draw of `dtype` computes in.
[[nodiscard]] inline double largest_parameter(DType dtype) { return dtype == f64 ? 1e300 : 1e36; }

/// The value of `dtype` that comes just below `value`, which that dtype holds.
[[nodiscard]] double next_below(double value, DType dtype);

}  // namespace numcore::random

// The draws that take a fixed number of words each.

#include <cmath>

#include "ops/random/common.hpp"

namespace numcore::random {
namespace {

Tensor draw(const Generator& generator, Distribution distribution, const std::array<ElementBits, 3>& parameters,
            Tensor out) {
  fill_from(generator, Random{distribution, stream_of(generator), {}, parameters, out});
  return out;
}

double rounded(double value, DType dtype) { return as_complex(round_to("random.uniform", value, dtype)).real(); }

/// A distribution with a location and a scale.
Tensor draw_scaled(std::string_view operation, const Generator& generator, Distribution distribution, double location,
                   double scale, Tensor out) {
  const DType compute = compute_type(out.dtype());
  return draw(generator, distribution, {encode(operation, location, compute), encode(operation, scale, compute)},
              std::move(out));
}

}  // namespace

Tensor bits(const Generator& generator, const Shape& shape, const DrawOptions& options) {
  return draw(generator, Distribution::bits, {},
              new_tensor("random.bits", shape, u32, device_or_current(options.device)));
}

Tensor uniform(const Generator& generator, const Shape& shape, const UniformOptions& options) {
  constexpr std::string_view operation = "random.uniform";
  const DType dtype = options.dtype;
  require_float(operation, dtype);
  double lowest = rounded(options.low, dtype);
  double highest = rounded(options.high, dtype);
  if (!(options.low <= options.high) || saturates(+options.low, dtype) || saturates(+options.high, dtype) ||
      !std::isfinite(rounded(highest - lowest, compute_type(dtype)))) {
    fail(ErrorKind::value, "{}: needs low <= high, with both and their difference finite in {}: {} and {}", operation,
         dtype, options.low, options.high);
  }
  if (options.low < options.high) {
    if (lowest < options.low) lowest = -next_below(-lowest, dtype);
    if (highest >= options.high) highest = next_below(highest, dtype);
    if (!(lowest <= highest)) {
      fail(ErrorKind::value, "{}: {} has no value in [{}, {})", operation, dtype, options.low, options.high);
    }
  }
  const auto parameter = [&](double value) { return encode(operation, value, compute_type(dtype)); };
  const double width = options.low < options.high ? options.high - lowest : 0;
  return draw(generator, Distribution::uniform, {parameter(lowest), parameter(width), parameter(highest)},
              new_tensor(operation, shape, dtype, device_or_current(options.device)));
}

Tensor normal(const Generator& generator, const Shape& shape, const NormalOptions& options) {
  constexpr std::string_view operation = "random.normal";
  require_float(operation, options.dtype);
  if (!std::isfinite(options.mean) || !std::isfinite(options.stddev) || options.stddev < 0) {
    fail(ErrorKind::value, "{}: needs a finite mean and a finite stddev >= 0: {} and {}", operation, options.mean,
         options.stddev);
  }
  require_within(operation, "stddev", options.stddev, 0, largest_parameter(options.dtype));
  return draw_scaled(operation, generator, Distribution::normal, options.mean, options.stddev,
                     new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
}

Tensor exponential(const Generator& generator, const Shape& shape, const ExponentialOptions& options) {
  constexpr std::string_view operation = "random.exponential";
  require_float(operation, options.dtype);
  require_within(operation, "scale", options.scale, 0, largest_parameter(options.dtype));
  return draw_scaled(operation, generator, Distribution::exponential, 0, options.scale,
                     new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
}

Tensor laplace(const Generator& generator, const Shape& shape, const LaplaceOptions& options) {
  constexpr std::string_view operation = "random.laplace";
  require_float(operation, options.dtype);
  const double largest = largest_parameter(options.dtype);
  require_within(operation, "loc", options.loc, -largest, largest);
  require_within(operation, "scale", options.scale, 0, largest);
  return draw_scaled(operation, generator, Distribution::laplace, options.loc, options.scale,
                     new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
}

Tensor bernoulli(const Generator& generator, const Shape& shape, double p, const DrawOptions& options) {
  constexpr std::string_view operation = "random.bernoulli";
  require_within(operation, "p", p, 0, 1);
  return draw(generator, Distribution::bernoulli, {ElementBits{{static_cast<std::uint64_t>(std::ldexp(p, 63))}}},
              new_tensor(operation, shape, bool_, device_or_current(options.device)));
}

Tensor integers(const Generator& generator, const Shape& shape, const Scalar& low, const Scalar& high,
                const IntegersOptions& options) {
  constexpr std::string_view operation = "random.integers";
  if (!is_integer(options.dtype))
    fail(ErrorKind::dtype, "{}: the dtype must be an integer, not {}", operation, options.dtype);
  if (!is_integer(low.dtype()) || !is_integer(high.dtype()) || !integer_less(low, high)) {
    fail(ErrorKind::value, "{}: needs integers with low < high: {} and {}", operation, low, high);
  }
  const std::uint64_t last_bits = integer_bits(high) - 1;
  const Scalar last = high.dtype() == u64 ? Scalar(last_bits) : Scalar(static_cast<std::int64_t>(last_bits));
  if (!in_range(low, options.dtype) || !in_range(last, options.dtype)) {
    fail(ErrorKind::value, "{}: [{}, {}) does not fit {}", operation, low, high, options.dtype);
  }
  return draw(generator, Distribution::integers,
              {ElementBits{{integer_bits(low)}}, ElementBits{{integer_bits(high) - integer_bits(low)}}},
              new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
}

}  // namespace numcore::random

#include "numcore/random.hpp"
#include "core/fork_safe_mutex.hpp"

#include <cmath>
#include <mutex>

#include "core/arithmetic.hpp"
#include "ops/draw.hpp"

namespace numcore::random {

struct Generator::State {
  State(std::uint64_t key, const GeneratorOptions& options)
      : seed(key), engine(options.engine), next{integer_bits(options.offset), 0} {
    if (!is_integer(options.offset.dtype()) || !in_range(options.offset, u64)) {
      fail(ErrorKind::value, "random.generator: the offset must be an integer from 0 on, not {}", options.offset);
    }
  }

  std::uint64_t seed;
  Engine engine;
  ForkSafeMutex mutex;
  Counter next;
};

struct GeneratorAccess {
  /// Moves the generator past `blocks` blocks, and returns the first of them.
  static Counter reserve(const Generator& generator, std::uint64_t blocks) {
    Generator::State& state = *generator.state_;
    const std::scoped_lock lock(state.mutex);
    const Counter first = state.next;
    if (__builtin_add_overflow(state.next.low, blocks, &state.next.low)) ++state.next.high;
    return first;
  }

  static std::weak_ptr<const void> identity(const Generator& generator) { return generator.state_; }
};

Generator::Generator(std::uint64_t seed, const GeneratorOptions& options)
    : state_(std::make_shared<State>(seed, options)) {}

std::uint64_t Generator::seed() const noexcept { return state_->seed; }
Engine Generator::engine() const noexcept { return state_->engine; }

std::uint64_t Generator::offset() const {
  require_untraced("Generator::offset");
  return advance(*this, 0).low;
}

namespace {

/// The stream is reserved last, so a call that fails leaves the generator where it was.
Tensor draw(const Generator& generator, Distribution distribution, const std::array<ElementBits, 3>& parameters,
            Tensor out) {
  const Random primitive{distribution, generator.seed(), {}, parameters, out};
  const std::int64_t blocks = ceil_div(out.size(), primitive.elements_per_block());
  apply_draw(generator, static_cast<std::uint64_t>(blocks), primitive);
  return out;
}

void require_float(std::string_view operation, DType dtype) {
  if (!is_float(dtype)) fail(ErrorKind::dtype, "{}: the dtype must be a real float, not {}", operation, dtype);
}

double rounded(double value, DType dtype) { return as_complex(round_to("random.uniform", value, dtype)).real(); }

/// The value of `dtype` that comes just below `value`, which that dtype holds.
double next_below(double value, DType dtype) {
  ElementBits bits = encode("random.uniform", value == 0 ? -0.0 : value, dtype);
  bits.words[0] = value > 0 ? bits.words[0] - 1 : bits.words[0] + 1;
  return as_complex(decode(bits, dtype)).real();
}

}  // namespace

Tensor bits(const Generator& generator, const Shape& shape, const BitsOptions& options) {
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
    fail(ErrorKind::value, "{}: needs low <= high, finite in {}: {} and {}", operation, dtype, options.low,
         options.high);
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
  const DType compute = compute_type(options.dtype);
  return draw(generator, Distribution::normal,
              {encode(operation, +options.mean, compute), encode(operation, +options.stddev, compute)},
              new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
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

namespace numcore {

Counter advance(const random::Generator& generator, std::uint64_t blocks) {
  return random::GeneratorAccess::reserve(generator, blocks);
}
std::weak_ptr<const void> identity_of(const random::Generator& generator) {
  return random::GeneratorAccess::identity(generator);
}

}  // namespace numcore

// Permutations, and points that fill the unit cube evenly.

#include <bit>
#include <cmath>
#include <limits>

#include "numcore/create.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/program.hpp"
#include "ops/random/common.hpp"
#include "ops/random/sobol.hpp"

namespace numcore::random {
namespace {

void require_count(std::string_view operation, std::string_view name, std::int64_t value,
                   std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
  if (value < 0) fail(ErrorKind::value, "{}: {} cannot be negative: {}", operation, name, value);
  if (value > most) fail(ErrorKind::value, "{}: {} may be at most {}, not {}", operation, name, most, value);
}

/// A permutation along the last axis: the order of 64-bit keys, of which hardly two are ever equal.
Tensor shuffled(std::string_view operation, const Generator& generator, const Shape& shape, Device device) {
  const Tensor keys = new_tensor(operation, shape, u64, device);
  fill_from(generator, Random{Distribution::integers, stream_of(generator), {}, {}, keys});
  return argsort(keys);
}

std::vector<std::uint32_t> first_primes(std::size_t count) {
  // The prime number n is below n (log n + log log n), from the sixth on (Rosser, 1941).
  const double n = std::max(6.0, static_cast<double>(count));
  std::vector<bool> is_composite(static_cast<std::size_t>(n * std::log(n * std::log(n))) + 1);
  std::vector<std::uint32_t> primes;
  for (std::size_t candidate = 2; primes.size() < count; ++candidate) {
    if (is_composite[candidate]) continue;
    primes.push_back(static_cast<std::uint32_t>(candidate));
    for (std::size_t i = candidate * candidate; i < is_composite.size(); i += candidate) is_composite[i] = true;
  }
  return primes;
}

Tensor sequence_points(std::string_view operation, SequenceKind kind, std::int64_t n, std::int64_t d,
                       const SequenceOptions& options) {
  constexpr std::int64_t indices = std::int64_t{1} << 32;
  constexpr std::int64_t halton_dimensions = 1'000'000;
  const std::int64_t skip = options.skip;
  require_float(operation, options.dtype);
  require_count(operation, "n", n, indices);
  require_count(operation, "d", d, kind == SequenceKind::sobol ? sobol_dimensions : halton_dimensions);
  require_count(operation, "skip", skip, indices - n);
  Tensor out = new_tensor(operation, {n, d}, options.dtype, device_or_current(options.device));
  if (out.size() == 0) return out;

  const auto dimensions = static_cast<std::size_t>(d);
  const auto bits = static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(skip + n - 1) | 1));
  const Tensor table = [&] {
    const Untraced untraced;
    return tensor(kind == SequenceKind::sobol ? sobol_directions(dimensions, bits) : first_primes(dimensions), {-1},
                  {.device = out.device()});
  }();
  apply(Sequence{kind, table, static_cast<std::uint32_t>(skip), next_below(1, options.dtype), out});
  return out;
}

}  // namespace

Tensor permutation(const Generator& generator, Int n, const DrawOptions& options) {
  constexpr std::string_view operation = "random.permutation";
  require_count(operation, "n", n);
  return shuffled(operation, generator, {n}, device_or_current(options.device));
}

Tensor latin_hypercube(const Generator& generator, Int n, Int d, const FloatOptions& options) {
  constexpr std::string_view operation = "random.latin_hypercube";
  require_float(operation, options.dtype);
  require_count(operation, "n", n);
  require_count(operation, "d", d);
  const Device device = device_or_current(options.device);
  const DType compute = compute_type(options.dtype);
  Program program(operation, compute);
  const auto interval = program.input(transpose(shuffled(operation, generator, {d, n}, device)));
  // Nearer to the ends of its interval, a point could round into the next.
  const double margin = std::min(std::ldexp(static_cast<double>(n), compute == f32 ? -22 : -51), 0.5);
  const auto within = program.input(
      uniform(generator, {n, d}, {.low = margin, .high = 1 - margin, .dtype = compute, .device = device}));
  const auto point = program.step(Function::divide,
                                  {program.step(Function::add, {interval, within}), program.constant(std::int64_t{n})});
  return program.run(program.step(Function::minimum, {point, program.constant(next_below(1, options.dtype))}),
                     options.dtype);
}

Tensor sobol(Int n, Int d, const SequenceOptions& options) {
  return sequence_points("random.sobol", SequenceKind::sobol, n, d, options);
}

Tensor halton(Int n, Int d, const SequenceOptions& options) {
  return sequence_points("random.halton", SequenceKind::halton, n, d, options);
}

}  // namespace numcore::random

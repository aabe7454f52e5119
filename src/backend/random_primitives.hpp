// The primitives that draw. What primitives.hpp says of all holds for these, and every output is row-major.
// kernels/portable/random_parameters.h has the numbers of the enumerations.
#pragma once

#include "backend/primitives.hpp"
#include "numcore/random.hpp"

namespace numcore {

/// An endless sequence of blocks of four 32-bit words.
struct RandomStream {
  random::Engine engine;
  std::uint64_t seed;

  [[nodiscard]] RandomStream through(Visitor& v) const { return {v.setting(engine), v.setting(seed)}; }
};

/// With the parameters of each.
enum class Distribution : std::uint8_t {
  bits,
  uniform,      ///< The lowest value, the width, and the highest value that may come out.
  normal,       ///< The mean and the standard deviation.
  exponential,  ///< The lowest value and the scale.
  laplace,      ///< The centre and the scale.
  integers,     ///< The lowest value and the count, 0 for 2^64.
  bernoulli,    ///< The chance times 2^63.
};

/// Fills `out` from consecutive blocks, by the functions of kernels/math/random.h.
struct Random {
  static constexpr Primitive kind = Primitive::random;
  Distribution distribution;
  RandomStream stream;
  Counter counter;
  std::array<ElementBits, 3> parameters;  ///< Elements of `compute()`.
  const Tensor& out;

  [[nodiscard]] DType compute() const {
    return distribution >= Distribution::integers ? u64 : compute_type(out.dtype());
  }
  [[nodiscard]] std::int64_t elements_per_block() const {
    return distribution == Distribution::integers ? 1 : 16 / element_bytes(compute());
  }

  [[nodiscard]] Random through(Visitor& v) const {
    return {v.setting(distribution), stream.through(v), counter, v.setting(parameters), v.writes(out)};
  }
};

/// With the parameters of each.
enum class Sampler : std::uint8_t {
  gamma,      ///< The shape, and the scale, which is a number.
  log_gamma,  ///< The same. It gives the logarithm, which does not underflow for a small shape.
  poisson,    ///< The mean. In f64 only.
  binomial,   ///< The number of trials, and the chance. In f64 only.
};

/// Fills `out` from consecutive blocks by rejection, with the functions of kernels/math/samplers.h.
struct Sample {
  static constexpr Primitive kind = Primitive::random;

  /// A number, or a row-major tensor of the compute type whose elements are used in turn, over and over.
  struct Parameter {
    double number = 0;
    const Tensor* tensor = nullptr;

    [[nodiscard]] Parameter through(Visitor& v) const { return {v.setting(number), v.reads(tensor)}; }
  };

  Sampler sampler;
  RandomStream stream;
  Counter counter;
  DType compute;  ///< f32 or f64. The results are converted as by `astype`.
  Parameter first;
  Parameter second;
  const Tensor& out;

  [[nodiscard]] std::int64_t elements_per_block() const { return sampler <= Sampler::log_gamma ? 2 : 1; }

  [[nodiscard]] Sample through(Visitor& v) const {
    return {v.setting(sampler), stream.through(v), counter,      v.setting(compute),
            first.through(v),   second.through(v), v.writes(out)};
  }
};

enum class SequenceKind : std::uint8_t {
  sobol,   ///< The table is [bits, dimensions] direction numbers, for every bit that an index has.
  halton,  ///< The table is a base for each dimension.
};

/// The rows of the float matrix `out` are the points of a low-discrepancy sequence from index `skip` on. Every index
/// is below 2^32.
struct Sequence {
  static constexpr Primitive kind = Primitive::random;
  SequenceKind sequence;
  const Tensor& table;  ///< Row-major u32.
  std::uint32_t skip;
  double highest;  ///< The value of the output's dtype just below 1.
  const Tensor& out;

  [[nodiscard]] Sequence through(Visitor& v) const {
    return {v.setting(sequence), v.reads(table), v.setting(skip), v.setting(highest), v.writes(out)};
  }
};

}  // namespace numcore

#define NUMCORE_RANDOM_PRIMITIVES(X) X(Random) X(Sample) X(Sequence)

// Random numbers: one seed gives one stream on every backend. A parameter outside its domain is a `value` error.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::detail {
struct GeneratorAccess;
}  // namespace numcore::detail

namespace numcore::random {

enum class Engine : std::uint8_t {
  philox,      ///< Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The fastest.
  threefry,    ///< Threefry4x32-20, from the same paper.
  pcg64,       ///< PCG XSL RR 128/64 (O'Neill, 2014), with the bits of NumPy's `PCG64(seed)`.
  xoshiro256,  ///< xoshiro256** (Blackman and Vigna, 2021), seeded by SplitMix64.
};

struct GeneratorOptions {
  ByName by_name = {};
  Engine engine = Engine::philox;
  Scalar offset = 0;  ///< Where the stream starts, in blocks of four 32-bit words.
};

/// All that there is to a generator, as plain data to save.
struct GeneratorState {
  ByName by_name = {};
  std::uint64_t seed = 0;
  Engine engine = Engine::philox;
  std::uint64_t offset = 0;       ///< The low half of the position, in blocks,
  std::uint64_t offset_high = 0;  ///< and the high half.
};

/// A shared handle to a position in a random stream. Every draw reserves its part of the stream atomically, so
/// threads may share one generator. It belongs to no device.
class NUMCORE_API Generator {
 public:
  explicit Generator(std::uint64_t seed, const GeneratorOptions& options = {});
  /// A new generator that goes on from a saved state.
  explicit Generator(const GeneratorState& state);
  /// A copy shares the position; there is no move, so no handle is ever empty.
  Generator(const Generator&) = default;
  Generator& operator=(const Generator&) = default;
  ~Generator() = default;

  [[nodiscard]] std::uint64_t seed() const noexcept;
  [[nodiscard]] Engine engine() const noexcept;
  /// The low 64 bits of the next draw's 128-bit block counter.
  [[nodiscard]] std::uint64_t offset() const;

  [[nodiscard]] GeneratorState state() const;
  /// Moves it, and so all its copies, to a position saved from the same seed and engine; any other is a `value` error.
  void restore(const GeneratorState& state) const;
  /// Skips blocks without computing them.
  void advance(std::uint64_t blocks) const;

 private:
  friend struct detail::GeneratorAccess;
  struct State;
  std::shared_ptr<State> state_;
};

/// For a draw whose dtype is fixed.
struct DrawOptions {
  ByName by_name = {};
  std::optional<Device> device = {};
};

/// Raw `u32` words. Element `i` is word `i % 4` of block `offset + i / 4`.
[[nodiscard]] NUMCORE_API Tensor bits(const Generator& generator, const Shape& shape, const DrawOptions& options = {});

struct UniformOptions {
  ByName by_name = {};
  AnyReal low = 0;
  AnyReal high = 1;
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Floats in [low, high). Rounding never produces `high`.
[[nodiscard]] NUMCORE_API Tensor uniform(const Generator& generator, const Shape& shape,
                                         const UniformOptions& options = {});

struct NormalOptions {
  ByName by_name = {};
  AnyReal mean = 0;
  AnyReal stddev = 1;
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Normally distributed floats.
[[nodiscard]] NUMCORE_API Tensor normal(const Generator& generator, const Shape& shape,
                                        const NormalOptions& options = {});

struct IntegersOptions {
  ByName by_name = {};
  DType dtype = i64;
  std::optional<Device> device = {};
};

/// Integers in [low, high), equally likely to within 2^-64.
[[nodiscard]] NUMCORE_API Tensor integers(const Generator& generator, const Shape& shape, const Scalar& low,
                                          const Scalar& high, const IntegersOptions& options = {});

struct ExponentialOptions {
  ByName by_name = {};
  AnyReal scale = 1;
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Exponentially distributed floats, whose mean is the scale.
[[nodiscard]] NUMCORE_API Tensor exponential(const Generator& generator, const Shape& shape,
                                             const ExponentialOptions& options = {});

struct LaplaceOptions {
  ByName by_name = {};
  AnyReal loc = 0;
  AnyReal scale = 1;
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Floats at an exponentially distributed distance to either side of `loc`.
[[nodiscard]] NUMCORE_API Tensor laplace(const Generator& generator, const Shape& shape,
                                         const LaplaceOptions& options = {});

struct GammaOptions {
  ByName by_name = {};
  AnyReal scale = 1;
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Floats from the gamma distribution of shape `k`.
[[nodiscard]] NUMCORE_API Tensor gamma(const Generator& generator, const Shape& shape, double k,
                                       const GammaOptions& options = {});

/// For a draw of floats that has no optional parameter.
struct FloatOptions {
  ByName by_name = {};
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Floats from the beta distribution.
[[nodiscard]] NUMCORE_API Tensor beta(const Generator& generator, const Shape& shape, double a, double b,
                                      const FloatOptions& options = {});
/// Floats from the chi-square distribution with `df` degrees of freedom.
[[nodiscard]] NUMCORE_API Tensor chisquare(const Generator& generator, const Shape& shape, double df,
                                           const FloatOptions& options = {});
/// Floats from Student's t distribution.
[[nodiscard]] NUMCORE_API Tensor standard_t(const Generator& generator, const Shape& shape, double df,
                                            const FloatOptions& options = {});
/// Floats from Fisher's F distribution.
[[nodiscard]] NUMCORE_API Tensor f(const Generator& generator, const Shape& shape, double df1, double df2,
                                   const FloatOptions& options = {});

/// Bools that are true with the chance `p`.
[[nodiscard]] NUMCORE_API Tensor bernoulli(const Generator& generator, const Shape& shape, double p,
                                           const DrawOptions& options = {});
/// `i64` counts from the Poisson distribution, for a mean of at most 1e15. It needs a device with `f64`.
[[nodiscard]] NUMCORE_API Tensor poisson(const Generator& generator, const Shape& shape, double lam,
                                         const DrawOptions& options = {});
/// How many of `n` trials succeed, as `i64`, for at most 1e15 trials. It needs a device with `f64`.
[[nodiscard]] NUMCORE_API Tensor binomial(const Generator& generator, const Shape& shape, Int n, double p,
                                          const DrawOptions& options = {});
/// 0 to `n - 1` in a random order, as `i64`.
[[nodiscard]] NUMCORE_API Tensor permutation(const Generator& generator, Int n, const DrawOptions& options = {});

// The draws with tensor parameters are on the device of those, and floats have their dtype. Each reads its parameters
// on the host, and so waits for the device. Chances, `probs`, are a vector that adds up to 1.

/// How many of `n` trials fall to each category, as `i64` along a further axis. It needs a device with `f64`.
[[nodiscard]] NUMCORE_API Tensor multinomial(const Generator& generator, const Shape& shape, Int n,
                                             const Tensor& probs);
/// Normal vectors, along a further axis. `cov` is symmetric and positive semidefinite.
[[nodiscard]] NUMCORE_API Tensor multivariate_normal(const Generator& generator, const Shape& shape, const Tensor& mean,
                                                     const Tensor& cov);
/// Vectors that add up to 1, along a further axis, for a vector `alpha` of positive numbers.
[[nodiscard]] NUMCORE_API Tensor dirichlet(const Generator& generator, const Shape& shape, const Tensor& alpha);
/// Matrices from the Wishart distribution, along two further axes. `df` is more than the order of `scale` less 1.
[[nodiscard]] NUMCORE_API Tensor wishart(const Generator& generator, const Shape& shape, double df,
                                         const Tensor& scale);

struct ChoiceOptions {
  ByName by_name = {};
  bool replace = true;
};

/// `i64` indices into `probs`, each as likely as that says. Without replacement they come in the order drawn.
[[nodiscard]] NUMCORE_API Tensor choice(const Generator& generator, const Shape& shape, const Tensor& probs,
                                        const ChoiceOptions& options = {});

// Designs: `n` points in the unit cube of `d` dimensions, as the rows of a matrix.

/// On each axis, one point falls in each of `n` equal intervals.
[[nodiscard]] NUMCORE_API Tensor latin_hypercube(const Generator& generator, Int n, Int d,
                                                 const FloatOptions& options = {});

struct SequenceOptions {
  ByName by_name = {};
  Int skip = 0;  ///< The index of the first point. That of the last is below 2^32.
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// Sobol's sequence, unscrambled, with the direction numbers of Joe and Kuo (2008) for up to 21,201 dimensions.
[[nodiscard]] NUMCORE_API Tensor sobol(Int n, Int d, const SequenceOptions& options = {});
/// Halton's sequence, unscrambled, in up to a million dimensions.
[[nodiscard]] NUMCORE_API Tensor halton(Int n, Int d, const SequenceOptions& options = {});

}  // namespace numcore::random

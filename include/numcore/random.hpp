// Random numbers from a counter-based generator: one seed gives one stream on every backend.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::random {

enum class Engine : std::uint8_t {
  philox,  ///< Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
};

struct GeneratorOptions {
  ByName by_name = {};
  Engine engine = Engine::philox;
  Scalar offset = 0;  ///< Where the stream starts, in blocks of four 32-bit words.
};

/// A shared handle to a position in a random stream. Every draw reserves its part of the stream atomically, so
/// threads may share one generator. It belongs to no device.
class NUMCORE_API Generator {
 public:
  explicit Generator(std::uint64_t seed, const GeneratorOptions& options = {});
  /// A copy shares the position; there is no move, so no handle is ever empty.
  Generator(const Generator&) = default;
  Generator& operator=(const Generator&) = default;
  ~Generator() = default;

  [[nodiscard]] std::uint64_t seed() const noexcept;
  [[nodiscard]] Engine engine() const noexcept;
  /// The low 64 bits of the next draw's 128-bit block counter.
  [[nodiscard]] std::uint64_t offset() const;

 private:
  friend struct GeneratorAccess;
  struct State;
  std::shared_ptr<State> state_;
};

struct BitsOptions {
  ByName by_name = {};
  std::optional<Device> device = {};
};

/// Raw `u32` words. Element `i` is word `i % 4` of block `offset + i / 4`.
[[nodiscard]] NUMCORE_API Tensor bits(const Generator& generator, const Shape& shape, const BitsOptions& options = {});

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

}  // namespace numcore::random

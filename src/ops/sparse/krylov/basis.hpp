// Orthonormal vectors on a device, for the methods that keep a whole Krylov space.
#pragma once

#include <cstdint>
#include <string_view>

#include "numcore/random.hpp"
#include "numcore/tensor.hpp"

namespace numcore::sparse {

class Basis {
 public:
  /// Room for `capacity` vectors of `length` elements.
  Basis(std::string_view operation, std::int64_t capacity, std::int64_t length, DType dtype, Device device);

  /// Views: of one vector, and of the first few as the rows of a matrix.
  [[nodiscard]] Tensor operator[](std::int64_t number) const { return vectors_(number); }
  [[nodiscard]] Tensor first(std::int64_t count) const { return vectors_(slice(0, count)); }

  /// Makes vector `number` of what `w` has beyond those before it, or zero if that is nothing. It overwrites `w`, and
  /// returns its `number + 1` coordinates on the device, with no wait.
  [[nodiscard]] Tensor extend(std::int64_t number, const Tensor& w) const;

  /// The same, with the coordinates on the host in double precision. If `w` has nothing new, any new direction is
  /// taken. One that is not finite is a `linalg` error.
  [[nodiscard]] Tensor extend_anyhow(std::int64_t number, const Tensor& w) const;
  /// Makes vector `number` a random one.
  void extend_at_random(std::int64_t number) const;

  /// Combinations of the first vectors: one for a vector of coordinates on the host, or for each row of a matrix.
  [[nodiscard]] Tensor combined(const Tensor& coordinates) const;

 private:
  std::string_view operation_;
  Tensor vectors_;
  random::Generator generator_{0};
};

}  // namespace numcore::sparse

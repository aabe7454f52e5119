// What a library for communication does for a group of processes. NCCL is one, and MPI is another.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "numcore/tensor.hpp"

namespace numcore {

/// A tensor on its way to or from another rank.
struct Message {
  Tensor tensor;
  int peer;
};

/// Tensors are row-major, not empty, in memory that the library can reach, and share none of it. Nothing is checked.
/// Where one tensor is a multiple of the other, it has a block for each rank.
class Collectives {
 public:
  virtual ~Collectives() = default;

  /// Sums over the ranks, of a dtype that `is_summed_in_transit`. The `out` of `reduce` is undefined but on the root.
  virtual void all_reduce(const Tensor& in, const Tensor& out) = 0;
  virtual void reduce(const Tensor& in, const Tensor& out, int root) = 0;
  virtual void reduce_scatter(const Tensor& in, const Tensor& out) = 0;

  /// Copies, of any dtype.
  virtual void broadcast(const Tensor& x, int root) = 0;
  virtual void all_gather(const Tensor& in, const Tensor& out) = 0;
  virtual void all_to_all(const Tensor& in, const Tensor& out) = 0;
  /// Neither message waits for the other.
  virtual void exchange(const std::optional<Message>& outgoing, const std::optional<Message>& incoming) = 0;
};

/// Whether every library adds this dtype as numcore does. They would round a narrow float at each step, and some
/// versions of Open MPI saturate narrow integers.
[[nodiscard]] constexpr bool is_summed_in_transit(DType dtype) noexcept { return size_of(dtype) >= 4; }

/// The real dtype in which such a sum is taken.
[[nodiscard]] constexpr DType summand_of(DType dtype) noexcept {
  if (!is_complex(dtype)) return dtype;
  return dtype == c64 ? f32 : f64;
}

[[nodiscard]] inline std::size_t byte_count(const Tensor& x) {
  return static_cast<std::size_t>(x.size()) * size_of(x.dtype());
}

/// The name by which the members of a new NCCL group find each other.
struct NcclId {
  std::array<std::byte, 128> bytes;
};

}  // namespace numcore

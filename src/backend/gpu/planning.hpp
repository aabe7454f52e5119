// What the launch planners share: access patterns, and filling in loops.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "backend/gpu/kernels.hpp"
#include "backend/loop_nest.hpp"
#include "core/arithmetic.hpp"

namespace numcore::gpu {

/// The most that one thread loads or stores at once.
inline constexpr std::int64_t pack_bytes = 16;

enum class Access : std::uint8_t {
  strided = ACCESS_STRIDED,
  packed = ACCESS_PACKED,
  repeated = ACCESS_REPEATED,
  constant = ACCESS_CONSTANT,
  position = ACCESS_POSITION,
};

[[nodiscard]] inline Token token_of(Access access) {
  static constexpr std::array names{"ACCESS_STRIDED", "ACCESS_PACKED", "ACCESS_REPEATED", "ACCESS_CONSTANT",
                                    "ACCESS_POSITION"};
  return names[static_cast<std::size_t>(access)];
}

[[nodiscard]] inline Access packed_if(bool condition) { return condition ? Access::packed : Access::strided; }

[[nodiscard]] inline std::int32_t code_of(DType dtype) { return static_cast<std::int32_t>(dtype); }

[[nodiscard]] inline std::uint64_t address_or_null(const Tensor* x) { return x != nullptr ? bits(address_of(*x)) : 0; }

/// One dtype for each size, so that a kernel which only moves bits has a variant a size and not one a dtype.
[[nodiscard]] inline DType same_size_type(DType dtype) {
  switch (size_of(dtype)) {
    case 1: return u8;
    case 2: return u16;
    case 4: return u32;
    case 8: return u64;
    default: return c128;
  }
}

/// Whether the first element of `x` is aligned for a pack of `vector` elements.
[[nodiscard]] inline bool starts_aligned(const Tensor& x, std::int64_t vector) {
  return (bits(address_of(x)) & static_cast<std::uint64_t>(vector * element_bytes(x.dtype()) - 1)) == 0;
}

/// Whether every step of these loops keeps an operand aligned for packs of `vector` elements, a power of two.
template <class Loops>
[[nodiscard]] bool stays_aligned(const Loops& loops, std::size_t operand, std::int64_t vector) {
  for (const auto& loop : loops) {
    if ((loop.strides[operand] & (vector - 1)) != 0) return false;
  }
  return true;
}

/// Whether the innermost loop can move an operand, `x`, in whole aligned packs.
template <std::size_t Operands>
[[nodiscard]] bool is_packable(const Tensor& x, const LoopNest<Operands>& nest, std::size_t operand,
                               std::int64_t vector) {
  return (nest.inner().strides[operand] == 1 || nest.inner().extent == 1) && starts_aligned(x, vector) &&
         stays_aligned(nest.loops().first(nest.rank() - 1), operand, vector);
}

/// How many elements of an elementwise kernel's operands, the output first, go in a pack. Null ones are passed over.
template <std::size_t Operands>
[[nodiscard]] std::int64_t vector_length(const std::array<const Tensor*, Operands>& tensors,
                                         const LoopNest<Operands>& nest) {
  std::int64_t widest = 1;
  for (const Tensor* tensor : tensors)
    widest = std::max(widest, tensor != nullptr ? element_bytes(tensor->dtype()) : 1);
  const std::int64_t vector = pack_bytes / widest;
  return is_packable(*tensors[0], nest, 0, vector) ? vector : 1;
}

/// About 32 bytes an operand in flight for each thread are what it takes to fill the memory bus.
[[nodiscard]] inline std::int64_t packs_per_thread(std::int64_t vector) {
  return vector == pack_bytes ? 1 : vector == 1 ? 4 : 2;
}

template <std::size_t Operands>
[[nodiscard]] Access access_of(const Tensor& x, const LoopNest<Operands>& nest, std::size_t operand,
                               std::int64_t vector) {
  if (vector == 1) return Access::strided;
  if (is_packable(x, nest, operand, vector)) return Access::packed;
  return nest.inner().strides[operand] == 0 ? Access::repeated : Access::strided;
}

/// Writes the loops with their strides in bytes, and returns how many there are. Null tensors get zeros.
template <class BlockLoop, std::size_t Operands>
std::int32_t write_loops(BlockLoop* target, const LoopNest<Operands>& nest,
                         const std::array<const Tensor*, Operands>& tensors) {
  for (const auto& loop : nest.loops()) {
    target->extent = loop.extent;
    for (std::size_t i = 0; i < Operands; ++i) {
      target->stride[i] = tensors[i] != nullptr ? loop.strides[i] * element_bytes(state_of(*tensors[i]).dtype) : 0;
    }
    ++target;
  }
  return static_cast<std::int32_t>(nest.rank());
}

}  // namespace numcore::gpu

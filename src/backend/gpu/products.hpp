// What the planners of products share: those of matrices, convolutions and attention.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/kernels.hpp"

namespace numcore::gpu {

inline constexpr std::int64_t small_tile = 64;
inline constexpr std::int64_t large_tile = 128;
/// The most products that one thread adds in order. The bounds in docs/semantics.md rest on it.
inline constexpr std::int64_t longest_sum = 32768;

/// For a field of a parameter block, whose planner has bounded the value.
[[nodiscard]] constexpr std::int32_t narrowed(std::int64_t value) { return static_cast<std::int32_t>(value); }

/// How much memory a product may take for itself, to be faster.
enum class Room : std::uint8_t { ample, tight };

/// Queues a product on whichever library or kernel suits it.
void multiply(GpuBackend& backend, const Matmul& matmul, Room room);

/// The side of the tiles for `count` products of m by n.
[[nodiscard]] std::int64_t tile_for(std::int64_t m, std::int64_t n, std::int64_t count);

/// What a product's workgroups spend their time on.
enum class Bound : bool { arithmetic, memory_latency };

/// How much of `k` one workgroup sums over, in a product of this many small tiles.
[[nodiscard]] std::int64_t chunk_of_k(std::int64_t k, std::int64_t tiles, Bound bound = Bound::arithmetic);

/// Whether `dtype` is f16 or bf16, and the device has matrix units for it.
[[nodiscard]] bool has_matrix_units(const Capabilities& device, DType dtype);

/// Whether a large tile's sums can pass through shared memory.
[[nodiscard]] bool can_stage_large_tiles(const Capabilities& device);

/// Adds what the tile_product.h of the matrix units needs.
void require_matrix_tiles(Variant& variant, const Capabilities& device, DType input, std::int64_t tile_m,
                          std::int64_t tile_n);

/// Adds what an epilogue needs, if it is not empty, and returns its part of the parameter block.
[[nodiscard]] block::Epilogue add_epilogue(Variant& variant, const Epilogue& epilogue, const Tensor& out);

/// Applies an epilogue that is not empty to `sums`, which have the compute type, in a pass of its own.
void launch_epilogue(GpuBackend& backend, const Epilogue& epilogue, const Tensor& sums, const Tensor& out);

/// Whether `x` is contiguous along `axis`, in rows that are all aligned for packs of `vector` elements.
[[nodiscard]] bool is_aligned_along(const Tensor& x, int axis, std::int64_t vector);

/// For an operand with the axes [..., outer, k]: whether its elements are closer together along k.
[[nodiscard]] inline bool runs_along_k(const Tensor& x) {
  return std::abs(x.strides()[-1]) <= std::abs(x.strides()[-2]);
}
/// `is_aligned_along` whichever of those two axes that is.
[[nodiscard]] inline bool has_aligned_rows(const Tensor& x, std::int64_t vector) {
  return is_aligned_along(x, x.rank() - (runs_along_k(x) ? 1 : 2), vector);
}

/// The part of a parameter block for an operand with those axes.
[[nodiscard]] block::GemmOperand gemm_operand(const Tensor& x);

/// A view in which each leading axis that is broadcast has an extent of 1, so that a copy takes each matrix once.
[[nodiscard]] Tensor without_repeated_matrices(const Tensor& x);
/// The way back: a view with those axes broadcast to `shape`.
[[nodiscard]] Tensor repeat_matrices(const Tensor& x, const Shape& shape);

/// `x` itself if it has rows of whole packs along its last axis, else `copy_with_aligned_rows`.
[[nodiscard]] Tensor with_aligned_rows(GpuBackend& backend, std::string_view operation, const Tensor& x);

/// The values of `x` in rows, along its last axis, that are aligned for whole packs. Leading axes stay broadcast.
[[nodiscard]] Tensor copy_with_aligned_rows(GpuBackend& backend, std::string_view operation, const Tensor& x);

}  // namespace numcore::gpu

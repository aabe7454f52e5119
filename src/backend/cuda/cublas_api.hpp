// The part of cuBLASLt that numcore calls. CUDA 12 and 13 agree on all of it, and declaring it here spares the build
// cuBLAS's headers. The tests' double is written against the real ones.
#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "backend/cuda/toolkit.hpp"
#include "backend/vendor.hpp"

namespace numcore::cuda::lt {

// NOLINTBEGIN(performance-enum-size): the library's enumerations are ints
enum class Status : int { success = 0 };
enum class ComputeType : int { f32 = 68, f64 = 70, tf32 = 77 };
enum class OperationAttribute : int { transpose_a = 3, transpose_b = 4 };
enum class LayoutAttribute : int { batch_count = 5, batch_stride = 6 };
enum class PreferenceAttribute : int {
  workspace_bytes = 1,
  reduction_schemes = 3,
  alignment_a = 5,
  alignment_b = 6,
  alignment_c = 7,
  alignment_d = 8,
  implementations = 12,
};
// NOLINTEND(performance-enum-size)

/// Reduction schemes: where the partial sums of a split k are added.
inline constexpr std::uint32_t reduce_in_compute_type = 2;
inline constexpr std::uint32_t reduce_anywhere = 7;
/// Traits of an implementation.
inline constexpr std::uint64_t accumulates_in_f16 = std::uint64_t{1} << 8;
inline constexpr std::uint64_t reads_tf32 = std::uint64_t{1} << 18;
inline constexpr std::uint64_t multiplies_as_gauss = std::uint64_t{1} << 32;

struct Handle;
struct Operation;
struct Layout;
struct Preference;

struct Algorithm {
  std::array<std::uint64_t, 8> data;
};

struct Heuristic {
  Algorithm algorithm;
  std::size_t workspace_bytes;
  Status status;
  float waves;
  std::array<int, 4> reserved;
};

struct Api {
  std::size_t (*get_version)() = nullptr;
  const char* (*get_status_name)(Status) = nullptr;
  Status (*create)(Handle**) = nullptr;
  Status (*create_operation)(Operation**, ComputeType, DataType scale) = nullptr;
  Status (*set_operation)(Operation*, OperationAttribute, const void* value, std::size_t bytes) = nullptr;
  Status (*destroy_operation)(Operation*) = nullptr;
  Status (*create_layout)(Layout**, DataType, std::uint64_t rows, std::uint64_t columns,
                          std::int64_t leading) = nullptr;
  Status (*set_layout)(Layout*, LayoutAttribute, const void* value, std::size_t bytes) = nullptr;
  Status (*destroy_layout)(Layout*) = nullptr;
  Status (*create_preference)(Preference**) = nullptr;
  Status (*set_preference)(Preference*, PreferenceAttribute, const void* value, std::size_t bytes) = nullptr;
  Status (*destroy_preference)(Preference*) = nullptr;
  Status (*get_heuristic)(Handle*, Operation*, Layout* a, Layout* b, Layout* c, Layout* d, Preference*, int wanted,
                          Heuristic* results, int* found) = nullptr;
  Status (*matmul)(Handle*, Operation*, const void* alpha, CUdeviceptr a, Layout*, CUdeviceptr b, Layout*,
                   const void* beta, CUdeviceptr c, Layout*, CUdeviceptr d, Layout*, const Algorithm*,
                   CUdeviceptr workspace, std::size_t workspace_bytes, CUstream) = nullptr;

  [[nodiscard]] VendorRow row();
};

}  // namespace numcore::cuda::lt

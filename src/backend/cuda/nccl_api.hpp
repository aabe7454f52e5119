// The part of NCCL's interface that numcore calls. It has been the same since version 2.7.
#pragma once

#include <cuda.h>

#include <cstddef>

#include "backend/collectives.hpp"
#include "backend/vendor.hpp"

namespace numcore::cuda::nccl {

enum class Status : int { success = 0 };
enum class Type : int { u8 = 1, i32 = 2, u32 = 3, i64 = 4, u64 = 5, f32 = 7, f64 = 8 };
enum class Operator : int { sum = 0 };

struct Handle;

struct Api {
  using Count = std::size_t;

  Status (*get_version)(int*) = nullptr;
  const char* (*error_string)(Status) = nullptr;
  Status (*get_unique_id)(NcclId*) = nullptr;
  Status (*init_rank)(Handle**, int ranks, NcclId, int rank) = nullptr;
  Status (*destroy)(Handle*) = nullptr;
  Status (*abort)(Handle*) = nullptr;
  Status (*group_start)() = nullptr;
  Status (*group_end)() = nullptr;
  Status (*all_reduce)(CUdeviceptr in, CUdeviceptr out, Count, Type, Operator, Handle*, CUstream) = nullptr;
  Status (*reduce)(CUdeviceptr in, CUdeviceptr out, Count, Type, Operator, int root, Handle*, CUstream) = nullptr;
  Status (*reduce_scatter)(CUdeviceptr in, CUdeviceptr out, Count, Type, Operator, Handle*, CUstream) = nullptr;
  Status (*broadcast)(CUdeviceptr in, CUdeviceptr out, Count, Type, int root, Handle*, CUstream) = nullptr;
  Status (*all_gather)(CUdeviceptr in, CUdeviceptr out, Count, Type, Handle*, CUstream) = nullptr;
  Status (*send)(CUdeviceptr in, Count, Type, int peer, Handle*, CUstream) = nullptr;
  Status (*receive)(CUdeviceptr out, Count, Type, int peer, Handle*, CUstream) = nullptr;

  [[nodiscard]] VendorRow row();
  /// A failure is a `device` error.
  void check(Status status) const;
};

}  // namespace numcore::cuda::nccl

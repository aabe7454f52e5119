// The part of cuSOLVER's 64-bit interface that numcore calls. CUDA 12 and 13 agree on all of it.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

#include "backend/cuda/toolkit.hpp"
#include "backend/vendor.hpp"

namespace numcore::cuda::solver {

// NOLINTBEGIN(performance-enum-size): the library's enumerations are ints
enum class Status : int { success = 0 };
enum class Fill : int { lower = 0 };
enum class Vectors : int { no = 0, yes = 1 };
// NOLINTEND(performance-enum-size)

struct Handle;
struct Options;

/// A routine takes its arguments and then its workspaces. Its twin tells the sizes of those.
template <class... Arguments>
using Routine = Status(Handle*, Options*, Arguments..., DataType compute, CUdeviceptr workspace,
                       std::size_t workspace_bytes, void* host_workspace, std::size_t host_bytes, CUdeviceptr info);
template <class... Arguments>
using Sizes = Status(Handle*, Options*, Arguments..., DataType compute, std::size_t* workspace_bytes,
                     std::size_t* host_bytes);

struct Api {
  using Extent = std::int64_t;

  Status (*get_version)(int*) = nullptr;
  Status (*create)(Handle**) = nullptr;
  Status (*create_options)(Options**) = nullptr;
  Status (*set_stream)(Handle*, CUstream) = nullptr;
  Sizes<Extent, Extent, DataType, CUdeviceptr, Extent>* getrf_sizes = nullptr;
  Routine<Extent, Extent, DataType, CUdeviceptr, Extent, CUdeviceptr>* getrf = nullptr;
  Sizes<Fill, Extent, DataType, CUdeviceptr, Extent>* potrf_sizes = nullptr;
  Routine<Fill, Extent, DataType, CUdeviceptr, Extent>* potrf = nullptr;
  Sizes<Extent, Extent, DataType, CUdeviceptr, Extent, DataType, CUdeviceptr>* geqrf_sizes = nullptr;
  Routine<Extent, Extent, DataType, CUdeviceptr, Extent, DataType, CUdeviceptr>* geqrf = nullptr;
  Sizes<Vectors, Fill, Extent, DataType, CUdeviceptr, Extent, DataType, CUdeviceptr>* syevd_sizes = nullptr;
  Routine<Vectors, Fill, Extent, DataType, CUdeviceptr, Extent, DataType, CUdeviceptr>* syevd = nullptr;

  [[nodiscard]] VendorRow row();
};

}  // namespace numcore::cuda::solver

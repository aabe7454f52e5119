// CUDA architectures under this backend's short names.
#pragma once

#include "numcore/cuda_architecture.hpp"

namespace numcore::cuda {

using Architecture = CudaArchitecture;
inline constexpr auto parse_architectures = parse_cuda_architectures;

/// The oldest that numcore's kernels are written for.
inline constexpr int oldest_architecture = 75;
/// What kernels/hopper/ is compiled for.
inline constexpr Architecture hopper{90, true};

}  // namespace numcore::cuda

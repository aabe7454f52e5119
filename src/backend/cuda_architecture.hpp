// The CUDA architectures that numcore knows. A build without CUDA can parse their names too.
#pragma once

#include "numcore/cuda_architecture.hpp"

namespace numcore::cuda {

using Architecture = CudaArchitecture;

/// The oldest that numcore's kernels are written for.
inline constexpr int oldest_architecture = 75;
/// What kernels/hopper/ is compiled for.
inline constexpr Architecture hopper{90, true};

}  // namespace numcore::cuda

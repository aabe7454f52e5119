// The reduction kernel, for the other planners.
#pragma once

#include "backend/gpu/gpu_backend.hpp"

namespace numcore::gpu {

/// A matrix product as one dot product for each result: the fastest way when there are few rows or columns.
void launch_dots(GpuBackend& backend, const Matmul& matmul);

}  // namespace numcore::gpu

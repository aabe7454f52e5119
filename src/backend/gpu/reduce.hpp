// The reduction kernel, for the other planners.
#pragma once

#include "backend/gpu/gpu_backend.hpp"

namespace numcore::gpu {

/// A matrix product as one dot product for each result: the fastest way when there are few rows or columns.
void launch_dots(GpuBackend& backend, const Matmul& matmul);

/// Adds up the sums, [matrix][split][m * n], that the splits of a product's k have left, and completes the product.
void launch_split_sums(GpuBackend& backend, const Tensor& sums, const Matmul& matmul);

}  // namespace numcore::gpu

// Large products on an sm_90 GPU, by kernels/hopper/.
#pragma once

#include "backend/dense/steps.hpp"
#include "backend/gpu/products.hpp"

namespace numcore::gpu {

/// Whether the device has those kernels, and the work is enough to repay compiling one.
[[nodiscard]] bool suits_hopper(GpuBackend& backend, double multiply_adds);

// Each queues the product and returns true, or leaves it to the kernels that every GPU has. That depends on the device
// and the operands alone, so a product gives the same bits each time.

[[nodiscard]] bool try_hopper(GpuBackend& backend, const Matmul& matmul, Room room);
[[nodiscard]] bool try_hopper(GpuBackend& backend, const ScaledMatmul& matmul);
[[nodiscard]] bool try_hopper(GpuBackend& backend, const dense::Product& product);

}  // namespace numcore::gpu

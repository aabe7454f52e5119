// A vendor's library behind the primitives.
#pragma once

#include "backend/primitives.hpp"

namespace numcore::gpu {

class GpuBackend;

class Accelerator {
 public:
  virtual ~Accelerator() = default;

  /// Queues the product and returns true, or leaves it to numcore's own kernels.
  [[nodiscard]] virtual bool try_run(GpuBackend& backend, const Matmul& matmul) = 0;
};

}  // namespace numcore::gpu

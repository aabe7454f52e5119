#include "backend/gpu/gpu_backend.hpp"

namespace numcore::gpu {

void list_layer_kernels(const Capabilities& /*device*/, std::vector<diagnostics::KernelInfo>& /*list*/) {}

}  // namespace numcore::gpu

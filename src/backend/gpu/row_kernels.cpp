#include "backend/gpu/gpu_backend.hpp"

namespace numcore::gpu {

void list_row_kernels(const Capabilities& /*device*/, std::vector<diagnostics::KernelInfo>& /*list*/) {}

}  // namespace numcore::gpu

#include "backend/gpu/indexing_kernels.hpp"

namespace numcore::gpu {
namespace {

const KernelFamily indexing_family(kernels::indexing);

}  // namespace

void list_indexing_kernels(const Capabilities& /*device*/, std::vector<diagnostics::KernelInfo>& list) {
  for (const Kernel* kernel : kernels::indexing) list.push_back({kernel->name, kernel->primitive});
}

}  // namespace numcore::gpu

#include "interop/component.hpp"

#include "core/log.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"

#if NUMCORE_WITH_CUDA
#include "backend/cuda/nccl.hpp"
#endif

namespace numcore::component {

void write_log(LogLevel level, std::string_view message) { log(level, "{}", message); }

void require_untraced(std::string_view operation) { numcore::require_untraced(operation); }

bool is_followed(const Tensor& x) { return numcore::is_followed(x); }

Tensor linear_step(std::string_view operation, const Tensor& x, FunctionRef<Tensor()> compute,
                   const Transpose& transpose) {
  // The step is recorded even if nothing follows `x`, since a checkpoint has no other way to see that it is read.
  if (transforms.innermost == nullptr) return compute();
  const Tensor result = [&] {
    const LevelScope hidden(nullptr);
    return compute();
  }();
  return recorded_as_step(operation, std::span(&x, 1), {result}, [&](const Tensors& /*results*/) -> Pullback {
    if (!transpose) return no_pullback();
    return [transpose](std::span<const Tensor> g, Gradients& gradients) { gradients.set(0, transpose(g[0])); };
  })[0];
}

#if NUMCORE_WITH_CUDA

bool has_nccl() { return cuda::has_nccl(); }

NcclId new_nccl_id(Device device) { return cuda::new_nccl_id(backend_of(device)); }

std::unique_ptr<Collectives> join_nccl(Device device, const NcclId& id, int rank, int ranks) {
  return cuda::join_nccl(backend_of(device), id, rank, ranks);
}

#else

bool has_nccl() { return false; }

NcclId new_nccl_id(Device /*device*/) { fail(ErrorKind::unsupported, "NCCL: this build has no CUDA backend"); }

std::unique_ptr<Collectives> join_nccl(Device /*device*/, const NcclId& /*id*/, int /*rank*/, int /*ranks*/) {
  fail(ErrorKind::unsupported, "NCCL: this build has no CUDA backend");
}

#endif

}  // namespace numcore::component

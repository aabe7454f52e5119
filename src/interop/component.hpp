// What libnumcore exports, beyond its public API, to numcore::distributed, which is a library of its own. This header
// is not installed, and the two libraries must come from one build.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "backend/collectives.hpp"
#include "core/function_ref.hpp"
#include "numcore/log.hpp"

namespace numcore::component {

NUMCORE_API void write_log(LogLevel level, std::string_view message);

/// An `unsupported` error while `compile` traces.
NUMCORE_API void require_untraced(std::string_view operation);
/// Whether a gradient is being taken through `x`.
[[nodiscard]] NUMCORE_API bool is_followed(const Tensor& x);

/// From the cotangent of a linear function's result to the gradient of its argument.
using Transpose = std::function<Tensor(const Tensor&)>;

/// Runs `compute`, which may read `x` through its pointer, as one step of any gradient that is being taken. Nothing is
/// saved for the backward pass. With no `transpose`, a gradient that reaches the step is an `unsupported` error.
[[nodiscard]] NUMCORE_API Tensor linear_step(std::string_view operation, const Tensor& x, FunctionRef<Tensor()> compute,
                                             const Transpose& transpose);

/// As in backend/cuda/nccl.hpp. A build without CUDA has no NCCL.
[[nodiscard]] NUMCORE_API bool has_nccl();
[[nodiscard]] NUMCORE_API NcclId new_nccl_id(Device device);
[[nodiscard]] NUMCORE_API std::unique_ptr<Collectives> join_nccl(Device device, const NcclId& id, int rank, int ranks);

}  // namespace numcore::component

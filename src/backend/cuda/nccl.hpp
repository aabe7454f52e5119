// Collectives between CUDA devices by NCCL, queued on the current stream like any kernel.
#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/collectives.hpp"
#include "numcore/vendor.hpp"

namespace numcore::cuda {

[[nodiscard]] VendorLibrary describe_nccl();

/// Whether the library is there, and the calling thread's policy allows it. The functions below need that.
[[nodiscard]] bool has_nccl();

/// One member makes the name of a group, and then all join it at once, each with a CUDA backend of its own.
[[nodiscard]] NcclId new_nccl_id(Backend& backend);
[[nodiscard]] std::unique_ptr<Collectives> join_nccl(Backend& backend, const NcclId& id, int rank, int ranks);

}  // namespace numcore::cuda

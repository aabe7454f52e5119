#include "backend/cuda/nccl_api.hpp"

#include "backend/cuda/toolkit.hpp"
#include "core/format.hpp"

namespace numcore::cuda::nccl {

VendorRow Api::row() {
  return {.name = "NCCL",
          .backend = DeviceKind::cuda,
          .variable = "NUMCORE_NCCL",
          .files = {"libnccl.so.2"},
          .folders = toolkit_folders(),
          .required = {{"ncclGetVersion", get_version},
                       {"ncclGetErrorString", error_string},
                       {"ncclGetUniqueId", get_unique_id},
                       {"ncclCommInitRank", init_rank},
                       {"ncclCommDestroy", destroy},
                       {"ncclCommAbort", abort},
                       {"ncclGroupStart", group_start},
                       {"ncclGroupEnd", group_end},
                       {"ncclAllReduce", all_reduce},
                       {"ncclReduce", reduce},
                       {"ncclReduceScatter", reduce_scatter},
                       {"ncclBroadcast", broadcast},
                       {"ncclAllGather", all_gather},
                       {"ncclSend", send},
                       {"ncclRecv", receive}},
          .optional = {},
          .accept =
              [this](Origin) {
                int version = 0;
                check(get_version(&version));
                const int major = version < 10'000 ? 1'000 : 10'000;  // The code grew by a digit at 2.9.
                return format("{}.{}.{}", version / major, version % major / 100, version % 100);
              },
          .substitute = "MPI through host memory"};
}

void Api::check(Status status) const {
  if (status != Status::success) fail(ErrorKind::device, "NCCL failed: {}", error_string(status));
}

}  // namespace numcore::cuda::nccl

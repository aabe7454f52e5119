#include "backend/cuda/cusolver_api.hpp"

#include "backend/cuda/api.hpp"
#include "core/format.hpp"

namespace numcore::cuda::solver {

VendorRow Api::row() {
  // Its major version is one behind the toolkit's.
  std::vector<std::string> files{"libcusolver.so.11"};
  if (api().version >= 13000) files.insert(files.begin(), "libcusolver.so.12");
  return {.name = "cuSOLVER",
          .backend = DeviceKind::cuda,
          .variable = "NUMCORE_CUSOLVER",
          .files = files,
          .folders = toolkit_folders(),
          .required = {{"cusolverGetVersion", get_version},
                       {"cusolverDnCreate", create},
                       {"cusolverDnCreateParams", create_options},
                       {"cusolverDnSetStream", set_stream},
                       {"cusolverDnXgetrf_bufferSize", getrf_sizes},
                       {"cusolverDnXgetrf", getrf},
                       {"cusolverDnXpotrf_bufferSize", potrf_sizes},
                       {"cusolverDnXpotrf", potrf},
                       {"cusolverDnXgeqrf_bufferSize", geqrf_sizes},
                       {"cusolverDnXgeqrf", geqrf},
                       {"cusolverDnXsyevd_bufferSize", syevd_sizes},
                       {"cusolverDnXsyevd", syevd}},
          .optional = {},
          .accept = [this](Origin) {
            int version = 0;
            if (get_version(&version) != Status::success) fail(ErrorKind::device, "it does not tell its version");
            return format("{}.{}.{}", version / 1000, version / 100 % 10, version % 100);
          }};
}

}  // namespace numcore::cuda::solver

#include "backend/cuda/cublas_api.hpp"

#include "backend/cuda/api.hpp"
#include "core/format.hpp"

namespace numcore::cuda::lt {

VendorRow Api::row() {
  // A library runs under a driver of its own major version or a later one.
  std::vector<std::string> files{"libcublasLt.so.12"};
  if (api().version >= 13000) files.insert(files.begin(), "libcublasLt.so.13");
  return {.name = "cuBLASLt",
          .backend = DeviceKind::cuda,
          .variable = "NUMCORE_CUBLASLT",
          .files = files,
          .folders = toolkit_folders(),
          .required = {{"cublasLtGetVersion", get_version},
                       {"cublasLtCreate", create},
                       {"cublasLtMatmulDescCreate", create_operation},
                       {"cublasLtMatmulDescSetAttribute", set_operation},
                       {"cublasLtMatmulDescDestroy", destroy_operation},
                       {"cublasLtMatrixLayoutCreate", create_layout},
                       {"cublasLtMatrixLayoutSetAttribute", set_layout},
                       {"cublasLtMatrixLayoutDestroy", destroy_layout},
                       {"cublasLtMatmulPreferenceCreate", create_preference},
                       {"cublasLtMatmulPreferenceSetAttribute", set_preference},
                       {"cublasLtMatmulPreferenceDestroy", destroy_preference},
                       {"cublasLtMatmulAlgoGetHeuristic", get_heuristic},
                       {"cublasLtMatmul", matmul}},
          .optional = {{"cublasLtGetStatusName", get_status_name}},
          .accept = [this](Origin) {
            const std::size_t version = get_version();
            std::string text = format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
            if (version < 120000) fail(ErrorKind::unsupported, "it is version {}, and numcore needs 12", text);
            return text;
          }};
}

}  // namespace numcore::cuda::lt

#include "runtime/vendors.hpp"

#include <array>

#include "backend/cpu/blas.hpp"
#include "backend/cpu/lapack.hpp"
#include "numcore/vendor.hpp"

#if NUMCORE_WITH_CUDA
#include "backend/cuda/cublas.hpp"
#include "backend/cuda/cusolver.hpp"
#include "backend/cuda/nccl.hpp"
#endif

namespace numcore {
namespace {

struct Provider {
  DeviceKind backend;
  VendorLibrary (*describe)();
  std::string_view kernel;
  Primitive primitive;
};

constexpr std::array providers {
  Provider{DeviceKind::cpu, cpu::describe_blas, cpu::blas_kernel, Primitive::matmul},
      Provider{DeviceKind::cpu, cpu::describe_lapack, cpu::lapack_kernel, Primitive::factorize},
#if NUMCORE_WITH_CUDA
      Provider{DeviceKind::cuda, cuda::describe_cublas, cuda::cublas_kernel, Primitive::matmul},
      Provider{DeviceKind::cuda, cuda::describe_cusolver, cuda::cusolver_kernel, Primitive::factorize},
#endif
};

}  // namespace

std::vector<VendorLibrary> vendor_libraries(DeviceKind backend) {
  std::vector<VendorLibrary> libraries;
  for (const Provider& provider : providers) {
    if (provider.backend == backend) libraries.push_back(provider.describe());
  }
#if NUMCORE_WITH_CUDA
  if (backend == DeviceKind::cuda) libraries.push_back(cuda::describe_nccl());  // It stands in for no kernel.
#endif
  return libraries;
}

void add_vendor_kernels(DeviceKind backend, std::vector<diagnostics::KernelInfo>& kernels) {
  for (const Provider& provider : providers) {
    if (provider.backend == backend) {
      kernels.push_back({std::string(provider.kernel), provider.primitive, provider.describe().problem});
    }
  }
}

}  // namespace numcore

#include "backend/cuda/cuda.hpp"

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/cusolver.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "core/format.hpp"

namespace numcore::cuda {

DeviceInfo describe(int index) {
  const Gpu gpu(index);
  DeviceInfo info{.device = Device(DeviceKind::cuda, index), .name = gpu.name(), .memory_bytes = gpu.memory};
  info.properties = {{"architecture", format("sm_{}", gpu.architecture)},
                     {"multiprocessors", format("{}", gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))},
                     {"driver", format("CUDA {}, {}", version_text(api().version), api().library.path())}};
  try {
    const Images images(gpu.architecture, api().version);
    info.properties.push_back({"embedded kernels", images.describe_embedded()});
    info.properties.push_back({"run-time kernels", images.describe_compiler()});
  } catch (const Error& error) {
    info.properties.push_back({"unusable", error.what()});
  }
  return info;
}

int count_devices() {
  int count = 0;
  api().check(api().cuDeviceGetCount(&count), "cuDeviceGetCount");
  if (count == 0) fail(ErrorKind::device, "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  return count;
}

std::unique_ptr<Backend> open(int index) {
  auto driver = std::make_unique<CudaDriver>(Gpu(index));
  CudaDriver& cuda = *driver;
  auto backend = std::make_unique<gpu::GpuBackend>(Device(DeviceKind::cuda, index), std::move(driver),
                                                   make_cublas_accelerator(cuda));
  backend->set_routines(make_cusolver_routines(*backend, cuda));
  return backend;
}

void wait_for_all_streams(Backend& backend) noexcept {
  try {
    const auto& driver = static_cast<CudaDriver&>(static_cast<gpu::GpuBackend&>(backend).driver());
    const CurrentContext current(driver.context());
    CUresult (*synchronize_context)() = nullptr;
    api().library.bind(synchronize_context, "cuCtxSynchronize");
    synchronize_context();
  } catch (const Error&) {
    // After fork, during exit or on a lost device, nothing is running.
  }
}

}  // namespace numcore::cuda

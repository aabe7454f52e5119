#include "backend/cuda/api.hpp"

#include "core/format.hpp"
#include "core/immortal.hpp"

namespace numcore::cuda {
namespace {

SharedLibrary open_driver() {
  try {
    return SharedLibrary({"libcuda.so.1"});
  } catch (const Error& error) {
    fail(ErrorKind::device, "no NVIDIA driver was found ({}); install one, or in a container pass the GPU in",
         error.what());
  }
}

const char* remedy_for(CUresult result) {
  switch (result) {
    // After any of these, every call in the context fails.
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
#if CUDA_VERSION >= 12080
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
    case CUDA_ERROR_EXTERNAL_DEVICE: return "; the device is lost until the process restarts";
    case CUDA_ERROR_CONTEXT_IS_DESTROYED: return "; other code has reset the device, as cudaDeviceReset does";
    case CUDA_ERROR_NOT_INITIALIZED: return "; CUDA cannot be used after fork if the parent had started it";
    case CUDA_ERROR_DEVICE_UNAVAILABLE: return "; another process may have the GPU in exclusive mode, see nvidia-smi";
    case CUDA_ERROR_SYSTEM_NOT_READY: return "; start the driver's daemons, such as nvidia-fabricmanager";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return "; libcuda and the kernel module differ in version, so reboot or reinstall the driver";
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE: return "; take the cuda-compat folder off the library path";
    default: return "";
  }
}

}  // namespace

Api::Api() : library(open_driver()) {
#define NUMCORE_BIND(name) library.bind(name, #name);
  NUMCORE_CUDA_FUNCTIONS(NUMCORE_BIND)
#undef NUMCORE_BIND
#define NUMCORE_BIND(name)            \
  library.bind_optional(name, #name); \
  has_graphs = has_graphs && (name) != nullptr;
  NUMCORE_CUDA_GRAPH_FUNCTIONS(NUMCORE_BIND)
#undef NUMCORE_BIND
  library.bind_optional(cuTensorMapEncodeTiled, "cuTensorMapEncodeTiled");
  library.bind(event_elapsed_time, "cuEventElapsedTime");
  const CUresult result = cuInit(0);
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    fail(ErrorKind::device, "{} is the toolkit's stub, not a driver; take its folder off the library path",
         library.path());
  }
  if (result == CUDA_ERROR_NO_DEVICE) {
    fail(ErrorKind::device, "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  check(result, "cuInit");
  check(cuDriverGetVersion(&version), "cuDriverGetVersion");
  process = {};  // Again, to come after the exit handlers that cuInit registered.
}

std::string Api::describe(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &text) != CUDA_SUCCESS) {
    return format("error {}", static_cast<int>(result));
  }
  return format("{} ({})", name, text);
}

void Api::throw_failure(CUresult result, const char* call) const {
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::memory : ErrorKind::device, "cuda: {} failed: {}{}", call,
       describe(result), remedy_for(result));
}

const Api& api() {
  const Api& loaded = immortal<Api>();
  loaded.process.require_usable("cuda");
  return loaded;
}

std::string version_text(int version) { return format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace numcore::cuda

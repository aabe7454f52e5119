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

}  // namespace

Api::Api() : library(open_driver()) {
#define NUMCORE_BIND(name) library.bind(name, #name);
  NUMCORE_CUDA_FUNCTIONS(NUMCORE_BIND)
#undef NUMCORE_BIND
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
  // The errors numbered from 700 to 719 ruin the context, all but that for a launch with too many registers.
  const bool is_fatal = result >= CUDA_ERROR_ILLEGAL_ADDRESS && result <= CUDA_ERROR_LAUNCH_FAILED &&
                        result != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::memory : ErrorKind::device, "cuda: {} failed: {}{}", call,
       describe(result), is_fatal ? "; the device is lost until the process restarts" : "");
}

const Api& api() {
  const Api& loaded = immortal<Api>();
  loaded.process.require_usable("cuda");
  return loaded;
}

std::string version_text(int version) { return format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace numcore::cuda

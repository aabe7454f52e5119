#include "backend/cuda/driver.hpp"

#include <array>
#include <bit>

#include "core/format.hpp"

namespace numcore::cuda {
namespace {

/// Whether an error of loading a module is about its code, and not about the device.
bool is_refusal(CUresult result) {
  switch (result) {
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND:
    case CUDA_ERROR_SHARED_OBJECT_INIT_FAILED:
    case CUDA_ERROR_NOT_FOUND: return true;
    default: return false;
  }
}

}  // namespace

Gpu::Gpu(int index) : device(DeviceKind::cuda, index) {
  api().check(api().cuDeviceGet(&handle, index), "cuDeviceGet");
  api().check(api().cuDeviceTotalMem_v2(&memory, handle), "cuDeviceTotalMem");
  architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

int Gpu::attribute(CUdevice_attribute which) const {
  int value = 0;
  api().check(api().cuDeviceGetAttribute(&value, which, handle), "cuDeviceGetAttribute");
  return value;
}

std::string Gpu::name() const {
  std::array<char, 256> text{};
  api().check(api().cuDeviceGetName(text.data(), text.size() - 1, handle), "cuDeviceGetName");
  return text.data();
}

CudaDriver::CudaDriver(const Gpu& gpu)
    : api_(api()),
      gpu_(gpu),
      images_(gpu.architecture, api_.version),
      context_(gpu.handle),
      streams_(gpu.device, context_),
      sharing_(gpu.device, gpu.handle, context_, streams_) {
  capabilities_.cuda_architecture = images_.architecture();
  if (images_.allows_hopper() && api_.cuTensorMapEncodeTiled != nullptr) {
    capabilities_.hopper_multiprocessors = gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }
}

CUmodule CudaDriver::load_module(const std::string& image, std::string_view name) const {
  const CurrentContext current(context_);
  std::array<char, 2048> messages{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{messages.data(), std::bit_cast<void*>(messages.size() - 1)};
  CUmodule module = nullptr;
  const CUresult result =
      api_.cuModuleLoadDataEx(&module, image.c_str(), options.size(), options.data(), values.data());
  if (is_refusal(result)) {
    fail(ErrorKind::compile, "cuda: the driver refuses the kernel '{}': {} {}", name, api_.describe(result),
         messages.data());
  }
  api_.check(result, "cuModuleLoadDataEx");
  return module;
}

void CudaDriver::unload_module(CUmodule module) noexcept {
  clean_up_in(context_, [&](const Api& cuda) {
    synchronize();
    cuda.cuModuleUnload(module);
  });
}

std::optional<Address> CudaDriver::acquire(std::size_t size) {
  const CurrentContext current(context_);
  CUdeviceptr pointer = 0;
  const CUresult result = api_.cuMemAlloc_v2(&pointer, size);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return std::nullopt;
  api_.check(result, "cuMemAlloc");
  return Address{pointer};
}

void CudaDriver::release(Block block) noexcept {
  clean_up_in(context_, [&](const Api& cuda) {
    synchronize();
    cuda.cuMemFree_v2(bits(block.address));
  });
}

std::unique_ptr<gpu::Program> CudaDriver::load(const gpu::ProgramRequest& request) {
  auto program = std::make_unique<CudaProgram>();
  program->shared_bytes = static_cast<unsigned int>(request.dynamic_shared_bytes);
  CUmodule module = load_module(images_.image_for(request), request.key);
  try {
    const CurrentContext current(context_);
    api_.check(api_.cuModuleGetFunction(&program->function, module, "kernel_main"), "cuModuleGetFunction");
    if (program->shared_bytes > 0) {
      api_.check(api_.cuFuncSetAttribute(program->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         static_cast<int>(program->shared_bytes)),
                 "cuFuncSetAttribute");
    }
  } catch (const Error&) {
    unload_module(module);
    throw;
  }
  return program;
}

void CudaDriver::launch(const gpu::Program& program, const gpu::Dispatch& dispatch) {
  const auto& loaded = static_cast<const CudaProgram&>(program);
  const CurrentContext current(context_);
  void* parameters = const_cast<std::byte*>(dispatch.parameters);  // The driver only reads them.
  api_.check(api_.cuLaunchKernel(loaded.function, dispatch.groups, 1, 1, dispatch.threads, 1, 1, loaded.shared_bytes,
                                 stream(), &parameters, nullptr),
             "cuLaunchKernel");
}

void CudaDriver::upload(std::span<const std::byte> source, Address destination) {
  const CurrentContext current(context_);
  api_.check(api_.cuMemcpyHtoDAsync_v2(bits(destination), source.data(), source.size(), stream()), "cuMemcpyHtoDAsync");
  // Ordinary memory has been staged by now. Memory that CUDA knows, because it is pinned, is read later.
  unsigned int memory_type = 0;
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* answer = &memory_type;
  const CUresult result =
      api_.cuPointerGetAttributes(1, &attribute, &answer, std::bit_cast<CUdeviceptr>(source.data()));
  if (result != CUDA_SUCCESS || memory_type != 0) streams_.current().synchronize();
}

void CudaDriver::download(Address source, std::span<std::byte> destination) {
  const CurrentContext current(context_);
  api_.check(api_.cuMemcpyDtoHAsync_v2(destination.data(), bits(source), destination.size(), stream()),
             "cuMemcpyDtoHAsync");
  streams_.current().synchronize();
}

}  // namespace numcore::cuda

// gpu::Driver on the CUDA Driver API.

#include <array>
#include <bit>

#include "backend/cuda/api.hpp"
#include "backend/cuda/cuda.hpp"
#include "backend/cuda/images.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

/// What the driver says about one GPU, without opening it.
struct Gpu {
  explicit Gpu(int index) {
    api().check(api().cuDeviceGet(&handle, index), "cuDeviceGet");
    api().check(api().cuDeviceTotalMem_v2(&memory, handle), "cuDeviceTotalMem");
    architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                   attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    api().check(api().cuDeviceGetAttribute(&value, which, handle), "cuDeviceGetAttribute");
    return value;
  }

  [[nodiscard]] std::string name() const {
    std::array<char, 256> text{};
    api().check(api().cuDeviceGetName(text.data(), text.size() - 1, handle), "cuDeviceGetName");
    return text.data();
  }

  CUdevice handle = 0;
  std::size_t memory = 0;
  int architecture = 0;
};

/// Makes a context current for one call. Another that the caller had chosen, as by cudaSetDevice, comes back after.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) : api_(api()) {
    api_.check(api_.cuCtxGetCurrent(&callers_), "cuCtxGetCurrent");
    if (callers_ == context) {
      callers_ = nullptr;
    } else {
      api_.check(api_.cuCtxSetCurrent(context), "cuCtxSetCurrent");
    }
  }
  ~CurrentContext() {
    if (callers_ != nullptr) api_.cuCtxSetCurrent(callers_);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

 private:
  const Api& api_;
  CUcontext callers_ = nullptr;
};

struct CudaProgram final : gpu::Program {
  CUfunction function = nullptr;
  unsigned int shared_bytes = 0;
};

/// It works in the primary context, which it shares with the CUDA runtime, on a stream of its own.
class CudaDriver final : public gpu::Driver {
 public:
  explicit CudaDriver(const Gpu& gpu) : api_(api()), memory_(gpu.memory), images_(gpu.architecture, api_.version) {
    capabilities_.cuda_architecture = images_.architecture();
    api_.check(api_.cuDevicePrimaryCtxRetain(&context_, gpu.handle), "cuDevicePrimaryCtxRetain");
    const CurrentContext current(context_);
    api_.check(api_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
  }

  [[nodiscard]] const gpu::Capabilities& capabilities() const noexcept override { return capabilities_; }
  [[nodiscard]] std::size_t capacity() const override { return memory_; }
  [[nodiscard]] bool has_prebuilt(std::string_view key) const override { return images_.has_embedded(key); }
  [[nodiscard]] bool can_compile() const override { return images_.can_compile(); }

  std::optional<Address> acquire(std::size_t size) override {
    const CurrentContext current(context_);
    CUdeviceptr pointer = 0;
    const CUresult result = api_.cuMemAlloc_v2(&pointer, size);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return std::nullopt;
    api_.check(result, "cuMemAlloc");
    return Address{pointer};
  }

  void release(Block block) noexcept override {
    try {
      const CurrentContext current(context_);
      api_.cuStreamSynchronize(stream_);
      api_.cuMemFree_v2(bits(block.address));
    } catch (const Error&) {
      // After fork, during exit or on a lost device, the memory goes with the process.
    }
  }

  std::unique_ptr<gpu::Program> load(const gpu::ProgramRequest& request) override {
    const std::string image = images_.image_for(request);
    const CurrentContext current(context_);
    std::array<char, 2048> messages{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{messages.data(), std::bit_cast<void*>(messages.size() - 1)};
    CUmodule module = nullptr;
    const CUresult result =
        api_.cuModuleLoadDataEx(&module, image.c_str(), options.size(), options.data(), values.data());
    if (result >= CUDA_ERROR_INVALID_IMAGE && result < CUDA_ERROR_INVALID_HANDLE) {
      fail(ErrorKind::compile, "cuda: the driver refuses the kernel '{}': {} {}", request.key, api_.describe(result),
           messages.data());
    }
    api_.check(result, "cuModuleLoadDataEx");

    auto program = std::make_unique<CudaProgram>();
    api_.check(api_.cuModuleGetFunction(&program->function, module, "kernel_main"), "cuModuleGetFunction");
    program->shared_bytes = static_cast<unsigned int>(request.dynamic_shared_bytes);
    if (program->shared_bytes > 0) {
      api_.check(api_.cuFuncSetAttribute(program->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         static_cast<int>(program->shared_bytes)),
                 "cuFuncSetAttribute");
    }
    return program;
  }

  void launch(const gpu::Program& program, const gpu::Dispatch& dispatch) override {
    const auto& loaded = static_cast<const CudaProgram&>(program);
    const CurrentContext current(context_);
    void* parameters = const_cast<std::byte*>(dispatch.parameters);  // The driver only reads them.
    api_.check(api_.cuLaunchKernel(loaded.function, dispatch.groups, 1, 1, dispatch.threads, 1, 1, loaded.shared_bytes,
                                   stream_, &parameters, nullptr),
               "cuLaunchKernel");
  }

  void upload(std::span<const std::byte> source, Address destination) override {
    const CurrentContext current(context_);
    api_.check(api_.cuMemcpyHtoDAsync_v2(bits(destination), source.data(), source.size(), stream_),
               "cuMemcpyHtoDAsync");
    // Ordinary memory has been staged by now. Memory that CUDA knows, because it is pinned, is read later.
    unsigned int memory_type = 0;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void* answer = &memory_type;
    const CUresult result =
        api_.cuPointerGetAttributes(1, &attribute, &answer, std::bit_cast<CUdeviceptr>(source.data()));
    if (result != CUDA_SUCCESS || memory_type != 0) synchronize();
  }

  void download(Address source, std::span<std::byte> destination) override {
    const CurrentContext current(context_);
    api_.check(api_.cuMemcpyDtoHAsync_v2(destination.data(), bits(source), destination.size(), stream_),
               "cuMemcpyDtoHAsync");
    synchronize();
  }

  void synchronize() override {
    const CurrentContext current(context_);
    api_.check(api_.cuStreamSynchronize(stream_), "cuStreamSynchronize");
  }

 private:
  const Api& api_;
  std::size_t memory_;
  Images images_;
  gpu::Capabilities capabilities_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
};

}  // namespace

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
  return std::make_unique<gpu::GpuBackend>(Device(DeviceKind::cuda, index), std::make_unique<CudaDriver>(Gpu(index)));
}

}  // namespace numcore::cuda

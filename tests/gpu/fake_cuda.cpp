#include "fake_cuda.hpp"

#include <bit>
#include <cstdlib>
#include <cstring>

namespace numcore::test {

FakeCuda& fake_cuda() {
  static auto* const state = new FakeCuda();
  return *state;
}

}  // namespace numcore::test

namespace {

using numcore::test::fake_cuda;

thread_local CUcontext current_context = nullptr;

std::map<CUdeviceptr, std::size_t>& blocks() {
  static auto* const sizes = new std::map<CUdeviceptr, std::size_t>();
  return *sizes;
}

template <class Handle>
Handle some_handle() {
  return std::bit_cast<Handle>(&fake_cuda());
}

/// Does the function's work, unless it is set to fail.
template <class Work>
CUresult call(const char* function, Work work) {
  ++fake_cuda().calls;
  const auto failure = fake_cuda().failures.find(function);
  if (failure != fake_cuda().failures.end()) return failure->second;
  work();
  return CUDA_SUCCESS;
}

/// The same for a function that the real driver refuses without a current context.
template <class Work>
CUresult call_in_context(const char* function, Work work) {
  return current_context == some_handle<CUcontext>() ? call(function, work) : CUDA_ERROR_INVALID_CONTEXT;
}

}  // namespace

CUresult cuInit(unsigned int /*flags*/) {
  return call(__func__, [] {});
}
CUresult cuDriverGetVersion(int* version) {
  return call(__func__, [&] { *version = fake_cuda().version; });
}
// NVRTC asks for this whenever a driver is present.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuGetErrorName(CUresult /*error*/, const char** /*name*/) { return CUDA_ERROR_INVALID_VALUE; }
CUresult cuGetErrorString(CUresult /*error*/, const char** /*text*/) { return CUDA_ERROR_INVALID_VALUE; }
CUresult cuDeviceGetCount(int* count) {
  return call(__func__, [&] { *count = fake_cuda().devices; });
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, [&] { *device = ordinal; });
}
CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  return call(__func__, [&] { std::strncpy(name, "Fake GPU", static_cast<std::size_t>(length)); });
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, fake_cuda().architecture / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, fake_cuda().architecture % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 8},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 0x7FFFFFFF},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 65536}};
  return call(__func__, [&] { *value = values.contains(attribute) ? values.at(attribute) : 0; });
}
CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice /*device*/) {
  return call(__func__, [&] { *bytes = fake_cuda().memory; });
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  return call(__func__, [&] { *context = some_handle<CUcontext>(); });
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return call(__func__, [&] { *context = current_context; });
}
CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, [&] { current_context = context; });
}
CUresult cuStreamCreate(CUstream* stream, unsigned int /*flags*/) {
  return call_in_context(__func__, [&] { *stream = some_handle<CUstream>(); });
}
CUresult cuStreamSynchronize(CUstream /*stream*/) {
  return call_in_context(__func__, [] {});
}

CUresult cuMemAlloc_v2(CUdeviceptr* pointer, std::size_t size) {
  if (fake_cuda().allocated + size > fake_cuda().memory) return CUDA_ERROR_OUT_OF_MEMORY;
  return call_in_context(__func__, [&] {
    *pointer = std::bit_cast<CUdeviceptr>(std::aligned_alloc(256, size));
    blocks()[*pointer] = size;
    fake_cuda().allocated += size;
  });
}
CUresult cuMemFree_v2(CUdeviceptr pointer) {
  return call_in_context(__func__, [&] {
    fake_cuda().allocated -= blocks().extract(pointer).mapped();
    std::free(std::bit_cast<void*>(pointer));
  });
}
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr target, const void* source, std::size_t size, CUstream /*stream*/) {
  return call_in_context(__func__, [&] { std::memcpy(std::bit_cast<void*>(target), source, size); });
}
CUresult cuMemcpyDtoHAsync_v2(void* target, CUdeviceptr source, std::size_t size, CUstream /*stream*/) {
  return call_in_context(__func__, [&] { std::memcpy(target, std::bit_cast<const void*>(source), size); });
}
CUresult cuPointerGetAttributes(unsigned int /*count*/, CUpointer_attribute* /*attributes*/, void** /*answers*/,
                                CUdeviceptr /*pointer*/) {
  return call(__func__, [] {});
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned int /*count*/, CUjit_option* /*options*/,
                            void** /*values*/) {
  return call_in_context(__func__, [&] {
    fake_cuda().images.push_back(std::string(static_cast<const char*>(image)).substr(0, 1000));
    *module = some_handle<CUmodule>();
  });
}
CUresult cuModuleUnload(CUmodule /*module*/) {
  return call_in_context(__func__, [] { ++fake_cuda().unloads; });
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  return call_in_context(__func__, [&] { *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0; });
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* /*name*/) {
  return call_in_context(__func__, [&] { *function = some_handle<CUfunction>(); });
}
CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*attribute*/, int /*value*/) {
  return call_in_context(__func__, [] {});
}
CUresult cuLaunchKernel(CUfunction /*function*/, unsigned int /*x*/, unsigned int /*y*/, unsigned int /*z*/,
                        unsigned int /*threads_x*/, unsigned int /*threads_y*/, unsigned int /*threads_z*/,
                        unsigned int /*shared_bytes*/, CUstream /*stream*/, void** /*parameters*/, void** /*extra*/) {
  return call_in_context(__func__, [] { ++fake_cuda().launches; });
}

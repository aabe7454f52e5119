#include "fake_cuda.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <mutex>
#include <optional>

namespace numcore::test {

FakeCuda& fake_cuda() {
  static auto* const state = new FakeCuda();
  return *state;
}

}  // namespace numcore::test

struct CUctx_st {};

namespace {

using numcore::test::fake_cuda;
using numcore::test::FakeKernel;
using numcore::test::FakeWork;
using Clock = FakeWork::Clock;

struct Stream {
  CUcontext context;
  int number;
  Clock clock;
};

struct Event {
  CUcontext context;
  bool timed;
  Clock clock;
  std::size_t time = 0;  ///< A millisecond passes with each launch or copy.
};

struct Allocation {
  CUcontext context;
  std::size_t size;
  CUmemorytype type;
};

struct Graph {
  CUcontext context;
  std::vector<CUgraphNode> nodes;
  std::vector<FakeKernel> kernels;
};

struct Driver {
  std::mutex mutex;
  std::array<CUctx_st, 4> contexts;
  std::uintptr_t handles = 16;
  std::map<CUstream, Stream> streams;
  std::map<CUcontext, Stream> legacy_streams;
  std::map<CUevent, Event> events;
  std::map<CUgraph, Graph> graphs;
  std::map<CUgraphExec, std::pair<CUgraph, Graph>> executables;  ///< Each with the graph that it came from.
  std::map<CUdeviceptr, Allocation> allocations;
  std::map<std::size_t, std::function<void()>> pending;  ///< By place in the list of work.
};

Driver& driver() {
  static auto* const state = new Driver();
  return *state;
}

thread_local CUcontext current_context = nullptr;

template <class Handle>
Handle new_handle() {
  return std::bit_cast<Handle>(++driver().handles);
}

int ordinal_of(CUcontext context) { return static_cast<int>(context - driver().contexts.data()); }

/// Thrown by a function that is called wrongly.
struct Misuse {
  CUresult result;
};

void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
  if (!condition) throw Misuse{otherwise};
}

/// Does the function's work, which may return a result, unless it is set to fail.
template <class Work>
CUresult call(const char* function, Work work) {
  const std::scoped_lock lock(driver().mutex);
  auto& fake = fake_cuda();
  const int number = fake.calls++;
  if (number == fake.failing_call) fake.failed_function = function;
  if (number == fake.failing_call || (fake.failure_is_sticky && !fake.failed_function.empty())) return fake.failure;
  if (const auto failure = fake.failures.find(function); failure != fake.failures.end()) return failure->second;
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return CUDA_SUCCESS;
    } else {
      return work();
    }
  } catch (const Misuse& misuse) {
    fake.misuses.emplace_back(function);
    return misuse.result;
  }
}

/// The same for a function that the real driver refuses without a current context.
template <class Work>
CUresult call_in_context(const char* function, Work work) {
  return call(function, [&] {
    require(std::ranges::any_of(driver().contexts, [](CUctx_st& one) { return &one == current_context; }),
            CUDA_ERROR_INVALID_CONTEXT);
    return work();
  });
}

Stream& stream_of(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) {
    const Stream fresh{current_context, ordinal_of(current_context), {}};
    return driver().legacy_streams.try_emplace(current_context, fresh).first->second;
  }
  require(driver().streams.contains(handle));
  return driver().streams.at(handle);
}

Event& event_of(CUevent handle) {
  require(driver().events.contains(handle));
  return driver().events.at(handle);
}

const std::pair<const CUdeviceptr, Allocation>* allocation_at(CUdeviceptr address) {
  const auto next = driver().allocations.upper_bound(address);
  if (next == driver().allocations.begin()) return nullptr;
  const auto& entry = *std::prev(next);
  return address < entry.first + entry.second.size ? &entry : nullptr;
}

bool is_pinned(const void* pointer) { return allocation_at(std::bit_cast<CUdeviceptr>(pointer)) != nullptr; }

void enqueue(const char* function, CUstream handle, std::function<void()> action) {
  Stream& stream = stream_of(handle);
  require(stream.context == current_context);
  ++stream.clock[stream.number];
  driver().pending.emplace(fake_cuda().work.size(), std::move(action));
  fake_cuda().work.push_back({function, handle, stream.number, stream.clock});
}

void run_up_to(const Clock& clock) {
  for (auto entry = driver().pending.begin(); entry != driver().pending.end();) {
    FakeWork& work = fake_cuda().work[entry->first];
    work.done = work.is_within(clock);
    if (work.done) entry->second();
    entry = work.done ? driver().pending.erase(entry) : std::next(entry);
  }
}

bool is_done(const Clock& clock) {
  return std::ranges::none_of(driver().pending,
                              [&](const auto& one) { return fake_cuda().work[one.first].is_within(clock); });
}

/// A copy that does nothing, and counts as a misuse, if the driver's memory at either end has been freed by then.
void enqueue_copy(const char* function, CUstream stream, CUdeviceptr target, CUdeviceptr source, std::size_t size) {
  const bool both_known = allocation_at(target) != nullptr;
  enqueue(function, stream, [=] {
    if (allocation_at(source) == nullptr || (both_known && allocation_at(target) == nullptr)) {
      fake_cuda().misuses.emplace_back("memory was freed under a copy");
    } else {
      std::memcpy(std::bit_cast<void*>(target), std::bit_cast<const void*>(source), size);
    }
  });
}

std::optional<CUdeviceptr> allocate(std::size_t size, CUmemorytype type, std::size_t& total) {
  if (total + size > fake_cuda().memory) return std::nullopt;
  const auto pointer = std::bit_cast<CUdeviceptr>(std::aligned_alloc(256, (size + 255) / 256 * 256));
  driver().allocations[pointer] = {current_context, size, type};
  total += size;
  return pointer;
}

void release(CUdeviceptr pointer, std::size_t& total) {
  require(driver().allocations.contains(pointer), CUDA_ERROR_INVALID_VALUE);
  total -= driver().allocations.extract(pointer).mapped().size;
  std::free(std::bit_cast<void*>(pointer));
}

FakeKernel kernel_of(CUfunction function, unsigned int groups, void** parameters) {
  FakeKernel kernel{function, groups, {}, {}};
  if (fake_cuda().keeps_parameters) {
    kernel.words.resize(6);  // No block is shorter.
    std::memcpy(kernel.words.data(), parameters[0], kernel.words.size() * sizeof(std::uint64_t));
  }
  return kernel;
}

FakeKernel kernel_of(const CUDA_KERNEL_NODE_PARAMS_v2& node) {
  require(node.func != nullptr && node.gridDimX > 0 && node.gridDimY == 1 && node.gridDimZ == 1 && node.blockDimX > 0 &&
              node.blockDimY == 1 && node.blockDimZ == 1 && node.kernelParams != nullptr && node.extra == nullptr &&
              node.kern == nullptr && node.ctx == nullptr,
          CUDA_ERROR_INVALID_VALUE);
  return kernel_of(node.func, node.gridDimX, node.kernelParams);
}

std::size_t position_of(const Graph& graph, CUgraphNode node) {
  const auto found = std::ranges::find(graph.nodes, node);
  require(found != graph.nodes.end(), CUDA_ERROR_INVALID_VALUE);
  return static_cast<std::size_t>(found - graph.nodes.begin());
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
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call(__func__, [&] {
    *context = &driver().contexts.at(static_cast<std::size_t>(device));
    ++fake_cuda().context_shares;
  });
}
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice /*device*/) {
  return call(__func__, [] { --fake_cuda().context_shares; });
}
CUresult cuDeviceCanAccessPeer(int* possible, CUdevice /*device*/, CUdevice /*peer*/) {
  return call(__func__, [&] { *possible = 1; });
}
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int /*flags*/) {
  return call_in_context(__func__, [&] { require(peer != current_context); });
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return call(__func__, [&] { *context = current_context; });
}
CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, [&] { current_context = context; });
}

CUresult cuStreamCreate(CUstream* stream, unsigned int /*flags*/) {
  return call_in_context(__func__, [&] {
    *stream = new_handle<CUstream>();
    driver().streams[*stream] = {current_context, static_cast<int>(driver().handles), {}};
    ++fake_cuda().streams;
  });
}
CUresult cuStreamDestroy_v2(CUstream stream) {
  return call(__func__, [&] {
    require(driver().streams.erase(stream) == 1);
    --fake_cuda().streams;
  });
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call_in_context(__func__, [&] { *context = stream_of(stream).context; });
}
CUresult cuStreamSynchronize(CUstream stream) {
  return call_in_context(__func__, [&] { run_up_to(stream_of(stream).clock); });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned int /*flags*/) {
  return call_in_context(__func__, [&] {
    Clock& clock = stream_of(stream).clock;
    for (const auto& [number, count] : event_of(event).clock) clock[number] = std::max(clock[number], count);
  });
}

CUresult cuEventCreate(CUevent* event, unsigned int flags) {
  return call_in_context(__func__, [&] {
    *event = new_handle<CUevent>();
    driver().events[*event] = {current_context, (flags & CU_EVENT_DISABLE_TIMING) == 0, {}};
    ++fake_cuda().events;
  });
}
CUresult cuEventDestroy_v2(CUevent event) {
  return call(__func__, [&] {
    require(driver().events.erase(event) == 1);
    --fake_cuda().events;
  });
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call_in_context(__func__, [&] {
    require(event_of(event).context == stream_of(stream).context);
    event_of(event).clock = stream_of(stream).clock;
    event_of(event).time = fake_cuda().work.size();
  });
}
CUresult cuEventQuery(CUevent event) {
  return call(__func__, [&] { return is_done(event_of(event).clock) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; });
}
CUresult cuEventSynchronize(CUevent event) {
  return call(__func__, [&] { run_up_to(event_of(event).clock); });
}
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call(__func__, [&] {
    require(event_of(start).timed && event_of(end).timed);
    require(is_done(event_of(end).clock), CUDA_ERROR_NOT_READY);
    *milliseconds = static_cast<float>(event_of(end).time - event_of(start).time);
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* pointer, std::size_t size) {
  return call_in_context(__func__, [&] {
    *pointer = allocate(size, CU_MEMORYTYPE_DEVICE, fake_cuda().allocated).value_or(0);
    return *pointer != 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
  });
}
CUresult cuMemFree_v2(CUdeviceptr pointer) {
  return call_in_context(__func__, [&] { release(pointer, fake_cuda().allocated); });
}
CUresult cuMemHostAlloc(void** pointer, std::size_t size, unsigned int /*flags*/) {
  return call_in_context(__func__, [&] {
    *pointer = std::bit_cast<void*>(allocate(size, CU_MEMORYTYPE_HOST, fake_cuda().pinned).value_or(0));
    return *pointer != nullptr ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
  });
}
CUresult cuMemFreeHost(void* pointer) {
  return call_in_context(__func__, [&] { release(std::bit_cast<CUdeviceptr>(pointer), fake_cuda().pinned); });
}
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr target, const void* source, std::size_t size, CUstream stream) {
  return call_in_context(__func__, [&] {
    if (is_pinned(source)) return enqueue_copy("upload", stream, target, std::bit_cast<CUdeviceptr>(source), size);
    enqueue("upload", stream, [target, staged = std::string(static_cast<const char*>(source), size)] {
      if (allocation_at(target) == nullptr) {
        fake_cuda().misuses.emplace_back("memory was freed under a copy");
      } else {
        std::ranges::copy(staged, std::bit_cast<char*>(target));
      }
    });
  });
}
CUresult cuMemcpyDtoHAsync_v2(void* target, CUdeviceptr source, std::size_t size, CUstream stream) {
  return call_in_context(__func__, [&] {
    enqueue_copy("download", stream, std::bit_cast<CUdeviceptr>(target), source, size);
    if (!is_pinned(target)) run_up_to(stream_of(stream).clock);
  });
}
CUresult cuMemcpyPeerAsync(CUdeviceptr target, CUcontext target_context, CUdeviceptr source, CUcontext source_context,
                           std::size_t size, CUstream stream) {
  return call_in_context(__func__, [&] {
    for (const auto& [address, context] : {std::pair(target, target_context), std::pair(source, source_context)}) {
      require(allocation_at(address) != nullptr && allocation_at(address)->second.context == context);
    }
    enqueue_copy("peer copy", stream, target, source, size);
  });
}
CUresult cuPointerGetAttributes(unsigned int count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr pointer) {
  return call(__func__, [&] {
    const auto* found = allocation_at(pointer);
    if (found == nullptr) return;
    const auto& [start, allocation] = *found;
    for (unsigned int i = 0; i < count; ++i) {
      switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *static_cast<unsigned int*>(answers[i]) = allocation.type; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
          *static_cast<int*>(answers[i]) = ordinal_of(allocation.context);
          break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *static_cast<CUdeviceptr*>(answers[i]) = start; break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *static_cast<std::size_t*>(answers[i]) = allocation.size; break;
        default: require(false, CUDA_ERROR_INVALID_VALUE);
      }
    }
  });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned int /*count*/, CUjit_option* /*options*/,
                            void** /*values*/) {
  return call_in_context(__func__, [&] {
    fake_cuda().images.push_back(std::string(static_cast<const char*>(image)).substr(0, 1000));
    *module = new_handle<CUmodule>();
  });
}
CUresult cuModuleUnload(CUmodule /*module*/) {
  return call_in_context(__func__, [] { ++fake_cuda().unloads; });
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  return call_in_context(__func__, [&] { *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0; });
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* /*name*/) {
  return call_in_context(__func__, [&] { *function = new_handle<CUfunction>(); });
}
CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*attribute*/, int /*value*/) {
  return call_in_context(__func__, [] {});
}
CUresult cuTensorMapEncodeTiled(CUtensorMap* /*map*/, CUtensorMapDataType /*type*/, cuuint32_t rank, void* address,
                                const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* /*steps*/, CUtensorMapInterleave /*interleave*/,
                                CUtensorMapSwizzle /*swizzle*/, CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill /*fill*/) {
  return call_in_context(__func__, [&] {
    require(std::bit_cast<std::uintptr_t>(address) % 16 == 0, CUDA_ERROR_INVALID_VALUE);
    for (cuuint32_t axis = 0; axis < rank; ++axis) {
      require(extents[axis] > 0 && box[axis] > 0 && box[axis] <= 256, CUDA_ERROR_INVALID_VALUE);
      require(axis == 0 || strides[axis - 1] % 16 == 0, CUDA_ERROR_INVALID_VALUE);
    }
  });
}
CUresult cuLaunchKernel(CUfunction function, unsigned int x, unsigned int /*y*/, unsigned int /*z*/,
                        unsigned int /*threads_x*/, unsigned int /*threads_y*/, unsigned int /*threads_z*/,
                        unsigned int /*shared_bytes*/, CUstream stream, void** parameters, void** /*extra*/) {
  return call_in_context(__func__, [&] {
    enqueue("launch", stream, [] {});
    fake_cuda().kernels.push_back(kernel_of(function, x, parameters));
    ++fake_cuda().launches;
  });
}

CUresult cuGraphCreate(CUgraph* graph, unsigned int flags) {
  return call_in_context(__func__, [&] {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE);
    *graph = new_handle<CUgraph>();
    driver().graphs[*graph].context = current_context;
    ++fake_cuda().graphs;
  });
}
CUresult cuGraphDestroy(CUgraph graph) {
  return call(__func__, [&] {
    require(driver().graphs.erase(graph) == 1);
    --fake_cuda().graphs;
  });
}
CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph handle, const CUgraphNode* dependencies, std::size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS_v2* parameters) {
  return call_in_context(__func__, [&] {
    require(driver().graphs.contains(handle) && driver().graphs.at(handle).context == current_context);
    Graph& graph = driver().graphs.at(handle);
    FakeKernel kernel = kernel_of(*parameters);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t position = position_of(graph, dependencies[i]);
      require(std::ranges::count(kernel.after, position) == 0, CUDA_ERROR_INVALID_VALUE);
      kernel.after.push_back(position);
    }
    graph.kernels.push_back(std::move(kernel));
    *node = graph.nodes.emplace_back(new_handle<CUgraphNode>());
  });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return call_in_context(__func__, [&] {
    require(driver().graphs.contains(graph) && flags == 0, CUDA_ERROR_INVALID_VALUE);
    *executable = new_handle<CUgraphExec>();
    driver().executables[*executable] = {graph, driver().graphs.at(graph)};
    ++fake_cuda().graphs;
    ++fake_cuda().instantiations;
  });
}
CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS_v2* parameters) {
  return call_in_context(__func__, [&] {
    require(driver().executables.contains(executable));
    auto& [origin, graph] = driver().executables.at(executable);
    require(driver().graphs.contains(origin), CUDA_ERROR_INVALID_VALUE);
    FakeKernel& old = graph.kernels[position_of(graph, node)];
    FakeKernel kernel = kernel_of(*parameters);
    kernel.after = old.after;
    old = std::move(kernel);
    ++fake_cuda().replaced_nodes;
  });
}
CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call(__func__, [&] {
    require(driver().executables.erase(executable) == 1);
    --fake_cuda().graphs;
  });
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return call_in_context(__func__, [&] {
    require(driver().executables.contains(executable));
    const Graph& graph = driver().executables.at(executable).second;
    require(graph.context == current_context);
    enqueue("graph", stream, [] {});
    fake_cuda().kernels.insert(fake_cuda().kernels.end(), graph.kernels.begin(), graph.kernels.end());
    ++fake_cuda().graph_launches;
  });
}

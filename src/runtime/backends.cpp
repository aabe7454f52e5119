#include "runtime/backends.hpp"

#include <array>
#include <atomic>
#include <mutex>

#include "backend/cpu/cpu.hpp"
#include "core/format.hpp"
#include "core/immortal.hpp"
#include "core/log.hpp"
#include "numcore/memory.hpp"

#if NUMCORE_WITH_CUDA
#include "backend/cuda/cuda.hpp"
#endif
#if NUMCORE_WITH_VULKAN
#include "backend/vulkan/vulkan.hpp"
#endif

namespace numcore {
namespace {

constexpr std::array all_kinds{DeviceKind::cpu, DeviceKind::cuda, DeviceKind::vulkan};
constexpr int most_devices = 64;

/// How to find and open the devices of one kind. `find` throws if there are none.
struct Provider {
  std::vector<DeviceInfo> (*find)();
  std::unique_ptr<Backend> (*open)(int index);
};

Provider provider_of(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::cpu: return {[] { return std::vector{cpu::describe()}; }, [](int) { return cpu::open(); }};
#if NUMCORE_WITH_CUDA
    case DeviceKind::cuda: return {cuda::find_devices, cuda::open};
#endif
#if NUMCORE_WITH_VULKAN
    case DeviceKind::vulkan: return {vulkan::find_devices, vulkan::open};
#endif
    default:
      fail(ErrorKind::device,
           "numcore was built without this backend; configure with -DNUMCORE_{}=ON to learn what it needs",
           kind == DeviceKind::cuda ? "CUDA" : "VULKAN");
  }
}

struct OpenBackends {
  std::mutex mutex;
  std::array<std::atomic<Backend*>, most_devices> by_index{};
};

OpenBackends& open_backends(DeviceKind kind) {
  return immortal<std::array<OpenBackends, all_kinds.size()>>()[static_cast<std::size_t>(kind)];
}

Backend& open(Device device) {
  OpenBackends& opened = open_backends(device.kind());
  const std::scoped_lock lock(opened.mutex);
  const BackendInfo info = backend_info(device.kind());
  if (info.devices.empty()) fail(ErrorKind::device, "{} is not available: {}", device, info.problem);
  const int count = std::min(static_cast<int>(info.devices.size()), most_devices);
  if (device.index() < 0 || device.index() >= count) {
    fail(ErrorKind::device, "there is no device {}: the last {} device is number {}", device, device.kind(), count - 1);
  }
  const auto index = static_cast<std::size_t>(device.index());
  if (opened.by_index[index] == nullptr) {
    opened.by_index[index] = provider_of(device.kind()).open(device.index()).release();
    log(LogLevel::info, "opened {}: {}", device, info.devices[index].name);
  }
  return *opened.by_index[index];
}

}  // namespace

Backend& backend_of(Device device) {
  if (device.index() >= 0 && device.index() < most_devices) {
    const auto& slot = open_backends(device.kind()).by_index[static_cast<std::size_t>(device.index())];
    if (Backend* backend = slot.load(std::memory_order_acquire)) return *backend;
  }
  return open(device);
}

BackendInfo backend_info(DeviceKind kind) {
  try {
    return {.kind = kind, .devices = provider_of(kind).find()};
  } catch (const Error& error) {
    return {.kind = kind, .problem = error.what()};
  }
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> found;
  for (const DeviceKind kind : all_kinds) {
    for (DeviceInfo& device : backend_info(kind).devices) found.push_back(std::move(device));
  }
  return found;
}

void synchronize(Device device) { backend_of(device).synchronize(); }

void synchronize() {
  for (const DeviceKind kind : all_kinds) {
    for (const auto& slot : open_backends(kind).by_index) {
      if (Backend* backend = slot.load(std::memory_order_acquire)) backend->synchronize();
    }
  }
}

bool supports(Device device, DType dtype) { return backend_of(device).supports(dtype); }

MemoryStats memory_stats(Device device) { return backend_of(device).allocator().stats(); }
void reset_peak_memory(Device device) { backend_of(device).allocator().reset_peak(); }
void empty_memory_cache(Device device) { backend_of(device).allocator().empty_cache(); }
void set_memory_cache_limit(std::size_t bytes, Device device) { backend_of(device).allocator().set_cache_limit(bytes); }

std::vector<diagnostics::KernelInfo> diagnostics::kernels(Device device) { return backend_of(device).kernels(); }

}  // namespace numcore

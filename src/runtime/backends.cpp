#include "runtime/backends.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/machine.hpp"
#include "core/fork_safe_mutex.hpp"
#include "core/format.hpp"
#include "core/immortal.hpp"
#include "core/log.hpp"
#include "core/process.hpp"
#include "numcore/memory.hpp"
#include "runtime/vendors.hpp"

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

/// How to find and open the devices of one kind. `count` throws if there are none.
struct Provider {
  int (*count)();
  DeviceInfo (*describe)(int index);
  std::unique_ptr<Backend> (*open)(int index);
};

Provider provider_of(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::cpu:
      return {[] { return 1; }, [](int) { return cpu::describe(); }, [](int) { return cpu::open(); }};
#if NUMCORE_WITH_CUDA
    case DeviceKind::cuda: return {cuda::count_devices, cuda::describe, cuda::open};
#endif
#if NUMCORE_WITH_VULKAN
    case DeviceKind::vulkan: return {vulkan::count_devices, vulkan::describe, vulkan::open};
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
  std::optional<ProcessWatch> opener;  ///< Set before the first GPU is entered above.
  bool half_open = false;              ///< Whether this process was forked while a thread held the mutex.
};

constinit std::array<OpenBackends, all_kinds.size()> all_open_backends;

OpenBackends& open_backends(DeviceKind kind) { return all_open_backends[static_cast<std::size_t>(kind)]; }

// A driver may itself fork as it starts, so fork cannot wait for a GPU to open. It does wait for the CPU.
const int registered = ::pthread_atfork(nullptr, nullptr, [] {
  for (OpenBackends& opened : all_open_backends) {
    opened.half_open = !std::unique_lock(opened.mutex, std::try_to_lock).owns_lock();
  }
});

std::unique_lock<std::mutex> lock_for_opening(DeviceKind kind) {
  if (open_backends(kind).half_open) {
    fail(ErrorKind::device,
         "{} cannot be used after fork: the parent was opening it; use the cpu, or exec a new program", kind);
  }
  return std::unique_lock(open_backends(kind).mutex);
}

Backend& open(Device device) {
  OpenBackends& opened = open_backends(device.kind());
  std::unique_lock<ForkSafeMutex> no_fork;
  if (device.kind() == DeviceKind::cpu) no_fork = std::unique_lock(immortal<ForkSafeMutex>());
  const std::unique_lock lock = lock_for_opening(device.kind());
  try {
    const Provider provider = provider_of(device.kind());
    const int count = std::min(provider.count(), most_devices);
    if (device.index() < 0 || device.index() >= count) {
      fail(ErrorKind::device, "the last {} device is number {}", device.kind(), count - 1);
    }
    std::atomic<Backend*>& slot = opened.by_index[static_cast<std::size_t>(device.index())];
    if (slot == nullptr) {
      std::unique_ptr<Backend> backend = provider.open(device.index());
      if (device.kind() != DeviceKind::cpu && !opened.opener) opened.opener.emplace();
      slot = backend.release();
      log(LogLevel::info, "opened {}", device);
    }
    return *slot;
  } catch (const Error& error) {
    fail(error.kind(), "{} is not available: {}", device, error.what());
  }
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
    const Provider provider = provider_of(kind);
    BackendInfo info{.kind = kind};
    const int count = [&] {
      // Counting GPUs loads their driver.
      const auto lock = kind != DeviceKind::cpu ? lock_for_opening(kind) : std::unique_lock<std::mutex>();
      return provider.count();
    }();
    for (int index = 0; index < count; ++index) info.devices.push_back(provider.describe(index));
    return info;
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
    const OpenBackends& opened = open_backends(kind);
    for (const auto& slot : opened.by_index) {
      Backend* backend = slot.load(std::memory_order_acquire);
      // A forked child has no work on the GPUs that its parent opened.
      if (backend != nullptr && !(opened.opener && opened.opener->is_forked())) backend->synchronize();
    }
  }
}

bool supports(Device device, DType dtype) { return backend_of(device).supports(dtype); }

MemoryStats memory_stats(Device device) { return backend_of(device).allocator().stats(); }
void reset_peak_memory(Device device) { backend_of(device).allocator().reset_peak(); }
void set_memory_cache_limit(std::size_t bytes, Device device) { backend_of(device).allocator().set_cache_limit(bytes); }

void empty_memory_cache(Device device) {
  Backend& backend = backend_of(device);
  backend.allocator().empty_cache();
  if (backend.sharing() != nullptr) backend.sharing()->pinned_allocator().empty_cache();
}

MemoryStats pinned_memory_stats(Device device) {
  Sharing* sharing = backend_of(device).sharing();
  return sharing != nullptr ? sharing->pinned_allocator().stats() : MemoryStats{};
}

int diagnostics::thread_count() { return cpu::thread_count(); }

std::vector<diagnostics::KernelInfo> diagnostics::kernels(Device device) {
  std::vector<KernelInfo> list = backend_of(device).kernels();
  add_vendor_kernels(device.kind(), list);
  return list;
}

}  // namespace numcore

// Loading kernel variants ahead of their first use.

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <fstream>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

#include "backend/cpu/machine.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "core/format.hpp"
#include "numcore/cache.hpp"
#include "runtime/backends.hpp"

namespace numcore::cache {
namespace {

/// In a build without them, the code that names a GPU backend is discarded before it is linked.
constexpr bool has_gpu_backends =
#if NUMCORE_WITH_CUDA || NUMCORE_WITH_VULKAN
    true;
#else
    false;
#endif

/// Null for the CPU.
gpu::GpuBackend* gpu_backend_of(Device device) {
  Backend& backend = backend_of(device);
  return device.kind() == DeviceKind::cpu ? nullptr : static_cast<gpu::GpuBackend*>(&backend);
}

/// Threads of its own, so that the CPU's pool stays free for a program that computes meanwhile.
[[maybe_unused]] void load_all(FunctionRef<void(const gpu::ProgramRequest&)> load,
                               const std::vector<gpu::ProgramRequest>& requests, const WarmOptions& options) {
  std::mutex mutex;
  std::size_t started = 0;
  std::size_t done = 0;
  std::exception_ptr failure;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    try {
      while (started < requests.size() && !failure) {
        const gpu::ProgramRequest& request = requests[started++];
        lock.unlock();
        load(request);
        lock.lock();
        if (options.progress && !failure) options.progress({++done, requests.size(), request.key});
      }
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure) failure = std::current_exception();
    }
  };
  const auto threads = std::min<std::size_t>(options.threads.value_or(cpu::thread_count()), requests.size());
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < threads) helpers.emplace_back(work);
  } catch (const std::system_error&) {
    // The threads that did start do it all.
  }
  work();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

std::vector<std::string> listed_variants(Device device) {
  if (gpu::GpuBackend* backend = gpu_backend_of(device)) {
    if constexpr (has_gpu_backends) return backend->library().listed_keys();
  }
  return {};
}

std::vector<std::string> loaded_variants(Device device) {
  if (gpu::GpuBackend* backend = gpu_backend_of(device)) {
    if constexpr (has_gpu_backends) return backend->library().loaded_keys();
  }
  return {};
}

std::vector<std::string> read_variants(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<std::string> names;
  for (std::string line; std::getline(file, line);) names.push_back(line);
  if (!file.eof()) {
    fail(ErrorKind::io, "cache::read_variants: cannot read {}: {}", path.string(),
         std::generic_category().message(errno));
  }
  return names;
}

WarmReport warm(const WarmOptions& options) {
  if (options.threads && *options.threads < 1) {
    fail(ErrorKind::value, "cache::warm: threads must be at least 1: {}", *options.threads);
  }
  const Device device = options.device ? *options.device : current_device();
  std::set<std::string> names;
  for (const std::string& name : options.variants ? *options.variants : listed_variants(device)) {
    if (!name.empty() && ::fnmatch(options.pattern.c_str(), name.c_str(), 0) == 0) names.insert(name);
  }
  std::vector<gpu::ProgramRequest> requests;
  if (gpu::GpuBackend* backend = gpu_backend_of(device)) {
    if constexpr (has_gpu_backends) {
      for (const std::string& name : names) {
        auto request = gpu::request_named(name);
        if (request && gpu::suits(*request, backend->capabilities())) requests.push_back(std::move(*request));
      }
      load_all([&](const gpu::ProgramRequest& request) { backend->library().preload(request); }, requests, options);
    }
  }
  return {.loaded = requests.size(), .skipped = names.size() - requests.size()};
}

}  // namespace numcore::cache

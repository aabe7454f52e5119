// Choosing a device: by name, automatically, and for a scope.

#include <atomic>
#include <charconv>
#include <utility>

#include "core/environment.hpp"
#include "core/format.hpp"
#include "core/log.hpp"
#include "runtime/backends.hpp"

namespace numcore {
namespace {

thread_local std::optional<Device> scoped_device;

/// A choice that is made once. A static's guard would do, but a child that is forked meanwhile would wait on it
/// forever.
class Remembered {
 public:
  Device get(Device (*choose)()) {
    int code = code_.load(std::memory_order_acquire);
    if (code < 0) {
      const Device chosen = choose();
      if (chosen.index() >= most_indices) return chosen;
      const int fresh = static_cast<int>(chosen.kind()) * most_indices + chosen.index();
      if (code_.compare_exchange_strong(code, fresh)) code = fresh;
    }
    return Device(static_cast<DeviceKind>(code / most_indices), code % most_indices);
  }

 private:
  static constexpr int most_indices = 1 << 16;
  std::atomic<int> code_ = -1;
};

/// The first device of a kind is its best.
Device best_device() {
  for (const DeviceKind kind : {DeviceKind::cuda, DeviceKind::vulkan}) {
    try {
      if (kind == DeviceKind::vulkan) {
        const BackendInfo info = backend_info(kind);
        if (!info.devices.empty() && info.devices.front().software)
          fail(ErrorKind::device, "it has only a software device");
      }
      return backend_of(Device(kind)).allocator().device();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::value) throw;  // A mistyped setting must not quietly mean the CPU.
      log(LogLevel::info, "auto: passing over {}: {}", kind, error.what());
    }
  }
  return {};
}

Device parse_device(std::string_view name) {
  if (name == "auto") {
    static constinit Remembered best;
    return best.get(best_device);
  }
  const std::size_t colon = name.find(':');
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda, DeviceKind::vulkan}) {
    if (name.substr(0, colon) != to_string(kind)) continue;
    if (colon == std::string_view::npos) return Device(kind);
    int index = 0;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + colon + 1, end, index);
    if (error == std::errc() && stop == end && index >= 0) return Device(kind, index);
  }
  fail(ErrorKind::device, "unknown device '{}'; use cpu, cuda, cuda:N, vulkan, vulkan:N or auto", name);
}

Device default_device() {
  try {
    return parse_device(environment("NUMCORE_DEVICE").value_or("auto"));
  } catch (const Error& error) {
    fail(error.kind(), "NUMCORE_DEVICE: {}", error.what());
  }
}

}  // namespace

Device::Device(std::string_view name) : Device(parse_device(name)) {}

Device current_device() {
  if (scoped_device) return *scoped_device;
  static constinit Remembered fallback;
  return fallback.get(default_device);
}

DeviceScope::DeviceScope(Device device)
    : outer_(std::exchange(scoped_device, backend_of(device).allocator().device())) {}

DeviceScope::~DeviceScope() { scoped_device = outer_; }

}  // namespace numcore

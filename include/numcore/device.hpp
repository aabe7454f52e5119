// Where tensors live and operations run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/api.hpp"
#include "numcore/dtype.hpp"

namespace numcore {

enum class DeviceKind : std::uint8_t { cpu, cuda, vulkan };

/// "cpu", "cuda" or "vulkan".
[[nodiscard]] NUMCORE_API std::string_view to_string(DeviceKind kind) noexcept;

/// The name of a device. Whether it exists is found out at its first use.
class NUMCORE_API Device {
 public:
  /// The CPU.
  constexpr Device() noexcept = default;
  constexpr explicit Device(DeviceKind kind, int index = 0) noexcept : kind_(kind), index_(index) {}

  /// From "cpu", "cuda", "cuda:1", "vulkan", "vulkan:0" or "auto": CUDA, else a hardware Vulkan device, else the CPU.
  Device(std::string_view name);
  Device(const char* name) : Device(std::string_view(name != nullptr ? name : "")) {}
  Device(std::nullptr_t) = delete;
  Device(const std::string& name) : Device(std::string_view(name)) {}

  [[nodiscard]] constexpr DeviceKind kind() const noexcept { return kind_; }
  [[nodiscard]] constexpr int index() const noexcept { return index_; }

  friend constexpr bool operator==(Device, Device) noexcept = default;

 private:
  DeviceKind kind_ = DeviceKind::cpu;
  int index_ = 0;
};

/// As "cpu" or "cuda:0".
[[nodiscard]] NUMCORE_API std::string to_string(Device device);
NUMCORE_API std::ostream& operator<<(std::ostream& stream, Device device);

/// Where this thread makes new tensors: its innermost `DeviceScope`, else `NUMCORE_DEVICE`, else "auto".
[[nodiscard]] NUMCORE_API Device current_device();

/// Sets this thread's current device until the scope ends. A device that cannot be opened is a `device` error.
class NUMCORE_API DeviceScope {
 public:
  [[nodiscard]] explicit DeviceScope(Device device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  std::optional<Device> outer_;
};

/// Waits for all streams of `device`, then throws any error that this thread's kernels recorded there.
NUMCORE_API void synchronize(Device device);
/// The same for every device in use.
NUMCORE_API void synchronize();

/// Whether tensors of `dtype` can be computed on `device`. Only `f64` and `c128` can be missing, on Vulkan.
[[nodiscard]] NUMCORE_API bool supports(Device device, DType dtype);

/// A named fact, for people to read.
struct Property {
  std::string name;
  std::string value;
};

struct DeviceInfo {
  Device device = {};
  std::string name = {};
  std::size_t memory_bytes = 0;
  /// A GPU API that runs on the CPU, as lavapipe does. "auto" never picks one.
  bool software = false;
  std::vector<Property> properties = {};
};

struct BackendInfo {
  DeviceKind kind = DeviceKind::cpu;
  std::vector<DeviceInfo> devices = {};
  /// If there are no devices: why, and what to do about it.
  std::string problem = {};
};

/// Looks for the devices of one backend. It loads that backend's driver, and reports a failure without throwing.
[[nodiscard]] NUMCORE_API BackendInfo backend_info(DeviceKind kind);
/// Every usable device of every backend, the CPU first.
[[nodiscard]] NUMCORE_API std::vector<DeviceInfo> devices();

}  // namespace numcore

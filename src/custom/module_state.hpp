// The inside of a Module: its source, and its code on each device that it has run on.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "backend/gpu/user_code.hpp"

namespace numcore {

namespace gpu {
class GpuBackend;
}  // namespace gpu

class detail::ModuleState {
 public:
  explicit ModuleState(gpu::UserSource source);

  struct OnDevice {
    Device device;
    gpu::GpuBackend& backend;
    std::shared_ptr<const gpu::UserCode> code;
    std::unique_ptr<gpu::LoadedCode> loaded;
  };

  [[nodiscard]] const std::string& name() const noexcept { return source_.options.name; }
  /// As it was compiled when the module was made.
  [[nodiscard]] const gpu::UserCode& code() const noexcept { return *code_; }
  /// Compiled and loaded at the first call. Thread-safe.
  [[nodiscard]] const OnDevice& on(Device device);

 private:
  [[nodiscard]] bool runs_on(DeviceKind kind) const noexcept;
  void require_runs_on(Device device) const;

  gpu::UserSource source_;
  std::optional<Device> first_device_;
  std::shared_ptr<const gpu::UserCode> code_;
  std::mutex mutex_;
  std::deque<OnDevice> devices_;
};

}  // namespace numcore

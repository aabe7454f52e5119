#include "custom/module_state.hpp"

#include <algorithm>

#include "backend/gpu/gpu_backend.hpp"
#include "core/format.hpp"
#include "runtime/backends.hpp"

namespace numcore {
namespace {

using gpu::Language;

gpu::GpuBackend& gpu_backend_of(Device device) { return static_cast<gpu::GpuBackend&>(backend_of(device)); }

std::shared_ptr<const gpu::UserCode> compile(DeviceKind kind, const gpu::UserSource& source,
                                             [[maybe_unused]] gpu::Driver* driver) {
#if NUMCORE_WITH_CUDA
  if (kind == DeviceKind::cuda) return cuda::compile(source, driver);
#endif
#if NUMCORE_WITH_VULKAN
  if (kind == DeviceKind::vulkan) return vulkan::compile(source, driver);
#endif
  fail(ErrorKind::unsupported, "{}: numcore was built without the {} backend", source.options.name, kind);
}

}  // namespace

detail::ModuleState::ModuleState(gpu::UserSource source)
    : source_(std::move(source)), first_device_(source_.options.device) {
  const bool names_architecture = source_.options.architecture.has_value();
  if (first_device_) {
    require_runs_on(*first_device_);
  } else if (!names_architecture && runs_on(current_device().kind())) {
    first_device_ = current_device();
  }
  if (first_device_) {
    code_ = compile(first_device_->kind(), source_, &gpu_backend_of(*first_device_).driver());
  } else {
    const bool prefers_vulkan =
        source_.language != Language::portable || (NUMCORE_WITH_VULKAN != 0 && !names_architecture);
    code_ = compile(runs_on(DeviceKind::vulkan) && prefers_vulkan ? DeviceKind::vulkan : DeviceKind::cuda, source_,
                    nullptr);
  }
}

const detail::ModuleState::OnDevice& detail::ModuleState::on(Device device) {
  require_runs_on(device);
  gpu::GpuBackend& backend = gpu_backend_of(device);
  backend.require_unforked();
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(devices_, device, &OnDevice::device);
  if (found != devices_.end()) return *found;
  const auto code = device == first_device_ ? code_ : compile(device.kind(), source_, &backend.driver());
  return devices_.emplace_back(OnDevice{device, backend, code, code->load(backend.driver())});
}

bool detail::ModuleState::runs_on(DeviceKind kind) const noexcept {
  if (source_.language == Language::portable) return kind != DeviceKind::cpu;
  return kind == (source_.language == Language::cuda || source_.language == Language::ptx ? DeviceKind::cuda
                                                                                          : DeviceKind::vulkan);
}

void detail::ModuleState::require_runs_on(Device device) const {
  if (runs_on(device.kind())) return;
  const char* kinds = source_.language == Language::portable ? "cuda or vulkan"
                      : runs_on(DeviceKind::cuda)            ? "cuda"
                                                             : "vulkan";
  fail(ErrorKind::device, "{} runs on {}, not on {}", name(), kinds, device);
}

}  // namespace numcore

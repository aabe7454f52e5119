#include "backend/vulkan/driver.hpp"

#include "backend/gpu/gpu_backend.hpp"
#include "backend/vulkan/vulkan.hpp"

namespace numcore::vulkan {
namespace {

struct DrainOnDestruction {
  VulkanDriver* driver = nullptr;

  ~DrainOnDestruction() {
    try {
      driver->synchronize();
    } catch (const std::exception&) {
      // After fork, or on a lost device, nothing is running.
    }
  }
};

}  // namespace

std::optional<Address> VulkanDriver::acquire(std::size_t size) {
  require_usable();
  return heap_.acquire(size);
}

void VulkanDriver::release(Block block) noexcept {
  try {
    require_usable();
    if (auto emptied = heap_.release(block)) queue_.destroy_when_idle(std::move(*emptied));
  } catch (const std::exception&) {
    // After fork, during exit or on a lost device, the memory goes with the process.
  }
}

std::unique_ptr<gpu::Program> VulkanDriver::load(const gpu::ProgramRequest& request) {
  require_usable();
  return pipelines_.build(request);
}

void VulkanDriver::launch(const gpu::Program& program, const gpu::Dispatch& dispatch) {
  require_usable();
  queue_.dispatch(static_cast<const Pipeline&>(program), dispatch);
  drain_at_thread_end();
}

void VulkanDriver::launch_all(gpu::KeptLaunches launches) {
  require_usable();
  queue_.dispatch_all(launches);
  drain_at_thread_end();
}

// A submission between the first reading and the kernel would count as the kernel's time.
std::shared_ptr<const EventState> VulkanDriver::take_time(gpu::Moment moment) {
  return moment == gpu::Moment::before ? unsubmitted_time(name_, queue_) : default_stream_->record(Timed::yes);
}

void VulkanDriver::record(const gpu::Footprint& footprint, std::uint64_t groups,
                          FunctionRef<void(VkCommandBuffer)> write) {
  require_usable();
  queue_.record(footprint, groups, write);
  drain_at_thread_end();
}

// A software driver compiles on a thread of its own, which hangs or crashes if exit handlers run meanwhile. Only a
// thread's own destructors are sure to come before those, so a thread waits for its work when it ends.
void VulkanDriver::drain_at_thread_end() {
  if (device_.adapter.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return;
  thread_local DrainOnDestruction at_thread_end;
  at_thread_end.driver = this;
}

void VulkanDriver::upload(std::span<const std::byte> source, Address destination) {
  require_usable();
  queue_.upload(source, destination, heap_.locate(destination));
}

void VulkanDriver::download(Address source, std::span<std::byte> destination) {
  require_usable();
  queue_.download(source, heap_.locate(source), destination);
}

void VulkanDriver::synchronize() {
  require_usable();
  queue_.finish();
}

std::unique_ptr<Backend> open(int index) {
  const Device device(DeviceKind::vulkan, index);
  auto driver = std::make_unique<VulkanDriver>(device, adapters().at(static_cast<std::size_t>(index)));
  return std::make_unique<gpu::GpuBackend>(device, std::move(driver));
}

}  // namespace numcore::vulkan

// gpu::Driver on Vulkan.

#include "backend/gpu/gpu_backend.hpp"
#include "backend/vulkan/queue.hpp"
#include "backend/vulkan/vulkan.hpp"

namespace numcore::vulkan {
namespace {

class VulkanDriver final : public gpu::Driver {
 public:
  explicit VulkanDriver(const Adapter& adapter)
      : device_(adapter), heap_(device_), pipelines_(device_), queue_(device_) {}

  [[nodiscard]] const gpu::Capabilities& capabilities() const noexcept override { return device_.adapter.capabilities; }
  [[nodiscard]] std::size_t capacity() const override { return device_.adapter.device_memory; }
  [[nodiscard]] bool has_prebuilt(std::string_view /*key*/) const override { return false; }
  [[nodiscard]] bool can_compile() const override { return true; }

  std::optional<Address> acquire(std::size_t size) override {
    require_usable();
    return heap_.acquire(size);
  }

  void release(Block block) noexcept override {
    try {
      require_usable();
      if (const auto emptied = heap_.release(block)) queue_.finish();
    } catch (const std::exception&) {
      // After fork, during exit or on a lost device, the memory goes with the process.
    }
  }

  std::unique_ptr<gpu::Program> load(const gpu::ProgramRequest& request) override {
    require_usable();
    return pipelines_.build(request);
  }

  void launch(const gpu::Program& program, const gpu::Dispatch& dispatch) override {
    require_usable();
    queue_.dispatch(static_cast<const Pipeline&>(program), dispatch);
    // A software driver compiles on a thread of its own, which hangs or crashes if exit handlers run meanwhile. Only
    // a thread's own destructors are sure to come before those, so a thread waits for its work when it ends.
    if (device_.adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
      thread_local DrainOnDestruction at_thread_end;
      at_thread_end.driver = this;
    }
  }

  void upload(std::span<const std::byte> source, Address destination) override {
    require_usable();
    queue_.upload(source, destination, heap_.locate(destination));
  }

  void download(Address source, std::span<std::byte> destination) override {
    require_usable();
    queue_.download(source, heap_.locate(source), destination);
  }

  void synchronize() override {
    require_usable();
    queue_.finish();
  }

 private:
  struct DrainOnDestruction {
    VulkanDriver* driver = nullptr;

    ~DrainOnDestruction() {
      try {
        driver->require_usable();
        driver->queue_.finish();
      } catch (const std::exception&) {
        // After fork, or on a lost device, nothing is running.
      }
    }
  };

  void require_usable() const { process_.require_usable("vulkan"); }

  LogicalDevice device_;
  Heap heap_;
  PipelineFactory pipelines_;
  Queue queue_;
  ProcessWatch process_;
};

}  // namespace

std::unique_ptr<Backend> open(int index) {
  auto driver = std::make_unique<VulkanDriver>(adapters().at(static_cast<std::size_t>(index)));
  return std::make_unique<gpu::GpuBackend>(Device(DeviceKind::vulkan, index), std::move(driver));
}

}  // namespace numcore::vulkan

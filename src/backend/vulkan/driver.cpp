// gpu::Driver on Vulkan.

#include <cstdlib>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/vulkan/queue.hpp"
#include "backend/vulkan/vulkan.hpp"
#include "core/immortal.hpp"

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

  void drain() noexcept {
    try {
      if (!process_.is_forked()) queue_.drain();
    } catch (const std::exception&) {
      // A lost device has nothing left running.
    }
  }

 private:
  void require_usable() const { process_.require_usable("vulkan"); }

  LogicalDevice device_;
  Heap heap_;
  PipelineFactory pipelines_;
  Queue queue_;
  ProcessWatch process_;
};

/// A driver's threads crash if they are still working when its own exit handlers run, so submitted work is waited for.
class DrainAtExit {
 public:
  void add(VulkanDriver& driver) {
    const std::scoped_lock lock(mutex_);
    drivers_.push_back(&driver);
    static_cast<void>(std::atexit([] { immortal<DrainAtExit>().drain(); }));
  }

 private:
  void drain() {
    const std::scoped_lock lock(mutex_);
    for (VulkanDriver* driver : std::exchange(drivers_, {})) driver->drain();
  }

  std::mutex mutex_;
  std::vector<VulkanDriver*> drivers_;
};

}  // namespace

std::unique_ptr<Backend> open(int index) {
  auto driver = std::make_unique<VulkanDriver>(adapters().at(static_cast<std::size_t>(index)));
  VulkanDriver& opened = *driver;
  auto backend = std::make_unique<gpu::GpuBackend>(Device(DeviceKind::vulkan, index), std::move(driver));
  immortal<DrainAtExit>().add(opened);
  return backend;
}

}  // namespace numcore::vulkan

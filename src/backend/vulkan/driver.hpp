// gpu::Driver on Vulkan.
#pragma once

#include "backend/vulkan/queue.hpp"
#include "backend/vulkan/stream.hpp"

namespace numcore::vulkan {

class VulkanDriver final : public gpu::Driver {
 public:
  VulkanDriver(Device name, const Adapter& adapter)
      : name_(name), device_(adapter), heap_(device_), pipelines_(device_), queue_(device_) {}

  [[nodiscard]] const gpu::Capabilities& capabilities() const noexcept override { return device_.adapter.capabilities; }
  [[nodiscard]] std::size_t capacity() const override { return device_.adapter.device_memory; }
  [[nodiscard]] bool has_prebuilt(std::string_view /*key*/) const override { return false; }
  [[nodiscard]] bool can_compile() const override { return true; }

  std::optional<Address> acquire(std::size_t size) override;
  void release(Block block) noexcept override;
  std::unique_ptr<gpu::Program> load(const gpu::ProgramRequest& request) override;
  void launch(const gpu::Program& program, const gpu::Dispatch& dispatch) override;
  void launch_all(gpu::KeptLaunches launches) override;
  [[nodiscard]] std::shared_ptr<const EventState> take_time(gpu::Moment moment) override;
  void upload(std::span<const std::byte> source, Address destination) override;
  void download(Address source, std::span<std::byte> destination) override;
  void synchronize() override;

  [[nodiscard]] std::shared_ptr<StreamState> default_stream() override { return default_stream_; }
  [[nodiscard]] std::shared_ptr<StreamState> new_stream() override { return vulkan::new_stream(name_, queue_); }

  [[nodiscard]] const LogicalDevice& device() const noexcept { return device_; }
  [[nodiscard]] const PipelineFactory& pipelines() const noexcept { return pipelines_; }
  [[nodiscard]] Heap::Location locate(Address address) { return heap_.locate(address); }

  /// Queues the commands that `write` records, which run `groups` workgroups of any pipeline.
  void record(const gpu::Footprint& footprint, std::uint64_t groups, FunctionRef<void(VkCommandBuffer)> write);

  /// Throws a `device` error after fork and during exit.
  void require_usable() const { process_.require_usable("vulkan"); }

 private:
  void drain_at_thread_end();

  Device name_;
  LogicalDevice device_;
  Heap heap_;
  PipelineFactory pipelines_;
  Queue queue_;
  std::shared_ptr<StreamState> default_stream_ = vulkan::new_stream(name_, queue_);
  ProcessWatch process_;
};

}  // namespace numcore::vulkan

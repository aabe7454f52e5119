// Kernels as compute pipelines.
#pragma once

#include <memory>

#include "backend/vulkan/device.hpp"

namespace numcore::vulkan {

struct Pipeline final : gpu::Program {
  Owned<VkPipeline> handle;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  std::size_t parameter_bytes = 0;
  /// Whether the parameter block is too large for push constants, so that its address is pushed.
  bool spills = false;
};

/// Every pipeline has one layout: push constants and no descriptors. Thread-safe.
class PipelineFactory {
 public:
  explicit PipelineFactory(const LogicalDevice& device);

  [[nodiscard]] std::unique_ptr<Pipeline> build(const gpu::ProgramRequest& request) const;

 private:
  [[nodiscard]] Owned<VkPipeline> compile(const Spirv& spirv) const;

  const LogicalDevice& device_;
  std::uint32_t push_bytes_;
  Owned<VkPipelineLayout> layout_;
};

}  // namespace numcore::vulkan

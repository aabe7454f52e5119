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
  /// The same for any kernel in the dialect, whose SPIR-V was compiled for `spills(parameter_bytes)`.
  [[nodiscard]] std::unique_ptr<Pipeline> build(std::span<const std::uint32_t> words,
                                                std::size_t parameter_bytes) const;
  [[nodiscard]] bool spills(std::size_t parameter_bytes) const noexcept { return parameter_bytes > push_bytes_; }

  /// A pipeline with a layout of its own.
  [[nodiscard]] Owned<VkPipeline> compile(const Spirv& spirv, const char* entry_point, VkPipelineLayout layout) const;

 private:
  const LogicalDevice& device_;
  std::uint32_t push_bytes_;
  Owned<VkPipelineLayout> layout_;
};

}  // namespace numcore::vulkan

#include "backend/vulkan/pipeline.hpp"

#include <algorithm>

#include "backend/gpu/disk_cache.hpp"
#include "backend/vulkan/glsl.hpp"
#include "core/format.hpp"

namespace numcore::vulkan {

PipelineFactory::PipelineFactory(const LogicalDevice& device)
    : device_(device), push_bytes_(std::min(device.adapter.properties.limits.maxPushConstantsSize, 256U)) {
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes_};
  auto info = structure<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  info.pushConstantRangeCount = 1;
  info.pPushConstantRanges = &range;
  layout_ =
      create(device, device.vkCreatePipelineLayout, device.vkDestroyPipelineLayout, info, "vkCreatePipelineLayout");
}

std::unique_ptr<Pipeline> PipelineFactory::build(const gpu::ProgramRequest& request) const {
  const std::string source = source_of(request, device_.adapter.capabilities.has_f64, spills(request.parameter_bytes));
  return build(compile_glsl(request.key, source), request.parameter_bytes);
}

std::unique_ptr<Pipeline> PipelineFactory::build(std::span<const std::uint32_t> words,
                                                 std::size_t parameter_bytes) const {
  auto pipeline = std::make_unique<Pipeline>();
  pipeline->layout = layout_;
  pipeline->parameter_bytes = parameter_bytes;
  pipeline->spills = spills(parameter_bytes);
  pipeline->handle = compile(finish_module(words, device_.adapter.float_modes), "main", layout_);
  return pipeline;
}

// Each pipeline has a cache of its own, saved at once: nothing is left to do at exit, and processes never overwrite
// what another has added.
Owned<VkPipeline> PipelineFactory::compile(const Spirv& spirv, const char* entry_point, VkPipelineLayout layout) const {
  const VkPhysicalDeviceProperties& properties = device_.adapter.properties;
  const gpu::CacheEntry entry{"pipeline",
                              entry_point,
                              properties.deviceName,
                              device_.adapter.driver,
                              gpu::as_text(std::span(properties.pipelineCacheUUID)),
                              gpu::as_text(std::span(spirv.words))};
  const std::optional<std::string> saved = entry.read();
  auto cache_info = structure<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
  cache_info.initialDataSize = saved ? saved->size() : 0;
  cache_info.pInitialData = saved ? saved->data() : nullptr;
  const auto cache = create(device_, device_.vkCreatePipelineCache, device_.vkDestroyPipelineCache, cache_info,
                            "vkCreatePipelineCache");

  auto module_info = structure<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  module_info.codeSize = std::span(spirv.words).size_bytes();
  module_info.pCode = spirv.words.data();
  const auto shader =
      create(device_, device_.vkCreateShaderModule, device_.vkDestroyShaderModule, module_info, "vkCreateShaderModule");

  auto subgroup = structure<VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT>(
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT);
  subgroup.requiredSubgroupSize = cooperative_subgroup_size;
  auto info = structure<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
  info.layout = layout;
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = shader;
  info.stage.pName = entry_point;
  if (spirv.uses_cooperative_matrices) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    if (device_.adapter.chooses_subgroup_size) info.stage.pNext = &subgroup;
  }
  VkPipeline handle = VK_NULL_HANDLE;
  check(device_.vkCreateComputePipelines(device_.handle, cache, 1, &info, nullptr, &handle),
        "vkCreateComputePipelines");
  Owned pipeline(device_, handle, device_.vkDestroyPipeline);

  std::size_t size = 0;
  if (!saved && device_.vkGetPipelineCacheData(device_.handle, cache, &size, nullptr) == VK_SUCCESS) {
    std::string data(size, '\0');
    if (device_.vkGetPipelineCacheData(device_.handle, cache, &size, data.data()) == VK_SUCCESS)
      entry.write(data.substr(0, size));
  }
  return pipeline;
}

}  // namespace numcore::vulkan

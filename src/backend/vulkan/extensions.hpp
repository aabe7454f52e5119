// VK_KHR_cooperative_matrix and VK_KHR_shader_bfloat16, which are newer than the headers that numcore must build with.
// The layouts and numbers are those of the Vulkan specification.
#pragma once

#include "backend/vulkan/api.hpp"

namespace numcore::vulkan {

struct CooperativeMatrixFeatures {
  static constexpr const char* extension = "VK_KHR_cooperative_matrix";
  VkStructureType sType = static_cast<VkStructureType>(1000506000);
  void* pNext = nullptr;
  VkBool32 cooperativeMatrix = VK_FALSE;
  VkBool32 cooperativeMatrixRobustBufferAccess = VK_FALSE;
};

struct Bfloat16Features {
  static constexpr const char* extension = "VK_KHR_shader_bfloat16";
  VkStructureType sType = static_cast<VkStructureType>(1000141000);
  void* pNext = nullptr;
  VkBool32 shaderBFloat16Type = VK_FALSE;
  VkBool32 shaderBFloat16DotProduct = VK_FALSE;
  VkBool32 shaderBFloat16CooperativeMatrix = VK_FALSE;
};

enum class ComponentType : std::int32_t { float16 = 0, float32 = 1, bfloat16 = 1000141000 };

struct CooperativeMatrixProperties {
  static constexpr std::int32_t subgroup_scope = 3;
  VkStructureType sType = static_cast<VkStructureType>(1000506001);
  void* pNext = nullptr;
  std::uint32_t MSize = 0;
  std::uint32_t NSize = 0;
  std::uint32_t KSize = 0;
  ComponentType AType{};
  ComponentType BType{};
  ComponentType CType{};
  ComponentType ResultType{};
  VkBool32 saturatingAccumulation = VK_FALSE;
  std::int32_t scope = 0;
};

using GetCooperativeMatrixProperties = VkResult(VKAPI_PTR*)(VkPhysicalDevice, std::uint32_t*,
                                                            CooperativeMatrixProperties*);

}  // namespace numcore::vulkan

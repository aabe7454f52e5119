// The physical devices, and what each can do.
#pragma once

#include <string>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "backend/vulkan/api.hpp"
#include "backend/vulkan/spirv.hpp"

namespace numcore::vulkan {

/// The subgroup size that the cooperative-matrix kernel is written for.
inline constexpr std::uint32_t cooperative_subgroup_size = 32;

/// What a device is opened with: all that it offers of what a compute shader can use, since a user's may.
struct ShaderFeatures {
  VkPhysicalDeviceFeatures features10{};
  VkPhysicalDeviceVulkan11Features features11{};
  VkPhysicalDeviceVulkan12Features features12{};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics{};
  bool has_float_atomics = false;
  VkSubgroupFeatureFlags subgroup_operations = 0;
};

struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::string driver;
  std::size_t device_memory = 0;
  std::size_t largest_allocation = 0;
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;  ///< Zero if that queue has no clock.
  gpu::Capabilities capabilities;
  std::vector<FloatMode> float_modes;
  ShaderFeatures shader_features;
  std::uint32_t pushed_descriptors = 0;  ///< The most that a pipeline can have.
  /// Whether a pipeline must ask for its subgroup size, because the device has several.
  bool chooses_subgroup_size = false;
  bool is_portability_subset = false;
};

/// The devices that have all that numcore needs: discrete GPUs, then integrated ones, software last.
/// If there are none, a `device` error says what each lacks.
[[nodiscard]] const std::vector<Adapter>& adapters();

}  // namespace numcore::vulkan

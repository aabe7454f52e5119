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

struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::string driver;
  std::size_t device_memory = 0;
  std::size_t largest_allocation = 0;
  std::uint32_t queue_family = 0;
  gpu::Capabilities capabilities;
  std::vector<FloatMode> float_modes;
  /// Whether a pipeline must ask for its subgroup size, because the device has several.
  bool chooses_subgroup_size = false;
  bool is_portability_subset = false;
};

/// The devices that have all that numcore needs: discrete GPUs, then integrated ones, software last.
/// If there are none, a `device` error says what each lacks.
[[nodiscard]] const std::vector<Adapter>& adapters();

}  // namespace numcore::vulkan

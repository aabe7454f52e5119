// The Vulkan API, from the loader, libvulkan.so.1.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <vector>

#include "backend/shared_library.hpp"
#include "core/process.hpp"

namespace numcore::vulkan {

#define NUMCORE_INSTANCE_FUNCTIONS(X)         \
  X(vkEnumeratePhysicalDevices)               \
  X(vkEnumerateDeviceExtensionProperties)     \
  X(vkGetPhysicalDeviceProperties)            \
  X(vkGetPhysicalDeviceProperties2)           \
  X(vkGetPhysicalDeviceFeatures2)             \
  X(vkGetPhysicalDeviceMemoryProperties)      \
  X(vkGetPhysicalDeviceQueueFamilyProperties) \
  X(vkCreateDevice)                           \
  X(vkGetDeviceProcAddr)

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NUMCORE_DECLARE_VULKAN(name) PFN_##name name = nullptr;

/// The process's one instance.
struct Instance {
  Instance();

  /// A function of the instance; null if it has none of that name.
  template <class Function>
  [[nodiscard]] Function find(const char* name) const {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(handle, name));
  }

  SharedLibrary library;
  VkInstance handle = VK_NULL_HANDLE;
  NUMCORE_DECLARE_VULKAN(vkGetInstanceProcAddr)
  NUMCORE_INSTANCE_FUNCTIONS(NUMCORE_DECLARE_VULKAN)
  ProcessWatch process;
};

/// If there is no Vulkan, a `device` error says why and what to do; a later call tries again.
[[nodiscard]] const Instance& instance();

[[noreturn]] void throw_failure(VkResult result, const char* call);

/// Throws a `device` or `memory` error if the call failed.
inline void check(VkResult result, const char* call) {
  if (result < VK_SUCCESS) throw_failure(result, call);
}

/// A structure that is zero but for its type and the next in its chain.
template <class Structure>
[[nodiscard]] Structure structure(VkStructureType type, void* next = nullptr) noexcept {
  Structure result{};
  result.sType = type;
  result.pNext = next;
  return result;
}

/// Vulkan's two calls for a list: `query(&count, items)`, first for the count.
template <class Item, class Query>
[[nodiscard]] std::vector<Item> enumerate(Query query, const Item& blank = {}) {
  std::uint32_t count = 0;
  query(&count, static_cast<Item*>(nullptr));
  std::vector<Item> items(count, blank);
  query(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace numcore::vulkan

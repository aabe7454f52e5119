// A logical device, and the objects that belong to one.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "backend/vulkan/adapter.hpp"

namespace numcore::vulkan {

// clang-format off
#define NUMCORE_DEVICE_FUNCTIONS(X)                                                                    \
  X(vkDestroyDevice) X(vkGetDeviceQueue) X(vkQueueSubmit)                                              \
  X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements) X(vkGetBufferDeviceAddress)    \
  X(vkAllocateMemory) X(vkFreeMemory) X(vkBindBufferMemory) X(vkMapMemory)                             \
  X(vkCreateSemaphore) X(vkDestroySemaphore) X(vkWaitSemaphores) X(vkGetSemaphoreCounterValue)         \
  X(vkCreateCommandPool) X(vkDestroyCommandPool) X(vkResetCommandPool) X(vkAllocateCommandBuffers)     \
  X(vkBeginCommandBuffer) X(vkEndCommandBuffer) X(vkCmdPipelineBarrier) X(vkCmdCopyBuffer)             \
  X(vkCmdBindPipeline) X(vkCmdPushConstants) X(vkCmdDispatch) X(vkCmdDispatchBase)                     \
  X(vkCreateShaderModule) X(vkDestroyShaderModule) X(vkCreatePipelineLayout)                           \
  X(vkDestroyPipelineLayout) X(vkCreatePipelineCache) X(vkDestroyPipelineCache)                        \
  X(vkGetPipelineCacheData) X(vkCreateComputePipelines) X(vkDestroyPipeline)                       \
  X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout)                                       \
  X(vkCreateQueryPool) X(vkDestroyQueryPool) X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp)             \
  X(vkGetQueryPoolResults)
// clang-format on

struct LogicalDevice {
  explicit LogicalDevice(const Adapter& chosen);
  ~LogicalDevice();
  LogicalDevice(const LogicalDevice&) = delete;
  LogicalDevice& operator=(const LogicalDevice&) = delete;

  const Adapter& adapter;
  VkDevice handle = VK_NULL_HANDLE;
  NUMCORE_DEVICE_FUNCTIONS(NUMCORE_DECLARE_VULKAN)
  NUMCORE_DECLARE_VULKAN(vkCmdPushDescriptorSetKHR)  ///< Null unless the adapter can push descriptors.
};

/// Owns an object of a device.
template <class Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const LogicalDevice& device, Handle handle, Destroy destroy) noexcept
      : device_(device.handle), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  operator Handle() const noexcept { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

/// Calls one of the vkCreate functions.
template <class Handle, class Info>
[[nodiscard]] Owned<Handle> create(const LogicalDevice& device,
                                   VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                             Handle*),
                                   typename Owned<Handle>::Destroy destroy, const Info& info, const char* what) {
  Handle handle = VK_NULL_HANDLE;
  check(make(device.handle, &info, nullptr, &handle), what);
  return {device, handle, destroy};
}

/// Who reads a buffer's memory most.
enum class Placement : std::uint8_t {
  device,     ///< Kernels; the host cannot map it.
  to_device,  ///< The device, after the host has written it.
  to_host,    ///< The host.
};

/// A buffer with memory of its own.
struct Buffer {
  /// Nothing if memory has run out.
  [[nodiscard]] static std::optional<Buffer> try_create(const LogicalDevice& device, std::size_t size,
                                                        Placement placement);
  /// The same, with a `memory` error.
  [[nodiscard]] static Buffer create(const LogicalDevice& device, std::size_t size, Placement placement);

  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> handle;
  Block block;
  std::byte* mapped = nullptr;
};

}  // namespace numcore::vulkan

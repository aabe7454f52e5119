#include "backend/vulkan/device.hpp"

#include <array>

#include "backend/vulkan/extensions.hpp"
#include "core/format.hpp"

namespace numcore::vulkan {
namespace {

/// The memory properties to try, best first.
std::span<const VkMemoryPropertyFlags> wishes_for(Placement placement) {
  constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  static constexpr std::array<VkMemoryPropertyFlags, 1> device{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  static constexpr std::array to_device{mappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, mappable};
  static constexpr std::array to_host{mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable};
  if (placement == Placement::device) return device;
  return placement == Placement::to_device ? to_device : to_host;
}

/// Whether a call failed for want of memory, which emptying the cache may cure. Any other failure is thrown.
bool runs_out(VkResult result, const char* call) {
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) return true;
  check(result, call);
  return false;
}

std::optional<Owned<VkDeviceMemory>> allocate(const LogicalDevice& device, const VkMemoryRequirements& needs,
                                              Placement placement) {
  auto flags = structure<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  auto info = structure<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags);
  info.allocationSize = needs.size;
  constexpr VkMemoryPropertyFlags need_features =
      VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  const VkPhysicalDeviceMemoryProperties& offered = device.adapter.memory;
  for (const VkMemoryPropertyFlags wish : wishes_for(placement)) {
    // Drivers list the better of two fitting types first.
    for (info.memoryTypeIndex = 0; info.memoryTypeIndex < offered.memoryTypeCount; ++info.memoryTypeIndex) {
      const VkMemoryType& type = offered.memoryTypes[info.memoryTypeIndex];
      if ((needs.memoryTypeBits >> info.memoryTypeIndex & 1) == 0 || (type.propertyFlags & wish) != wish ||
          (type.propertyFlags & need_features) != 0 || offered.memoryHeaps[type.heapIndex].size < needs.size) {
        continue;
      }
      VkDeviceMemory memory = VK_NULL_HANDLE;
      const VkResult result = device.vkAllocateMemory(device.handle, &info, nullptr, &memory);
      if (result == VK_SUCCESS) return Owned(device, memory, device.vkFreeMemory);
      if (result == VK_ERROR_DEVICE_LOST) check(result, "vkAllocateMemory");
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

LogicalDevice::LogicalDevice(const Adapter& chosen) : adapter(chosen) {
  const gpu::Capabilities& wanted = adapter.capabilities;
  ShaderFeatures shader = adapter.shader_features;
  shader.features12.pNext = &shader.features11;
  auto features =
      structure<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &shader.features12);
  features.features = shader.features10;

  std::vector<const char*> extensions;
  const auto enable = [&](auto& link, const char* extension) {
    link.pNext = std::exchange(features.pNext, &link);
    extensions.push_back(extension);
  };
  auto subgroups = structure<VkPhysicalDeviceSubgroupSizeControlFeaturesEXT>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT);
  subgroups.computeFullSubgroups = VK_TRUE;
  subgroups.subgroupSizeControl = adapter.chooses_subgroup_size ? VK_TRUE : VK_FALSE;
  CooperativeMatrixFeatures matrices{.cooperativeMatrix = VK_TRUE};
  Bfloat16Features bfloat16{.shaderBFloat16Type = VK_TRUE, .shaderBFloat16CooperativeMatrix = VK_TRUE};
  if (wanted.cooperative_f16) {
    enable(subgroups, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    enable(matrices, CooperativeMatrixFeatures::extension);
  }
  if (wanted.cooperative_bf16) enable(bfloat16, Bfloat16Features::extension);
  if (shader.has_float_atomics) enable(shader.float_atomics, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  if (adapter.pushed_descriptors > 0) extensions.push_back(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  if (adapter.is_portability_subset) extensions.push_back("VK_KHR_portability_subset");

  const float priority = 1;
  auto queue = structure<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = adapter.queue_family;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto info = structure<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features);
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  check(instance().vkCreateDevice(adapter.handle, &info, nullptr, &handle), "vkCreateDevice");

  // All of these are in Vulkan 1.2, which the adapter has.
#define NUMCORE_BIND(name) name = reinterpret_cast<PFN_##name>(instance().vkGetDeviceProcAddr(handle, #name));
  NUMCORE_DEVICE_FUNCTIONS(NUMCORE_BIND)
  if (adapter.pushed_descriptors > 0) NUMCORE_BIND(vkCmdPushDescriptorSetKHR)
#undef NUMCORE_BIND
}

LogicalDevice::~LogicalDevice() { vkDestroyDevice(handle, nullptr); }

std::optional<Buffer> Buffer::try_create(const LogicalDevice& device, std::size_t size, Placement placement) {
  auto info = structure<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = size;
  info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  Buffer buffer;
  VkBuffer created = VK_NULL_HANDLE;
  if (runs_out(device.vkCreateBuffer(device.handle, &info, nullptr, &created), "vkCreateBuffer")) return std::nullopt;
  buffer.handle = Owned(device, created, device.vkDestroyBuffer);
  VkMemoryRequirements needs{};
  device.vkGetBufferMemoryRequirements(device.handle, buffer.handle, &needs);
  auto memory = allocate(device, needs, placement);
  if (!memory) return std::nullopt;
  buffer.memory = std::move(*memory);
  if (runs_out(device.vkBindBufferMemory(device.handle, buffer.handle, buffer.memory, 0), "vkBindBufferMemory")) {
    return std::nullopt;
  }

  auto address = structure<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
  address.buffer = buffer.handle;
  buffer.block = {Address{device.vkGetBufferDeviceAddress(device.handle, &address)}, size};
  if (placement != Placement::device) {
    void* mapped = nullptr;
    check(device.vkMapMemory(device.handle, buffer.memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
    buffer.mapped = static_cast<std::byte*>(mapped);
  }
  return buffer;
}

Buffer Buffer::create(const LogicalDevice& device, std::size_t size, Placement placement) {
  auto buffer = try_create(device, size, placement);
  if (!buffer) fail(ErrorKind::memory, "vulkan: no memory for a transfer buffer of {}", format_bytes(size));
  return std::move(*buffer);
}

}  // namespace numcore::vulkan

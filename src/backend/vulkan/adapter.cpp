#include "backend/vulkan/adapter.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include "backend/vulkan/extensions.hpp"
#include "backend/vulkan/vulkan.hpp"
#include "core/immortal.hpp"
#include "core/log.hpp"

namespace numcore::vulkan {
namespace {

/// Everything that is asked of one device.
struct Survey {
  explicit Survey(VkPhysicalDevice device)
      : extensions(enumerate<VkExtensionProperties>([&](auto count, auto items) {
          check(instance().vkEnumerateDeviceExtensionProperties(device, nullptr, count, items), "listing extensions");
        })) {
    // A structure may be chained only if its extension exists.
    const auto chain = [&](auto& head, auto& link, const char* extension) {
      if (has(extension)) link.pNext = std::exchange(head.pNext, &link);
    };
    chain(features, subgroup_features, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    chain(properties, subgroups, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    chain(features, matrices, CooperativeMatrixFeatures::extension);
    chain(features, bfloat16, Bfloat16Features::extension);
    chain(features, float_atomics, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    chain(properties, buffers, VK_KHR_MAINTENANCE_4_EXTENSION_NAME);
    chain(properties, pushing, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    instance().vkGetPhysicalDeviceFeatures2(device, &features);
    instance().vkGetPhysicalDeviceProperties2(device, &properties);
  }
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;
  ~Survey() = default;

  [[nodiscard]] bool has(std::string_view extension) const {
    return std::ranges::any_of(extensions, [&](const auto& one) { return one.extensionName == extension; });
  }

  std::vector<VkExtensionProperties> extensions;
  VkPhysicalDeviceVulkan11Features features11 =
      structure<decltype(features11)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  VkPhysicalDeviceVulkan12Features features12 =
      structure<decltype(features12)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features11);
  VkPhysicalDeviceFeatures2 features =
      structure<decltype(features)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features12);
  VkPhysicalDeviceVulkan11Properties properties11 =
      structure<decltype(properties11)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  VkPhysicalDeviceVulkan12Properties properties12 =
      structure<decltype(properties12)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &properties11);
  VkPhysicalDeviceProperties2 properties =
      structure<decltype(properties)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties12);
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroup_features =
      structure<decltype(subgroup_features)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT);
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT subgroups =
      structure<decltype(subgroups)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT);
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics =
      structure<decltype(float_atomics)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
  VkPhysicalDevicePushDescriptorPropertiesKHR pushing =
      structure<decltype(pushing)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR);
  VkPhysicalDeviceMaintenance4PropertiesKHR buffers =
      structure<decltype(buffers)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES_KHR);
  CooperativeMatrixFeatures matrices;
  Bfloat16Features bfloat16;
};

void require(bool present, const char* what) {
  if (!present) fail(ErrorKind::device, "lacks {}", what);
}

/// A family without graphics is the better one, if it has a clock: on NVIDIA's graphics queue fewer workgroups' shared
/// memory fits a multiprocessor, and kernels that use much of it take up to 1.6 times as long.
void choose_queue_family(Adapter& adapter) {
  const auto families = enumerate<VkQueueFamilyProperties>([&](auto count, auto items) {
    instance().vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, count, items);
  });
  const auto computes = [](const VkQueueFamilyProperties& one) { return (one.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; };
  auto found = std::ranges::find_if(families, [&](const VkQueueFamilyProperties& one) {
    return computes(one) && (one.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0 && one.timestampValidBits > 0;
  });
  if (found == families.end()) found = std::ranges::find_if(families, computes);
  require(found != families.end(), "a compute queue");
  adapter.queue_family = static_cast<std::uint32_t>(found - families.begin());
  adapter.timestamp_bits = found->timestampValidBits;
}

std::vector<FloatMode> float_modes(const VkPhysicalDeviceVulkan12Properties& offered) {
  std::vector<FloatMode> modes;
  const auto add = [&](FloatMode::Kind kind, bool usable, VkBool32 for_f32, VkBool32 for_f64) {
    if (usable && for_f32 != VK_FALSE) modes.push_back({kind, 32});
    if (usable && for_f64 != VK_FALSE) modes.push_back({kind, 64});
  };
  add(FloatMode::Kind::preserve_special_values, true, offered.shaderSignedZeroInfNanPreserveFloat32,
      offered.shaderSignedZeroInfNanPreserveFloat64);
  add(FloatMode::Kind::round_to_even, offered.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
      offered.shaderRoundingModeRTEFloat32, offered.shaderRoundingModeRTEFloat64);
  add(FloatMode::Kind::preserve_subnormals,
      offered.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
      offered.shaderDenormPreserveFloat32, offered.shaderDenormPreserveFloat64);
  return modes;
}

/// A structure that is zero but for these members of `offered`.
template <class Features>
Features only(const Features& offered, std::initializer_list<VkBool32 Features::*> members) {
  Features chosen{};
  if constexpr (requires { offered.sType; }) chosen.sType = offered.sType;
  for (const auto member : members) chosen.*member = offered.*member;
  return chosen;
}

ShaderFeatures shader_features(const Survey& survey) {
  using V10 = VkPhysicalDeviceFeatures;
  using V11 = VkPhysicalDeviceVulkan11Features;
  using V12 = VkPhysicalDeviceVulkan12Features;
  using Atomics = VkPhysicalDeviceShaderAtomicFloatFeaturesEXT;
  return {only(survey.features.features, {&V10::shaderInt16, &V10::shaderInt64, &V10::shaderFloat64}),
          only(survey.features11,
               {&V11::storageBuffer16BitAccess, &V11::uniformAndStorageBuffer16BitAccess, &V11::storagePushConstant16,
                &V11::variablePointersStorageBuffer, &V11::variablePointers}),
          only(survey.features12,
               {&V12::bufferDeviceAddress, &V12::timelineSemaphore, &V12::storageBuffer8BitAccess,
                &V12::uniformAndStorageBuffer8BitAccess, &V12::storagePushConstant8, &V12::shaderInt8,
                &V12::shaderFloat16, &V12::shaderBufferInt64Atomics, &V12::shaderSharedInt64Atomics,
                &V12::scalarBlockLayout, &V12::uniformBufferStandardLayout, &V12::shaderSubgroupExtendedTypes,
                &V12::subgroupBroadcastDynamicId, &V12::vulkanMemoryModel, &V12::vulkanMemoryModelDeviceScope}),
          only(survey.float_atomics, {&Atomics::shaderBufferFloat32Atomics, &Atomics::shaderBufferFloat32AtomicAdd,
                                      &Atomics::shaderBufferFloat64Atomics, &Atomics::shaderBufferFloat64AtomicAdd,
                                      &Atomics::shaderSharedFloat32Atomics, &Atomics::shaderSharedFloat32AtomicAdd,
                                      &Atomics::shaderSharedFloat64Atomics, &Atomics::shaderSharedFloat64AtomicAdd}),
          survey.has(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME),
          survey.properties11.subgroupSupportedOperations};
}

void find_cooperative_matrices(const Survey& survey, Adapter& adapter) {
  const auto& sizes = survey.subgroups;
  adapter.chooses_subgroup_size = sizes.minSubgroupSize != sizes.maxSubgroupSize;
  const bool can_choose = survey.subgroup_features.subgroupSizeControl != VK_FALSE &&
                          (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  constexpr VkSubgroupFeatureFlags exchanges = VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const auto list =
      instance().find<GetCooperativeMatrixProperties>("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
  if (list == nullptr || survey.matrices.cooperativeMatrix == VK_FALSE ||
      survey.features12.vulkanMemoryModel == VK_FALSE || survey.features12.shaderFloat16 == VK_FALSE ||
      survey.subgroup_features.computeFullSubgroups == VK_FALSE || sizes.minSubgroupSize > cooperative_subgroup_size ||
      sizes.maxSubgroupSize < cooperative_subgroup_size || (adapter.chooses_subgroup_size && !can_choose) ||
      (survey.properties11.subgroupSupportedOperations & exchanges) != exchanges) {
    return;
  }
  constexpr std::uint32_t largest_slices = 36 * 1024;  // Those of vulkan/gemm_cooperative.comp.
  if (adapter.properties.limits.maxComputeSharedMemorySize < largest_slices) return;
  const auto shapes =
      enumerate<CooperativeMatrixProperties>([&](auto count, auto items) { list(adapter.handle, count, items); });
  const auto offers = [&](ComponentType input) {
    return std::ranges::any_of(shapes, [&](const CooperativeMatrixProperties& one) {
      return one.MSize == 16 && one.NSize == 16 && one.KSize == 16 && one.AType == input && one.BType == input &&
             one.CType == ComponentType::float32 && one.ResultType == ComponentType::float32 &&
             one.scope == CooperativeMatrixProperties::subgroup_scope;
    });
  };
  adapter.capabilities.cooperative_f16 = offers(ComponentType::float16);
  adapter.capabilities.cooperative_bf16 = adapter.capabilities.cooperative_f16 && offers(ComponentType::bfloat16) &&
                                          survey.bfloat16.shaderBFloat16CooperativeMatrix != VK_FALSE;
}

/// Fills in the rest of `adapter`, or throws what it lacks.
void examine(Adapter& adapter) {
  require(adapter.properties.apiVersion >= VK_API_VERSION_1_2, "Vulkan 1.2");
  const Survey survey(adapter.handle);
  require(survey.features12.bufferDeviceAddress != VK_FALSE, "buffer device addresses");
  require(survey.features.features.shaderInt64 != VK_FALSE, "64-bit integers");
  require(survey.features12.storageBuffer8BitAccess != VK_FALSE, "8-bit storage");
  require(survey.features11.storageBuffer16BitAccess != VK_FALSE, "16-bit storage");
  require(survey.features12.timelineSemaphore != VK_FALSE, "timeline semaphores");
  require(adapter.properties.limits.maxComputeWorkGroupSize[0] >= 256 &&
              adapter.properties.limits.maxComputeWorkGroupInvocations >= 256,
          "workgroups of 256 threads");
  require(adapter.properties.limits.maxComputeSharedMemorySize >= 32768, "32 KiB of shared memory");
  choose_queue_family(adapter);

  adapter.driver = format("{} {}", survey.properties12.driverName, survey.properties12.driverInfo);
  adapter.largest_allocation = survey.properties11.maxMemoryAllocationSize;
  if (survey.buffers.maxBufferSize > 0) {
    adapter.largest_allocation = std::min<std::size_t>(adapter.largest_allocation, survey.buffers.maxBufferSize);
  }
  adapter.is_portability_subset = survey.has("VK_KHR_portability_subset");
  adapter.capabilities.has_f64 = survey.features.features.shaderFloat64 != VK_FALSE;
  adapter.capabilities.atomic_f64 = survey.float_atomics.shaderBufferFloat64AtomicAdd != VK_FALSE;
  adapter.float_modes = float_modes(survey.properties12);
  adapter.shader_features = shader_features(survey);
  adapter.pushed_descriptors = survey.pushing.maxPushDescriptors;
  find_cooperative_matrices(survey, adapter);
  instance().vkGetPhysicalDeviceMemoryProperties(adapter.handle, &adapter.memory);
  for (const VkMemoryHeap& heap : std::span(adapter.memory.memoryHeaps, adapter.memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
      adapter.device_memory = std::max<std::size_t>(adapter.device_memory, heap.size);
  }
}

int preference(const Adapter& adapter) {
  switch (adapter.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
    default: return 2;
  }
}

struct UsableAdapters {
  UsableAdapters() {
    std::string refusals;
    for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>([](auto count, auto items) {
           check(instance().vkEnumeratePhysicalDevices(instance().handle, count, items), "vkEnumeratePhysicalDevices");
         })) {
      Adapter adapter;
      adapter.handle = handle;
      instance().vkGetPhysicalDeviceProperties(handle, &adapter.properties);
      try {
        examine(adapter);
        list.push_back(std::move(adapter));
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::memory) throw;  // The device is not at fault, and a later call may succeed.
        log(LogLevel::info, "vulkan: {} {}", adapter.properties.deviceName, error.what());
        refusals += format("{} {}; ", adapter.properties.deviceName, error.what());
      }
    }
    if (list.empty())
      fail(ErrorKind::device, "no usable Vulkan device: {}install or update the GPU's driver", refusals);
    std::ranges::stable_sort(list, {}, preference);
  }

  std::vector<Adapter> list;
};

}  // namespace

const std::vector<Adapter>& adapters() { return immortal<UsableAdapters>().list; }

int count_devices() { return static_cast<int>(adapters().size()); }

DeviceInfo describe(int index) {
  const Adapter& adapter = adapters().at(static_cast<std::size_t>(index));
  const gpu::Capabilities& has = adapter.capabilities;
  const std::uint32_t version = adapter.properties.apiVersion;
  return {.device = Device(DeviceKind::vulkan, index),
          .name = adapter.properties.deviceName,
          .memory_bytes = adapter.device_memory,
          .software = adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
          .properties = {{"driver", format("{}, Vulkan {}.{}", adapter.driver, VK_API_VERSION_MAJOR(version),
                                           VK_API_VERSION_MINOR(version))},
                         {"f64", has.has_f64 ? "yes" : "no"},
                         {"cooperative matrices", has.cooperative_bf16  ? "f16, bf16"
                                                  : has.cooperative_f16 ? "f16"
                                                                        : "none"},
                         {"largest tensor", format_bytes(adapter.largest_allocation)}}};
}

}  // namespace numcore::vulkan

#include "faulty_vulkan.hpp"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <string_view>
#include <type_traits>

namespace numcore::test {

FaultyVulkan& faulty_vulkan() {
  static auto* const state = new FaultyVulkan();
  return *state;
}

namespace {

VkResult injected_result(std::string_view function) {
  FaultyVulkan& state = faulty_vulkan();
  if (state.calls++ == state.failing_call) {
    state.failed_function = function;
    if (!state.loses_device) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  const bool sees_loss = function == "vkQueueSubmit" || function == "vkWaitSemaphores" ||
                         function == "vkGetSemaphoreCounterValue" || function == "vkGetQueryPoolResults";
  return state.loses_device && !state.failed_function.empty() && sees_loss ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

void count_objects(std::string_view function) {
  for (const auto& [verb, change] :
       std::map<std::string_view, int>{{"vkCreate", 1}, {"vkAllocate", 1}, {"vkDestroy", -1}, {"vkFree", -1}}) {
    if (function.starts_with(verb)) faulty_vulkan().alive[std::string(function.substr(verb.size()))] += change;
  }
}

/// One function of the real loader. `Tag` keeps two that have one signature apart.
template <class Function, class Tag>
struct Wrapper;

template <class Result, class... Arguments, class Tag>
struct Wrapper<Result (*)(Arguments...), Tag> {
  static inline Result (*real)(Arguments...) = nullptr;
  static inline const char* name = nullptr;

  static Result call(Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      count_objects(name);
      real(arguments...);
    } else {
      VkResult result = injected_result(name);
      if (result == VK_SUCCESS) result = real(arguments...);
      if (result == VK_SUCCESS) count_objects(name);
      return result;
    }
  }

  static PFN_vkVoidFunction around(PFN_vkVoidFunction function, const char* function_name) {
    real = reinterpret_cast<decltype(real)>(function);
    name = function_name;
    return reinterpret_cast<PFN_vkVoidFunction>(call);
  }
};

PFN_vkVoidFunction wrapped(std::string_view name, PFN_vkVoidFunction real);

PFN_vkGetDeviceProcAddr find_in_real_device = nullptr;

PFN_vkVoidFunction find_in_device(VkDevice device, const char* name) {
  return wrapped(name, find_in_real_device(device, name));
}

PFN_vkVoidFunction wrapped(std::string_view name, PFN_vkVoidFunction real) {
  if (real == nullptr) return nullptr;
  if (name == "vkGetDeviceProcAddr") {
    find_in_real_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(find_in_device);
  }
#define WRAP(function) \
  if (name == #function) return Wrapper<PFN_##function, struct function##_tag>::around(real, #function);
  // clang-format off
  WRAP(vkCreateInstance) WRAP(vkEnumeratePhysicalDevices) WRAP(vkEnumerateDeviceExtensionProperties)
  WRAP(vkCreateDevice) WRAP(vkDestroyDevice) WRAP(vkCreateBuffer) WRAP(vkDestroyBuffer)
  WRAP(vkAllocateMemory) WRAP(vkFreeMemory) WRAP(vkBindBufferMemory) WRAP(vkMapMemory)
  WRAP(vkCreateSemaphore) WRAP(vkDestroySemaphore) WRAP(vkWaitSemaphores) WRAP(vkGetSemaphoreCounterValue)
  WRAP(vkCreateCommandPool) WRAP(vkDestroyCommandPool) WRAP(vkResetCommandPool) WRAP(vkAllocateCommandBuffers)
  WRAP(vkBeginCommandBuffer) WRAP(vkEndCommandBuffer) WRAP(vkQueueSubmit)
  WRAP(vkCreateShaderModule) WRAP(vkDestroyShaderModule) WRAP(vkCreatePipelineLayout) WRAP(vkDestroyPipelineLayout)
  WRAP(vkCreatePipelineCache) WRAP(vkDestroyPipelineCache) WRAP(vkGetPipelineCacheData) WRAP(vkCreateComputePipelines)
  WRAP(vkCreateQueryPool) WRAP(vkDestroyQueryPool) WRAP(vkGetQueryPoolResults)
  // clang-format on
#undef WRAP
                                          return real;
}

}  // namespace
}  // namespace numcore::test

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static void* const loader = ::dlopen(NUMCORE_REAL_LOADER, RTLD_NOW | RTLD_LOCAL);
  static const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(::dlsym(loader, "vkGetInstanceProcAddr"));
  return numcore::test::wrapped(name, find(instance, name));
}

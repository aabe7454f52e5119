#include "backend/vulkan/api.hpp"

#include <algorithm>
#include <string_view>

#include "core/format.hpp"
#include "core/immortal.hpp"

namespace numcore::vulkan {
namespace {

constexpr const char* driver_remedy = "install the GPU's driver, or mesa-vulkan-drivers";

SharedLibrary open_loader() {
  try {
    return SharedLibrary({"libvulkan.so.1"});
  } catch (const Error& error) {
    fail(ErrorKind::device, "no Vulkan loader was found ({}); install libvulkan1 and the GPU's driver", error.what());
  }
}

}  // namespace

Instance::Instance() : library(open_loader()) {
  library.bind(vkGetInstanceProcAddr, "vkGetInstanceProcAddr");
  auto application = structure<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "numcore";
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = structure<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;

  // Without this, the loader hides drivers that run on top of another API.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const auto list_extensions =
      find<PFN_vkEnumerateInstanceExtensionProperties>("vkEnumerateInstanceExtensionProperties");
  // A loader of Vulkan 1.0 lacks this, and would answer the request for 1.2 as if it had found no driver.
  if (find<PFN_vkEnumerateInstanceVersion>("vkEnumerateInstanceVersion") == nullptr) {
    fail(ErrorKind::device, "{} is a loader of Vulkan 1.0, and numcore needs 1.2; update libvulkan1", library.path());
  }
  const auto extensions = enumerate<VkExtensionProperties>(
      [&](auto count, auto items) { check(list_extensions(nullptr, count, items), "listing extensions"); });
  if (std::ranges::any_of(extensions,
                          [&](const auto& one) { return std::string_view(one.extensionName) == portability; })) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }

  VkInstance created = VK_NULL_HANDLE;
  const VkResult result = find<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &created);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    fail(ErrorKind::device, "the Vulkan loader found no driver; {}", driver_remedy);
  check(result, "vkCreateInstance");
  handle = created;
#define NUMCORE_BIND(name)        \
  name = find<PFN_##name>(#name); \
  if ((name) == nullptr) fail(ErrorKind::device, "{} has no {}; numcore needs Vulkan 1.2", library.path(), #name);
  NUMCORE_INSTANCE_FUNCTIONS(NUMCORE_BIND)
#undef NUMCORE_BIND
  process = {};  // Again, to come after the exit handlers of the drivers just loaded.
}

const Instance& instance() {
  const Instance& loaded = immortal<Instance>();
  loaded.process.require_usable("vulkan");
  return loaded;
}

void throw_failure(VkResult result, const char* call) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: fail(ErrorKind::memory, "vulkan: {} ran out of host memory", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: fail(ErrorKind::memory, "vulkan: {} ran out of device memory", call);
    case VK_ERROR_DEVICE_LOST:
      fail(ErrorKind::device, "vulkan: {} failed: the device is lost until the process restarts", call);
    case VK_ERROR_INITIALIZATION_FAILED:
      fail(ErrorKind::device, "vulkan: {} could not initialise; {}", call, driver_remedy);
    default: fail(ErrorKind::device, "vulkan: {} failed with VkResult {}", call, static_cast<int>(result));
  }
}

}  // namespace numcore::vulkan

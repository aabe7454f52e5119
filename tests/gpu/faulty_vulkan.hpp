// A stand-in for the Vulkan loader that passes every call on to the real one, except those that it is told to fail.
#pragma once

#include <map>
#include <string>

namespace numcore::test {

/// For one thread.
struct FaultyVulkan {
  int calls = 0;  ///< Of the functions that can fail.
  /// The call of this number runs out of memory,
  int failing_call = -1;
  /// or else the device is lost there, and every submission and wait says so from then on.
  bool loses_device = false;
  std::string failed_function;

  std::map<std::string, int> alive;  ///< Objects by type, such as "Buffer".
};

FaultyVulkan& faulty_vulkan();

}  // namespace numcore::test

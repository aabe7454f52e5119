// For the tests of internals, which run once and not once for each backend.
#pragma once

#include "support/support.hpp"

namespace numcore::test {

/// Calls `test` with the first device of each backend as the current one.
inline void on_each_backend(const std::function<void()>& test) {
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda, DeviceKind::vulkan}) {
    const Device device(kind);
    INFO("on ", to_string(device));
    if (backend_info(kind).devices.empty()) {
      MESSAGE("skipped: there is no such device");
      continue;
    }
    const DeviceScope scope(device);
    test();
  }
}

}  // namespace numcore::test

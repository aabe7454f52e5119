// The Vulkan backend's entry points.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace numcore::vulkan {

/// How many devices have what numcore needs. Real GPUs are numbered first. If none, a `device` error says why and what
/// to do.
[[nodiscard]] int count_devices();
[[nodiscard]] DeviceInfo describe(int index);
[[nodiscard]] std::unique_ptr<Backend> open(int index);

}  // namespace numcore::vulkan

// The CPU backend's entry points.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace numcore::cpu {

[[nodiscard]] DeviceInfo describe();
[[nodiscard]] std::unique_ptr<Backend> open();

}  // namespace numcore::cpu

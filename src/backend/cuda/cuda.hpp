// The CUDA backend's entry points.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace numcore::cuda {

/// How many GPUs the driver sees. If none, a `device` error says why and what to do.
[[nodiscard]] int count_devices();
[[nodiscard]] DeviceInfo describe(int index);
[[nodiscard]] std::unique_ptr<Backend> open(int index);

/// Waits for all work on a backend's device, other libraries' too. A failure is left for the next call to report.
void wait_for_all_streams(Backend& backend) noexcept;

}  // namespace numcore::cuda

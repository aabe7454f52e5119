// The open devices of the process.
#pragma once

#include "backend/backend.hpp"

namespace numcore {

/// The backend of `device`, opened at first use and never closed. A failure to open is a `device` error.
[[nodiscard]] Backend& backend_of(Device device);

}  // namespace numcore

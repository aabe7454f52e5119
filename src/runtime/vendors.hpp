// The vendor libraries of every backend.
#pragma once

#include <vector>

#include "numcore/diagnostics.hpp"

namespace numcore {

/// Adds the kernels that vendor libraries give this backend, each with the reason if its library is not used.
void add_vendor_kernels(DeviceKind backend, std::vector<diagnostics::KernelInfo>& kernels);

}  // namespace numcore

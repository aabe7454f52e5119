// Vendor libraries, such as cuBLASLt and a system BLAS. They are optional, and stand in for numcore's own kernels
// where they are faster.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "numcore/device.hpp"

namespace numcore {

struct VendorLibrary {
  std::string name = {};
  DeviceKind backend = DeviceKind::cpu;
  std::string path = {};
  std::string version = {};
  /// Why it is not used; empty if it is.
  std::string problem = {};
};

/// Every library that this backend can use. It opens those that are not open yet, which can take a second.
[[nodiscard]] NUMCORE_API std::vector<VendorLibrary> vendor_libraries(DeviceKind backend);

enum class UseVendors : std::uint8_t {
  when_faster,  ///< The default.
  always,       ///< For all that they can compute within numcore's contract, so that small inputs can test them.
  never,
};

/// Sets that policy for this thread until the scope ends. `NUMCORE_VENDOR=off` overrules it.
class NUMCORE_API VendorScope {
 public:
  [[nodiscard]] explicit VendorScope(UseVendors policy);
  ~VendorScope();
  VendorScope(const VendorScope&) = delete;
  VendorScope& operator=(const VendorScope&) = delete;

 private:
  UseVendors outer_;
};

}  // namespace numcore

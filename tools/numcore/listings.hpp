// `numcore devices` and `numcore ops`.
#pragma once

#include <iosfwd>
#include <vector>

#include "numcore/device.hpp"

namespace numcore::tool {

/// Every backend, with its devices or the reason why it has none.
[[nodiscard]] std::vector<BackendInfo> backends();

void list_devices(std::ostream& out, bool as_json);
void list_operations(std::ostream& out, bool as_json);

}  // namespace numcore::tool

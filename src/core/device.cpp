#include "numcore/device.hpp"

#include <ostream>

#include "core/format.hpp"

namespace numcore {

std::string_view to_string(DeviceKind kind) noexcept {
  constexpr std::array names{"cpu", "cuda", "vulkan"};
  return names[static_cast<std::size_t>(kind)];
}

std::string to_string(Device device) {
  return device == Device() ? "cpu" : format("{}:{}", device.kind(), device.index());
}

std::ostream& operator<<(std::ostream& stream, Device device) { return stream << to_string(device); }

}  // namespace numcore

// Test cases that only some devices can run. On the others they are counted as skipped.
#pragma once

#include <doctest/doctest.h>

#include "numcore/device.hpp"

namespace numcore::test {

[[nodiscard]] inline doctest::skip only_on(DeviceKind kind) { return {current_device().kind() != kind}; }
[[nodiscard]] inline doctest::skip only_on_gpus() { return {current_device().kind() == DeviceKind::cpu}; }

}  // namespace numcore::test

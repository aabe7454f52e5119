// kernels/math/ as host C++, in the namespace numcore::math.
#pragma once

#include <cstdint>

namespace numcore::math {

#include "dialect/host.h"
#include "math/math.h"

}  // namespace numcore::math

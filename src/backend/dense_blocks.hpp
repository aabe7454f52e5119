// The parameter blocks of kernels/math/dense/, as the host sees them.
#pragma once

#include <cstdint>

namespace numcore::dense::block {

using i32 = std::int32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

#include "math/dense/parameters.h"

}  // namespace numcore::dense::block

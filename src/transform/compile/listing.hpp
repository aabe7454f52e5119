// A plan in words.
#pragma once

#include <cstddef>
#include <string>

#include "transform/compile/plan.hpp"

namespace numcore::compiler {

/// A line for each step, and under a fused one its formula and, if asked for, the source of its kernel.
[[nodiscard]] std::string listing_of(const Plan& plan, std::size_t traced_steps, bool with_source);

}  // namespace numcore::compiler

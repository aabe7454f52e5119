// The rules of the primitives. Each is made just before its primitive runs.
#pragma once

#include "backend/all_primitives.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/instruction.hpp"

namespace numcore {

/// A primitive that is not listed in primitive_rules.cpp has `no_pullback()`, under its `operation` if it has one.
[[nodiscard]] Rule rule_of(const Instruction& instruction, const Wanted& wanted);

}  // namespace numcore

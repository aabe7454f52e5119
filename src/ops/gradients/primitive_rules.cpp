#include "ops/gradients/primitive_rules.hpp"

namespace numcore {

Rule rule_of(const Instruction& instruction, const Wanted& /*wanted*/) {
  return {std::string(instruction.name()), no_pullback()};
}

}  // namespace numcore

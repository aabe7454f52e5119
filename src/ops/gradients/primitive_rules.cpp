#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

Rule elementwise_rule(const Formula& formula, const Instruction& instruction, const Wanted& wanted) {
  const Tensor& out = instruction.tensors().back();
  Tensors inputs(instruction.tensors().begin(), instruction.tensors().end() - 1);
  const Function last = formula.steps.back().function;
  const bool reads_nothing =
      formula.steps.size() == 1 && (last == Function::add || last == Function::subtract || last == Function::identity);
  // More writes are likely to follow one in place, or to a part of a tensor.
  bool is_last_write = spans_frame(out);
  for (Tensor& input : inputs) {
    if (!input.shares_storage(out)) continue;
    is_last_write = false;
    if (!reads_nothing) input = input.clone();
  }
  return formula_rule(formula, inputs, is_last_write ? Saved::result(out) : Saved(), wanted, out.shape());
}

template <class AnyPrimitive>
void find_pullback(const Instruction& instruction, const Inputs& inputs, Pullback& found) {
  if constexpr (requires(const AnyPrimitive& primitive) { pullback_of(primitive, inputs); }) {
    if (const auto* primitive = instruction.as<AnyPrimitive>()) found = pullback_of(*primitive, inputs);
  }
}

}  // namespace

Rule rule_of(const Instruction& instruction, const Wanted& wanted) {
  if (const auto* map = instruction.as<Map>()) return elementwise_rule(formula_of(*map), instruction, wanted);
  if (const auto* fused = instruction.as<Fused>()) return elementwise_rule(formula_of(*fused), instruction, wanted);
  if (instruction.as<Copy>() != nullptr) return copy_rule();
  Rule rule{std::string(instruction.name()), no_pullback()};
  const Inputs inputs(instruction, wanted);
#define NUMCORE_FIND(Type) find_pullback<Type>(instruction, inputs, rule.pull);
  NUMCORE_PRIMITIVES(NUMCORE_FIND)
#undef NUMCORE_FIND
  return rule;
}

}  // namespace numcore

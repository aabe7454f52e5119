#include "ops/gradients/symbol.hpp"

namespace numcore::symbolic {

Symbol::Symbol(Formula& formula, Formula::Value value, DType type) : formula_(&formula), value_(value), type_(type) {
  if (value.source == Fused::Source::constant) number_ = decode(formula.constants[value.index], type);
}

Symbol Symbol::call(Function function, std::initializer_list<Symbol> operands) {
  Formula* formula = nullptr;
  DType common = bool_;
  for (const Symbol& operand : operands) {
    if (operand.formula_ != nullptr) formula = operand.formula_;
    common = promote_types(common, operand.type_);
  }
  if (formula == nullptr) fail(ErrorKind::value, "a derivative applies {} to plain numbers", row_of(function).name);
  const DType compute = row_of(function).tier() == FunctionTier::iterative ? f64 : compute_type(common);
  Fused::Step step{function, compute, row_of(function).returns(compute), {}};
  auto* next = step.operands.begin();
  for (const Symbol& operand : operands) {
    *next++ = operand.number_ ? formula->add(encode("gradient", *operand.number_, compute)) : operand.value_;
  }
  return {*formula, formula->add(step), step.result};
}

}  // namespace numcore::symbolic

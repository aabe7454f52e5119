#include "expression/program.hpp"

#include <utility>

namespace numcore::tool {

Slot Program::constant(Value value) {
  cells_.push_back({.value = std::move(value), .constant = true, .last_step = 0});
  return Slot{cells_.size() - 1};
}

const Value* Program::known(Slot slot) const {
  const Cell& cell = cells_[static_cast<std::size_t>(slot)];
  return cell.constant ? &cell.value : nullptr;
}

Slot Program::emit(Step step, std::span<const Slot> inputs) {
  std::vector<const Value*> operands;
  for (const Slot input : inputs) {
    Cell& cell = cells_[static_cast<std::size_t>(input)];
    cell.last_step = instructions_.size();
    operands.push_back(&cell.value);
  }
  cells_.push_back({.value = {}, .constant = false, .last_step = instructions_.size()});
  instructions_.push_back({std::move(step), std::move(operands), &cells_.back().value, {}});
  return Slot{cells_.size() - 1};
}

void Program::finish(Slot result) {
  result_ = &cells_[static_cast<std::size_t>(result)];
  for (Cell& cell : cells_) {
    if (!cell.constant && &cell != result_) instructions_[cell.last_step].expired.push_back(&cell.value);
  }
}

Value Program::run() {
  for (const Instruction& instruction : instructions_) {
    *instruction.result = instruction.step(instruction.operands);
    for (Value* value : instruction.expired) *value = Value();
  }
  return result_->constant ? result_->value : std::exchange(result_->value, Value());
}

}  // namespace numcore::tool

#include "expression/program.hpp"

#include <array>
#include <utility>

#include "text.hpp"

namespace numcore::tool {

Slot Program::constant(Value value) {
  cells_.push_back({.value = std::move(value), .constant = true, .last_step = 0});
  if (const auto* x = cells_.back().value.get_if<Tensor>()) {
    input_cells_.push_back(&cells_.back());
    inputs_.push_back(*x);
  }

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
  instructions_.push_back({std::move(step), std::move(operands), &cells_.back(), {}});
  return Slot{cells_.size() - 1};
}

Slot Program::emit_gradient(Slot y, Slot x) {
  cells_[static_cast<std::size_t>(x)].is_watched = true;
  const auto step = [&recording = *recording_, number = ++recording_->gradients](Operands operands) -> Value {
    const auto* value = operands[0]->get_if<Tensor>();
    const auto* variable = operands[1]->get_if<Tensor>();
    if (value == nullptr || variable == nullptr || !recording.tape) {
      fail(ErrorKind::value, "grad: takes two tensors, not ", describe(*operands[0]), " and ", describe(*operands[1]));
    }
    Tape& tape = *recording.tape;
    return number == recording.gradients ? std::move(tape).gradient(*value, *variable)
                                         : tape.gradient(*value, *variable);
  };
  return emit(step, std::array{y, x});
}

void Program::finish(Slot result) {
  result_ = &cells_[static_cast<std::size_t>(result)];
  for (Cell& cell : cells_) {
    if (!cell.constant && &cell != result_) instructions_[cell.last_step].expired.push_back(&cell.value);
  }
}

void Program::settle(Cell& cell, Value value) const {
  const auto* x = cell.is_watched ? value.get_if<Tensor>() : nullptr;
  cell.value = x != nullptr && recording_->tape ? recording_->tape->watch(*x) : std::move(value);
}

Value Program::run(const Tensors& inputs) {
  // Nothing of a run outlives it, since under `compile` its tensors are placeholders.
  const auto close = [](Program* program) {
    program->recording_->tape.reset();
    for (std::size_t i = 0; i < program->inputs_.size(); ++i) program->input_cells_[i]->value = program->inputs_[i];
  };
  const std::unique_ptr<Program, decltype(close)> closing(this, close);
  if (recording_->gradients > 0) recording_->tape.emplace();
  for (std::size_t i = 0; i < inputs.size(); ++i) settle(*input_cells_[i], inputs[i]);
  for (const Instruction& instruction : instructions_) {
    settle(*instruction.result, instruction.step(instruction.operands));
    for (Value* value : instruction.expired) *value = Value();
  }
  return result_->constant ? result_->value : std::exchange(result_->value, Value());
}

}  // namespace numcore::tool

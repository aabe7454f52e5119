#include "ops/transforms.hpp"

#include <vector>

#include "ops/gradients/primitive_rules.hpp"
#include "ops/instruction.hpp"
#include "runtime/backends.hpp"

namespace numcore {
namespace {

void run_or_trace(const Instruction& instruction) {
  const std::span<const Tensor> tensors = instruction.tensors();
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (instruction.uses()[i] != Visitor::Use::read) note_write(tensors[i]);
  }
  if (transforms.tracer != nullptr) return transforms.tracer->record(instruction);
  instruction.run(backend_of(instruction.device()));
}

}  // namespace

void require_untraced(std::string_view operation) {
  if (transforms.tracer == nullptr) return;
  fail(ErrorKind::unsupported,
       "{}: needs values that are not known while compile is tracing; call it outside the compiled function",
       operation);
}

void apply_transformed(const Instruction& instruction) {
  if (transforms.innermost == nullptr) return run_or_trace(instruction);
  Tensors inputs(instruction.tensors().begin(), instruction.tensors().end());
  Tensors outputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (instruction.uses()[i] != Visitor::Use::read) outputs.push_back(inputs[i]);
    if (instruction.uses()[i] == Visitor::Use::written) inputs[i] = Tensor();
  }
  // First, since a rule may have to copy what the instruction overwrites.
  const Wanted wanted = followed_among(inputs, outputs);
  const auto rule = any_of(wanted) ? std::make_shared<const Rule>(rule_of(instruction, wanted)) : nullptr;
  run_or_trace(instruction);
  record_on_levels(inputs, outputs, rule);
}

}  // namespace numcore

// Dropping repeated and dead work.

#include <algorithm>
#include <string>
#include <typeinfo>
#include <unordered_map>

#include "transform/compile/key.hpp"
#include "transform/compile/passes.hpp"

namespace numcore::compiler {
namespace {

bool is_read(const Instruction& instruction, std::size_t operand) {
  return instruction.uses()[operand] == Visitor::Use::read;
}

/// Equal for two instructions that compute the same; empty for one that has to run in any case.
std::string key_of(Instruction& instruction, std::size_t position, const Trace& trace, const Writes& writes) {
  if (std::ranges::count(instruction.uses(), Visitor::Use::written) == 0) return {};
  std::string key = typeid(instruction).name() + instruction.fingerprint();
  if (const Counter* counter = instruction.counter()) append(key, counter->low);
  for (std::size_t i = 0; i < instruction.tensors().size(); ++i) {
    const Tensor& x = instruction.tensors()[i];
    append_layout(key, x);
    if (is_read(instruction, i)) {
      append(key, trace.buffer_of(x), state_of(x).data, writes.count_before(x, position));
    } else if (!writes.is_written_once(x)) {
      return {};
    }
  }
  return key;
}

}  // namespace

Writes::Writes(const Trace& trace)
    : trace_(trace), positions_(trace.buffers.size() + 1), is_written_once_(trace.buffers.size()) {
  for (std::size_t at = 0; at < trace.instructions.size(); ++at) {
    const Instruction& instruction = *trace.instructions[at];
    for (std::size_t i = 0; i < instruction.tensors().size(); ++i) {
      if (is_read(instruction, i)) continue;
      const Tensor& x = instruction.tensors()[i];
      const Buffer& buffer = trace.buffers[trace.buffer_of(x)];
      const bool fills = instruction.uses()[i] == Visitor::Use::written && x.is_contiguous() &&
                         static_cast<std::size_t>(x.size()) * size_of(x.dtype()) == buffer.storage->block().size;
      std::vector<std::size_t>& positions = positions_[list_of(x)];
      is_written_once_[trace.buffer_of(x)] = buffer.role == Buffer::Role::temporary && positions.empty() && fills;
      positions.push_back(at);
    }
  }
}

std::size_t Writes::list_of(const Tensor& x) const {
  const std::size_t buffer = trace_.buffer_of(x);
  return trace_.buffers[buffer].role == Buffer::Role::captured ? trace_.buffers.size() : buffer;
}

std::size_t Writes::count_before(const Tensor& x, std::size_t position) const {
  const std::vector<std::size_t>& positions = positions_[list_of(x)];
  return static_cast<std::size_t>(std::ranges::lower_bound(positions, position) - positions.begin());
}

void drop_repeated_work(Trace& trace) {
  const Writes writes(trace);
  std::unordered_map<std::string, const Instruction*> seen;
  std::vector<std::shared_ptr<Storage>> replacements(trace.buffers.size());
  for (std::size_t at = 0; at < trace.instructions.size(); ++at) {
    if (std::ranges::binary_search(trace.recomputations, at)) seen.clear();
    Instruction& instruction = *trace.instructions[at];
    for (Tensor& x : instruction.tensors()) {
      const std::shared_ptr<Storage>& replacement = replacements[trace.buffer_of(x)];
      if (replacement != nullptr) x = make_tensor(replacement, state_of(x).data, x.dtype(), x.shape(), x.strides());
    }
    std::string key = key_of(instruction, at, trace, writes);
    if (key.empty()) continue;
    const auto [first, is_new] = seen.try_emplace(std::move(key), &instruction);
    if (is_new) continue;
    for (std::size_t i = 0; i < instruction.tensors().size(); ++i) {
      if (!is_read(instruction, i))
        replacements[trace.buffer_of(instruction.tensors()[i])] = state_of(first->second->tensors()[i]).storage;
    }
    trace.instructions[at].reset();
  }
  std::erase(trace.instructions, nullptr);
}

void drop_dead_work(Trace& trace) {
  std::vector<bool> is_live;
  for (const Buffer& buffer : trace.buffers) is_live.push_back(buffer.role != Buffer::Role::temporary);
  for (std::size_t at = trace.instructions.size(); at-- > 0;) {
    const Instruction& instruction = *trace.instructions[at];
    bool is_needed = instruction.has_effects();
    for (std::size_t i = 0; i < instruction.tensors().size(); ++i) {
      is_needed = is_needed || (!is_read(instruction, i) && is_live[trace.buffer_of(instruction.tensors()[i])]);
    }
    if (!is_needed) {
      trace.instructions[at].reset();
      continue;
    }
    for (const Tensor& x : instruction.tensors()) is_live[trace.buffer_of(x)] = true;
  }
  std::erase(trace.instructions, nullptr);
}

}  // namespace numcore::compiler

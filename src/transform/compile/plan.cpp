#include "transform/compile/plan.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "ops/draw.hpp"

namespace numcore::compiler {
namespace {

using Role = Buffer::Role;

constexpr std::size_t no_slot = ~std::size_t{0};
/// A larger workspace goes back to the allocator between calls: its kernels are long enough to hide the host's work.
constexpr std::size_t most_kept_bytes = std::size_t{256} << 20;

Block block_of(const Tensor& x) { return state_of(x).storage->block(); }

/// A tensor of the trace, on the memory of one call.
Tensor bound(const Tensor& traced, const Anchor& anchor) {
  const auto& state = state_of(traced);
  if (!state.storage->is_placeholder()) return traced;
  return reinterpreted(anchor.tensor, state.dtype, state.shape, state.strides,
                       anchor.bytes + static_cast<std::int64_t>(bits(state.data)));
}

}  // namespace

/// What one call at a time needs: a workspace, instructions that point into it, and a backend's memory of them.
class Plan::Instance {
 public:
  explicit Instance(const Plan& plan)
      : plan_(plan), trace_(*plan.trace_), places_(plan.slots_.size()), counters_(trace_.reservations.size()) {
    for (const auto& traced : trace_.instructions) {
      Step& step = steps_.emplace_back(Step{traced->clone(), &backend_of(traced->device()), {}});
      for (std::size_t i = 0; i < traced->tensors().size(); ++i) {
        step.operands.push_back({i, plan.slot_of_[trace_.buffer_of(traced->tensors()[i])]});
      }
    }
    for (std::size_t slot = 0; slot < places_.size(); ++slot) {
      (plan.slots_[slot].is_written ? writes_ : reads_).push_back(&places_[slot].anchor.tensor);
      if (is_kept(slot)) places_[slot].anchor = find_memory(slot, {});
    }
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      bind(at);
      std::erase_if(steps_[at].operands, [&](const Operand& operand) { return is_kept(operand.slot); });
    }
    const auto on_first_device = [&](const Slot& slot) {
      return &backend_of(trace_.buffers[slot.buffer].storage->device()) == steps_.front().backend;
    };
    if (!steps_.empty() && std::ranges::all_of(plan.slots_, on_first_device))
      replay_ = steps_.front().backend->new_replay();
  }

  Tensors run(std::span<const Anchor> arguments) {
    for (std::size_t slot = 0; slot < places_.size(); ++slot) {
      if (is_kept(slot)) continue;
      places_[slot].move_to(find_memory(slot, arguments));
    }
    for (const Tensor* written : writes_) note_write(*written);
    std::ranges::transform(trace_.reservations, counters_.begin(), [](const Reservation& one) {
      return one.generator ? advance(*one.generator, one.blocks) : one.fixed;
    });

    const auto has_changed = [&](std::size_t at) {
      return steps_[at].instruction->counter() != nullptr ||
             std::ranges::any_of(steps_[at].operands,
                                 [&](const Operand& operand) { return places_[operand.slot].has_moved; });
    };
    const auto run_step = [&](std::size_t at) { run_bound(at); };
    if (replay_ != nullptr) {
      replay_->run({steps_.size(), has_changed, run_step, reads_, writes_});
    } else {
      for (std::size_t at = 0; at < steps_.size(); ++at) run_bound(at);
    }

    Tensors results;
    results.reserve(trace_.results.size());
    for (const Tensor& x : trace_.results) {
      results.push_back(x.defined() ? bound(x, places_[plan_.slot_of_[trace_.buffer_of(x)]].anchor) : x);
    }
    for (std::size_t slot = 0; slot < places_.size(); ++slot) {
      if (!is_kept(slot)) places_[slot].anchor = {};
    }
    return results;
  }

 private:
  struct Operand {
    std::size_t position;
    std::size_t slot;
  };

  struct Step {
    std::unique_ptr<Instruction> instruction;
    Backend* backend;
    std::vector<Operand> operands;  ///< Those that each call binds anew.
  };

  struct Place {
    Anchor anchor;
    Address address{};
    Block block;
    bool has_moved = true;

    void move_to(Anchor next) {
      const Address start = state_of(next.tensor).data + next.bytes;
      const Block around = block_of(next.tensor);
      has_moved = start != address || around.address != block.address || around.size != block.size;
      *this = {std::move(next), start, around, has_moved};
    }
  };

  [[nodiscard]] bool is_kept(std::size_t slot) const {
    const Role role = plan_.slots_[slot].role;
    return role == Role::captured || (role == Role::temporary && plan_.workspace_bytes_ <= most_kept_bytes);
  }

  [[nodiscard]] Anchor find_memory(std::size_t number, std::span<const Anchor> arguments) const {
    const Slot& slot = plan_.slots_[number];
    const std::shared_ptr<Storage>& storage = trace_.buffers[slot.buffer].storage;
    if (slot.role == Role::argument) return arguments[slot.buffer];
    if (slot.role == Role::captured) return {make_tensor(storage, storage->block().address, u8, {slot.bytes}, {1})};
    return {allocate(backend_of(storage->device()), "compile", {slot.bytes}, u8)};
  }

  void bind(std::size_t at) {
    for (const auto [position, slot] : steps_[at].operands) {
      const Anchor& anchor = places_[slot].anchor;
      if (anchor.tensor.defined())
        steps_[at].instruction->tensors()[position] = bound(trace_.instructions[at]->tensors()[position], anchor);
    }
  }

  void run_bound(std::size_t at) {
    const Step& step = steps_[at];
    bind(at);
    if (Counter* counter = step.instruction->counter()) *counter = counters_[trace_.instructions[at]->counter()->low];
    step.instruction->run(*step.backend);
    // No argument or result is kept alive until the next call.
    for (const Operand& operand : step.operands) step.instruction->tensors()[operand.position] = Tensor();
  }

  const Plan& plan_;
  const Trace& trace_;
  std::vector<Place> places_;
  std::vector<Counter> counters_;
  std::vector<Step> steps_;
  std::vector<const Tensor*> reads_;
  std::vector<const Tensor*> writes_;
  std::unique_ptr<Replay> replay_;
};

Plan::Plan(std::unique_ptr<Trace> trace) : trace_(std::move(trace)), slot_of_(trace_->buffers.size(), no_slot) {
  assign_slots();
  for (const Slot& slot : slots_) workspace_bytes_ += slot.role == Role::temporary ? slot.bytes : 0;
}

Plan::~Plan() = default;

// A temporary takes the smallest free slot that holds it, unless that would waste over half.
void Plan::assign_slots() {
  std::vector<std::size_t> last_use(trace_->buffers.size());
  for (std::size_t at = 0; at < trace_->instructions.size(); ++at) {
    for (const Tensor& x : trace_->instructions[at]->tensors()) last_use[trace_->buffer_of(x)] = at + 1;
  }
  std::multimap<std::size_t, std::size_t> free_by_size;
  const auto slot_for = [&](const Tensor& x) -> Slot& {
    const std::size_t number = trace_->buffer_of(x);
    if (slot_of_[number] != no_slot) return slots_[slot_of_[number]];
    const Buffer& buffer = trace_->buffers[number];
    const std::size_t bytes = buffer.storage->block().size;
    const auto free = buffer.role == Role::temporary ? free_by_size.lower_bound(bytes) : free_by_size.end();
    if (free != free_by_size.end() && free->first <= 2 * bytes &&
        trace_->buffers[slots_[free->second].buffer].storage->device() == x.device()) {
      slot_of_[number] = free_by_size.extract(free).mapped();
    } else {
      slot_of_[number] = slots_.size();
      slots_.push_back({buffer.role, number, bytes});
    }
    return slots_[slot_of_[number]];
  };

  for (std::size_t at = 0; at < trace_->instructions.size(); ++at) {
    const Instruction& instruction = *trace_->instructions[at];
    for (std::size_t i = 0; i < instruction.tensors().size(); ++i) {
      slot_for(instruction.tensors()[i]).is_written |= instruction.uses()[i] != Visitor::Use::read;
    }
    for (const Tensor& x : instruction.tensors()) {
      const std::size_t number = trace_->buffer_of(x);
      if (trace_->buffers[number].role != Role::temporary || last_use[number] != at + 1) continue;
      last_use[number] = 0;
      free_by_size.emplace(slots_[slot_of_[number]].bytes, slot_of_[number]);
    }
  }
  for (const Tensor& x : trace_->results) {
    if (x.defined()) slot_for(x);
  }
}

bool Plan::accepts(std::span<const Anchor> arguments) const {
  for (const Slot& captured : slots_) {
    if (captured.role != Role::captured) continue;
    const Storage& storage = *trace_->buffers[captured.buffer].storage;
    for (const Slot& slot : slots_) {
      if (slot.role != Role::argument || !(slot.is_written || captured.is_written)) continue;
      const Tensor& x = arguments[slot.buffer].tensor;
      if (x.device() == storage.device() && overlap(block_of(x), storage.block())) return false;
    }
  }
  return true;
}

Tensors Plan::run(std::span<const Anchor> arguments) {
  std::unique_ptr<Instance> instance;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    instance = std::move(idle_.back());
    idle_.pop_back();
  }
  if (instance == nullptr) instance = std::make_unique<Instance>(*this);
  Tensors results = instance->run(arguments);  // One that throws is dropped, with all that it holds.
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(instance));
  return results;
}

}  // namespace numcore::compiler

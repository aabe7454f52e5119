// An expression ready to run: a straight line of steps between fixed slots.
//
// Names, operations and argument positions are all resolved while it is built, so a run costs one indirect call a
// step and allocates nothing of its own. However long the expression, a run does not recurse.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "numcore/gradients.hpp"
#include "numcore/registry.hpp"

namespace numcore::tool {

using registry::List;
using registry::Value;

using Variables = std::map<std::string, Value, std::less<>>;
using Operands = std::span<const Value* const>;
using Step = std::function<Value(Operands)>;

/// Where one value of a program lives. Each is written by one step at most.
enum class Slot : std::size_t {};

class Program {
 public:
  Program() = default;
  /// Steps point into the slots, which a move leaves in place and a copy would not.
  Program(Program&&) = default;  // NOLINT(performance-noexcept-move-constructor): that of a deque allocates
  Program& operator=(Program&&) = default;

  /// A slot that holds `value` in every run.
  [[nodiscard]] Slot constant(Value value);
  /// The slot's value, if it is known before any run.
  [[nodiscard]] const Value* known(Slot slot) const;

  /// Appends a step, and returns the slot of its result.
  [[nodiscard]] Slot emit(Step step, std::span<const Slot> inputs);

  /// Appends `grad(y, x)`. A run then watches the value of `x` from the moment that it has one.
  [[nodiscard]] Slot emit_gradient(Slot y, Slot x);

  /// Ends the program. A run frees each computed value right after its last use.
  void finish(Slot result);

  /// Runs every step afresh.
  [[nodiscard]] Value run() { return run(inputs_); }
  /// The same with other tensors in place of `inputs()`.
  [[nodiscard]] Value run(const Tensors& inputs);
  /// The tensors among the constants.
  [[nodiscard]] const Tensors& inputs() const noexcept { return inputs_; }

 private:
  struct Cell {
    Value value;
    bool constant;
    std::size_t last_step;  ///< The last one that writes or reads it.
    bool is_watched = false;
  };

  struct Instruction {
    Step step;
    std::vector<const Value*> operands;
    Cell* result;
    std::vector<Value*> expired;
  };

  /// What the steps that take gradients share with a run.
  struct Recording {
    std::optional<Tape> tape;
    std::size_t gradients = 0;
  };

  void settle(Cell& cell, Value value) const;

  std::deque<Cell> cells_;
  std::vector<Cell*> input_cells_;
  Tensors inputs_;
  std::unique_ptr<Recording> recording_ = std::make_unique<Recording>();
  std::vector<Instruction> instructions_;
  Cell* result_ = nullptr;
};

}  // namespace numcore::tool

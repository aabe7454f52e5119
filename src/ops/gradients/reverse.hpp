// Reverse mode: a list of steps, walked backwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "ops/gradients/level.hpp"
#include "ops/gradients/shadow.hpp"

namespace numcore {

class ReverseLevel final : public EnteredLevel {
 public:
  /// The elements of `x` as a new variable.
  [[nodiscard]] Tensor watch(const Tensor& x);
  /// Makes a variable of the frame of `x` itself, so that every view of it is followed.
  void adopt(const Tensor& x);
  [[nodiscard]] bool watches(const Tensor& x) const;

  enum class Steps : std::uint8_t { kept, consumed };

  /// The gradients of `inputs`, which are watched or adopted; undefined where zero. An undefined cotangent is zero.
  /// Unless the level has left, it records this work too.
  [[nodiscard]] Tensors pull_back(std::span<const Tensor> outputs, std::span<const Tensor> cotangents,
                                  std::span<const Tensor> inputs, Steps steps);

  [[nodiscard]] bool follows(const Tensor& x) const override;
  void record(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
              const std::shared_ptr<const Rule>& rule) override;

 private:
  class Sweep;

  /// A frame that the level follows.
  struct Variable {
    std::uint64_t version;
    std::size_t first_step;
    bool is_root = false;
  };

  struct Operand {
    std::size_t position;  ///< Among the step's inputs, or among its outputs.
    std::size_t variable;
    Window window;
  };

  struct Step {
    std::vector<Operand> inputs;  ///< Only those that are followed.
    std::vector<Operand> outputs;
    std::size_t input_count;
    std::size_t output_count;
    std::shared_ptr<const Rule> rule;
  };

  /// The variable of `x`, or null.
  [[nodiscard]] const std::size_t* find(const Tensor& x) const;
  std::size_t find_or_add(const Tensor& x);

  std::unordered_map<std::uint64_t, std::size_t> by_serial_;
  std::vector<Variable> variables_;
  std::deque<Step> steps_;  ///< A sweep may add to them while it refers to one.
};

/// The rule of a step that `compute` redoes in operations that have rules: for the higher derivatives of a fused
/// kernel. `compute` gets the inputs back, undefined ones included, and gives the step's outputs.
[[nodiscard]] Pullback pullback_through(std::span<const Tensor> inputs, std::function<Tensors(const Tensors&)> compute);

}  // namespace numcore

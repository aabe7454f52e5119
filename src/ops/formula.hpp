// A program of scalar functions, apart from the tensors that it runs on.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/fused.hpp"

namespace numcore {

/// As the members of a `Fused`, but of any size. Its value is that of the last step.
struct Formula {
  using Value = Fused::Value;

  std::vector<Fused::Step> steps;
  std::vector<ElementBits> constants;

  [[nodiscard]] Value add(const Fused::Step& step) {
    steps.push_back(step);
    return {Fused::Source::step, steps.size() - 1};
  }
  [[nodiscard]] Value add(const ElementBits& constant) {
    constants.push_back(constant);
    return {Fused::Source::constant, constants.size() - 1};
  }

  /// Only what the step `result` needs. Its inputs are renumbered, and `used` gets their old numbers.
  [[nodiscard]] Formula needed_for(Value result, std::vector<std::size_t>& used) const;

  /// Applies it in one pass, or a step at a time if it is too large for that.
  void apply_to(std::span<const Tensor> inputs, const Tensor& out) const;
};

/// A primitive as a formula. Its inputs are the primitive's tensors, in their order.
[[nodiscard]] Formula formula_of(const Fused& fused);
/// `map` must not take the `Position`.
[[nodiscard]] Formula formula_of(const Map& map);

/// One step as a primitive. `inputs` and `results` hold what its operands name.
[[nodiscard]] Map map_of(const Fused::Step& step, std::span<const ElementBits> constants,
                         std::span<const Tensor> inputs, std::span<const Tensor> results, const Tensor& out);

}  // namespace numcore

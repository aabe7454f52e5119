#include "ops/formula.hpp"

#include <algorithm>

#include "ops/apply.hpp"

namespace numcore {

using Source = Fused::Source;

Formula Formula::needed_for(Value result, std::vector<std::size_t>& used) const {
  std::vector<bool> is_needed(result.index + 1);
  is_needed.back() = true;
  for (std::size_t at = is_needed.size(); at-- > 0;) {
    for (const auto [source, index] : steps[at].used_operands()) {
      if (is_needed[at] && source == Source::step) is_needed[index] = true;
    }
  }

  Formula part;
  std::vector<Value> moved(is_needed.size());
  used.clear();
  for (std::size_t at = 0; at < is_needed.size(); ++at) {
    if (!is_needed[at]) continue;
    Fused::Step step = steps[at];
    for (Value& operand : std::span(step.operands).first(step.used_operands().size())) {
      if (operand.source != Source::input) {
        operand = operand.source == Source::step ? moved[operand.index] : part.add(constants[operand.index]);
        continue;
      }
      if (std::ranges::count(used, operand.index) == 0) used.push_back(operand.index);
      operand.index = static_cast<std::size_t>(std::ranges::find(used, operand.index) - used.begin());
    }
    moved[at] = part.add(step);
  }
  return part;
}

void Formula::apply_to(std::span<const Tensor> inputs, const Tensor& out) const {
  if (steps.size() > 1 && inputs.size() <= Fused::most_inputs && constants.size() <= Fused::most_constants) {
    return apply(Fused{steps, inputs, constants, out});
  }
  Tensors results;
  for (const Fused::Step& step : steps) {
    Tensor result = &step == &steps.back() ? out : new_tensor("elementwise", out.shape(), step.result, out.device());
    apply(map_of(step, constants, inputs, results, result));
    results.push_back(std::move(result));
  }
}

Formula formula_of(const Fused& fused) {
  return {{fused.steps.begin(), fused.steps.end()}, {fused.constants.begin(), fused.constants.end()}};
}

Formula formula_of(const Map& map) {
  Formula formula;
  Fused::Step step{map.function, map.compute, map.out.dtype(), {}};
  std::size_t tensors = 0;
  for (std::size_t i = 0; i < step.used_operands().size(); ++i) {
    const auto* constant = std::get_if<ElementBits>(&map.inputs[i]);
    step.operands[i] = constant != nullptr ? formula.add(*constant) : Formula::Value{Source::input, tensors++};
  }
  formula.steps.push_back(step);
  return formula;
}

Map map_of(const Fused::Step& step, std::span<const ElementBits> constants, std::span<const Tensor> inputs,
           std::span<const Tensor> results, const Tensor& out) {
  Map map{step.function, step.compute, {}, out};
  std::ranges::transform(step.used_operands(), map.inputs.begin(), [&](Formula::Value value) -> MapInput {
    if (value.source == Source::constant) return constants[value.index];
    return &(value.source == Source::input ? inputs : results)[value.index];
  });
  return map;
}

}  // namespace numcore

#include "ops/gradients/reverse.hpp"

#include <algorithm>
#include <map>

namespace numcore {

/// One walk from the last step to the first that matters.
class ReverseLevel::Sweep {
 public:
  Sweep(ReverseLevel& level, std::span<const Tensor> inputs)
      : level_(level),
        inputs_(inputs),
        first_(level.steps_.size()),
        leads_to_input_(level.variables_.size()),
        results_(inputs.size()) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::size_t* variable = level.find(inputs[i]);
      if (variable == nullptr || inputs[i].size() == 0) continue;
      leads_to_input_[*variable] = true;
      first_ = std::min(first_, level.variables_[*variable].first_step);
      inputs_by_step_.emplace(level.variables_[*variable].first_step, i);
    }
    for (std::size_t at = first_; at < level.steps_.size(); ++at) {
      const Step& step = level.steps_[at];
      if (std::ranges::none_of(step.inputs, [&](const Operand& input) { return leads_to_input_[input.variable]; }))
        continue;
      for (const Operand& output : step.outputs) leads_to_input_[output.variable] = true;
    }
  }

  Tensors run(std::span<const Tensor> outputs, std::span<const Tensor> cotangents, Steps steps) {
    std::size_t at = level_.steps_.size();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!cotangents[i].defined() || outputs[i].size() == 0 || !level_.follows(outputs[i])) continue;
      const std::size_t variable = *level_.find(outputs[i]);
      if (leads_to_input_[variable]) shadows_[variable].add(Window(outputs[i]), cotangents[i]);
    }
    while (at-- > first_) {
      collect(at);
      undo(at);
      if (steps == Steps::consumed) level_.steps_.pop_back();
    }
    return std::move(results_);
  }

 private:
  /// An input's gradient is complete at the step that made it a variable.
  void collect(std::size_t at) {
    for (auto [one, end] = inputs_by_step_.equal_range(at); one != end; ++one) {
      const Tensor& input = inputs_[one->second];
      const auto found = shadows_.find(*level_.find(input));
      if (found != shadows_.end() && !found->second.is_zero())
        results_[one->second] = found->second.read(Window(input));
    }
  }

  void undo(std::size_t at) {
    const Step& step = level_.steps_[at];
    Wanted wanted(step.input_count);
    for (const Operand& input : step.inputs) wanted[input.position] = leads_to_input_[input.variable];
    const bool is_needed = any_of(wanted);

    Tensors cotangents(step.output_count);
    for (const auto& [position, variable, window] : step.outputs) {
      const auto found = shadows_.find(variable);
      if (found == shadows_.end() || found->second.is_zero()) continue;
      if (is_needed) cotangents[position] = found->second.read(window);
      // What was there before this step has no part in what followed.
      level_.variables_[variable].first_step == at ? void(shadows_.erase(found)) : found->second.clear(window);
    }
    if (std::ranges::none_of(cotangents, &Tensor::defined)) return;

    Gradients gradients(std::move(wanted));
    pull(*step.rule, cotangents, gradients);
    for (const auto& [position, variable, window] : step.inputs) {
      if (const Tensor gradient = gradients.take(position); gradient.defined())
        shadows_[variable].add(window, gradient);
    }
  }

  ReverseLevel& level_;
  std::span<const Tensor> inputs_;
  std::size_t first_;
  std::vector<bool> leads_to_input_;
  std::multimap<std::size_t, std::size_t> inputs_by_step_;
  std::unordered_map<std::size_t, Shadow> shadows_;
  Tensors results_;
};

const std::size_t* ReverseLevel::find(const Tensor& x) const {
  const auto found = by_serial_.find(serial_of(x));
  return found != by_serial_.end() ? &found->second : nullptr;
}

std::size_t ReverseLevel::find_or_add(const Tensor& x) {
  const auto [found, is_new] = by_serial_.try_emplace(serial_of(x), variables_.size());
  if (is_new) variables_.push_back({0, steps_.size()});
  variables_[found->second].version = version_of(x);
  return found->second;
}

bool ReverseLevel::follows(const Tensor& x) const {
  const std::size_t* variable = find(x);
  if (variable != nullptr) require_version(x, variables_[*variable].version);
  return variable != nullptr;
}

bool ReverseLevel::watches(const Tensor& x) const {
  const std::size_t* variable = find(x);
  return variable != nullptr && variables_[*variable].is_root;
}

Tensor ReverseLevel::watch(const Tensor& x) {
  Tensor variable = passed_through(x, copy_rule());
  adopt(variable);
  return variable;
}

void ReverseLevel::adopt(const Tensor& x) {
  Variable& variable = variables_[find_or_add(x)];
  variable.is_root = true;
  if (variable.first_step == steps_.size()) steps_.emplace_back();
}

void ReverseLevel::record(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                          const std::shared_ptr<const Rule>& rule) {
  Step step{{}, {}, inputs.size(), outputs.size(), nullptr};
  for (std::size_t i = 0; rule != nullptr && i < inputs.size(); ++i) {
    const std::size_t* variable = is_differentiable(inputs[i]) ? find(inputs[i]) : nullptr;
    if (variable != nullptr) step.inputs.push_back({i, *variable, Window(inputs[i])});
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    // A constant matters only where it overwrites a variable.
    if (!is_differentiable(outputs[i]) || (step.inputs.empty() && find(outputs[i]) == nullptr)) continue;
    step.outputs.push_back({i, find_or_add(outputs[i]), Window(outputs[i])});
  }
  if (!step.inputs.empty()) step.rule = rule;
  if (!step.outputs.empty()) steps_.push_back(std::move(step));
}

Tensors ReverseLevel::pull_back(std::span<const Tensor> outputs, std::span<const Tensor> cotangents,
                                std::span<const Tensor> inputs, Steps steps) {
  if (steps == Steps::consumed) leave();
  return Sweep(*this, inputs).run(outputs, cotangents, steps);
}

Pullback pullback_through(std::span<const Tensor> inputs, std::function<Tensors(const Tensors&)> compute) {
  return [saved = std::vector<Saved>(inputs.begin(), inputs.end()), compute = std::move(compute)](
             std::span<const Tensor> cotangents, Gradients& gradients) {
    ReverseLevel level;
    Tensors arguments;
    Tensors variables;
    for (const Saved& input : saved) {
      const bool is_wanted = gradients.wants(arguments.size());
      arguments.push_back(is_wanted ? level.watch(*input) : input ? *input : Tensor());
      if (is_wanted) variables.push_back(arguments.back());
    }
    const Tensors found = level.pull_back(compute(arguments), cotangents, variables, ReverseLevel::Steps::consumed);
    for (std::size_t i = 0, next = 0; i < saved.size(); ++i) {
      if (gradients.wants(i)) gradients.set(i, found[next++]);
    }
  };
}

}  // namespace numcore

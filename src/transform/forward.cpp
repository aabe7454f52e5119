#include "transform/forward.hpp"

#include "ops/gradients/reverse.hpp"

namespace numcore {
namespace {

/// About what a variable takes beside its elements.
constexpr std::int64_t overhead_bytes = 1024;

/// A pullback is linear in its cotangents, so its own pullback, at any point, is the step's derivative.
Tensors push_forward(const Rule& rule, std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                     const Tensors& tangents) {
  if (rule.is_copy) return {tangents.front()};
  ReverseLevel transposing;
  Tensors cotangents;
  Tensors variables;
  for (const Tensor& output : outputs) {
    cotangents.push_back(is_differentiable(output) ? transposing.watch(Window(output).zeros()) : Tensor());
    if (cotangents.back().defined()) variables.push_back(cotangents.back());
  }
  Wanted wanted(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) wanted[i] = tangents[i].defined();
  Gradients gradients(wanted);
  pull(rule, cotangents, gradients);

  Tensors pulled;
  Tensors seeds;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Tensor gradient = gradients.take(i);
    if (!gradient.defined()) continue;
    pulled.push_back(Window(inputs[i]).fitted(gradient));
    seeds.push_back(tangents[i]);
  }
  const Tensors found = transposing.pull_back(pulled, seeds, variables, ReverseLevel::Steps::consumed);
  auto next = found.begin();
  for (Tensor& cotangent : cotangents) cotangent = cotangent.defined() ? *next++ : Tensor();
  return cotangents;
}

}  // namespace

ForwardLevel::Variable* ForwardLevel::find(const Tensor& x) {
  const auto found = is_differentiable(x) ? by_serial_.find(serial_of(x)) : by_serial_.end();
  return found != by_serial_.end() ? &found->second : nullptr;
}

bool ForwardLevel::follows(const Tensor& x) const {
  const auto found = by_serial_.find(serial_of(x));
  if (found != by_serial_.end()) require_version(x, found->second.version);
  return found != by_serial_.end();
}

Tensor ForwardLevel::watch(const Tensor& x, const Tensor& tangent) {
  Tensor variable = passed_through(x, copy_rule());
  const LevelScope only_outer(outer);
  if (x.size() > 0) store(variable, tangent, nullptr);
  return variable;
}

Tensor ForwardLevel::tangent_of(const Tensor& x) {
  Variable* variable = find(x);
  if (variable == nullptr) return {};
  if (variable->failure) std::rethrow_exception(variable->failure);
  const LevelScope only_outer(outer);
  return variable->tangent.is_zero() ? Tensor() : variable->tangent.read(Window(x));
}

void ForwardLevel::record(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                          const std::shared_ptr<const Rule>& rule) {
  const LevelScope only_outer(outer);
  Tensors results(outputs.size());
  std::exception_ptr failure;
  try {
    Tensors tangents(inputs.size());
    for (std::size_t i = 0; rule != nullptr && i < inputs.size(); ++i) tangents[i] = tangent_of(inputs[i]);
    if (std::ranges::any_of(tangents, &Tensor::defined)) results = push_forward(*rule, inputs, outputs, tangents);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    failure = std::current_exception();
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool matters = results[i].defined() || failure || find(outputs[i]) != nullptr;
    if (matters && is_differentiable(outputs[i])) store(outputs[i], results[i], failure);
  }
}

void ForwardLevel::store(const Tensor& x, const Tensor& tangent, const std::exception_ptr& failure) {
  if (weight_ > 2 * weight_when_last_swept_) forget_the_dead();
  const auto [found, is_new] = by_serial_.try_emplace(serial_of(x));
  Variable& variable = found->second;
  if (is_new) {
    variable.storage = state_of(x).storage;
    variable.bytes = state_of(x).frame.bytes + overhead_bytes;
    weight_ += variable.bytes;
  }
  variable.version = version_of(x);
  if (failure || spans_frame(x)) variable.failure = failure;
  const Window window(x);
  variable.tangent.clear(window);
  if (tangent.defined()) variable.tangent.add(window, tangent);
}

void ForwardLevel::forget_the_dead() {
  std::erase_if(by_serial_, [](const auto& one) { return one.second.storage.expired(); });
  weight_ = 0;
  for (const auto& one : by_serial_) weight_ += one.second.bytes;
  weight_when_last_swept_ = weight_;
}

}  // namespace numcore

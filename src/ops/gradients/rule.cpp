#include "ops/gradients/rule.hpp"

#include "ops/apply.hpp"

namespace numcore {
namespace {

void record_from(Level* level, std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                 const std::shared_ptr<const Rule>& rule) {
  if (level == nullptr) return;
  record_from(level->outer, inputs, outputs, rule);
  level->record(inputs, outputs, rule);
}

}  // namespace

Saved Saved::result(const Tensor& out) {
  Saved saved(out);
  ++saved.version_;
  return saved;
}

const Tensor& Saved::operator*() const {
  if (version_of(tensor_) == version_) return tensor_;
  fail(ErrorKind::value, "it needs a {} {} that has since been overwritten; write to a clone(), or use slice_update",
       tensor_.dtype(), tensor_.shape());
}

void fail_without_rule() {
  fail(ErrorKind::unsupported,
       "it has no rule; supply one with custom_gradient (inside a backward function too, for forward mode and higher "
       "orders), or cut the path with stop_gradient");
}

Pullback no_pullback() {
  return [](std::span<const Tensor>, Gradients&) { fail_without_rule(); };
}

Rule copy_rule() {
  return {"copy", [](std::span<const Tensor> cotangents, Gradients& gradients) { gradients.set(0, cotangents[0]); },
          true};
}

bool is_differentiable(const Tensor& x) {
  return x.defined() && x.size() > 0 && kind_of(x.dtype()) >= NumberKind::real;
}

bool is_followed(const Tensor& x) {
  for (const Level* level = transforms.innermost; level != nullptr; level = level->outer) {
    if (is_differentiable(x) && level->follows(x)) return true;
  }
  return false;
}

Wanted followed_among(std::span<const Tensor> inputs, std::span<const Tensor> outputs) {
  Wanted wanted(inputs.size());
  if (std::ranges::any_of(outputs, is_differentiable)) {
    for (std::size_t i = 0; i < inputs.size(); ++i) wanted[i] = is_followed(inputs[i]);
  }
  return wanted;
}

void record_on_levels(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                      const std::shared_ptr<const Rule>& rule) {
  record_from(transforms.innermost, inputs, outputs, rule);
}

bool spans_frame(const Tensor& x) {
  return x.size() * element_bytes(x.dtype()) == state_of(x).frame.bytes && is_dense(x.shape(), x.strides());
}

Tensor whole_frame(const Tensor& x) {
  const auto& [serial, begin, bytes] = state_of(x).frame;
  return reinterpreted(x, x.dtype(), {bytes / element_bytes(x.dtype())}, {1},
                       static_cast<std::int64_t>(bits(begin) - bits(state_of(x).data)));
}

Tensor unfollowed(const Tensor& x) {
  if (is_dense(x.shape(), x.strides())) return reframed(x);
  const LevelScope hidden(nullptr);
  return x.clone();
}

Tensor passed_through(const Tensor& x, Rule rule) {
  Tensor result = unfollowed(x);
  record_on_levels(std::span(&x, 1), std::span(&result, 1),
                   is_followed(x) ? std::make_shared<const Rule>(std::move(rule)) : nullptr);
  return result;
}

Tensors recorded_as_step(std::string_view operation, std::span<const Tensor> inputs, Tensors results,
                         const std::function<Pullback(const Tensors& results)>& derive) {
  for (Tensor& result : results) {
    if (result.defined()) result = unfollowed(result);
  }
  const bool needs_rule = any_of(followed_among(inputs, results));
  record_on_levels(inputs, results,
                   needs_rule ? std::make_shared<const Rule>(Rule{std::string(operation), derive(results)}) : nullptr);
  return results;
}

Tensors with_gradient(std::string_view operation, std::span<const Tensor> inputs,
                      const std::function<Tensors()>& compute,
                      const std::function<Pullback(const Tensors& results)>& derive) {
  if (std::ranges::none_of(inputs, is_followed)) return compute();
  Tensors results = [&] {
    const LevelScope hidden(nullptr);
    return compute();
  }();
  return recorded_as_step(operation, inputs, std::move(results), derive);
}

Tensors without_gradient(std::string_view operation, std::span<const Tensor> inputs,
                         const std::function<Tensors()>& compute) {
  return with_gradient(operation, inputs, compute, [](const Tensors&) { return no_pullback(); });
}

}  // namespace numcore

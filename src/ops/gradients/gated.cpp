// The rule of gated activations.

#include "numcore/operators.hpp"
#include "ops/gradients/fused_backward.hpp"
#include "ops/gradients/layers.hpp"
#include "ops/gradients/primitive_rules.hpp"
#include "ops/nn/rows.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

constexpr const char* operation = "gradient";

enum Input : std::size_t { gates, values, cotangent };

Tensors fused(Function activation, const Tensors& x) {
  const Shape& shape = x[gates].shape();
  const bool is_flat = std::ranges::all_of(x, &Tensor::is_contiguous);
  const auto rows = [&](const Tensor& one) {
    return as_rows(operation, is_flat ? reshape(one, -1) : one, one.dtype());
  };
  const Tensor gate = rows(x[gates]);
  const Tensor of_gate = new_tensor(operation, gate.shape(), gate.dtype(), gate.device());
  const Tensor of_value = new_tensor(operation, gate.shape(), gate.dtype(), gate.device());
  apply(GatedGradient{activation, gate, rows(x[values]), rows(x[cotangent]), of_gate, of_value});
  return {reshape(of_gate, shape), reshape(of_value, shape)};
}

Tensors composite(Function activation, const Tensors& x) {
  const Tensor g = widened(x[cotangent]);
  Program program(operation, g.dtype());
  const auto opened = program.step(activation, {program.input(x[gates])});
  return {slope_times(activation, x[gates], g * x[values]),
          program.run(program.step(Function::multiply, {opened, program.input(g)}), g.dtype())};
}

}  // namespace

Pullback gated_pullback(Function activation, const Tensor& gate, const Tensor& value) {
  return [activation, gate = Saved(gate), value = Saved(value)](std::span<const Tensor> g, Gradients& gradients) {
    const Tensors x{*gate, *value, g[0]};
    const Tensors found = fused_backward(
        x, [&] { return fused(activation, x); },
        [activation](const Tensors& inputs) { return composite(activation, inputs); });
    gradients.set(gates, found[0]);
    gradients.set(values, found[1]);
  };
}

}  // namespace numcore

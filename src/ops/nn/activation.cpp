#include "ops/nn/activation.hpp"

#include <array>

#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gradients/layers.hpp"
#include "ops/map.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

Tensor activate(std::string_view operation, Function function, const Operand& x) {
  return map(operation, function, signature_of(operation, function, {&x}), {&x});
}

/// The parameter is not rounded to a narrow float's dtype, as an operand would be.
Tensor activate(std::string_view operation, Function function, const Operand& x, const Operand& parameter) {
  const DType dtype = real_result(operation, {x.tensor()});
  return map(operation, function, {compute_type(dtype), dtype}, {&x, &parameter});
}

}  // namespace

Function function_of(std::string_view operation, nn::Activation activation) {
  const auto number = static_cast<std::size_t>(activation);
  if (number >= activations.size()) fail(ErrorKind::value, "{}: there is no activation number {}", operation, number);
  return activations[number];
}

namespace nn {

Tensor relu(const Tensor& x) { return activate("nn.relu", Function::relu, x); }
Tensor sigmoid(const Tensor& x) { return activate("nn.sigmoid", Function::sigmoid, x); }
Tensor silu(const Tensor& x) { return activate("nn.silu", Function::silu, x); }
Tensor softplus(const Tensor& x) { return activate("nn.softplus", Function::softplus, x); }

Tensor leaky_relu(const Tensor& x, const LeakyReluOptions& options) {
  return activate("nn.leaky_relu", Function::leaky_relu, x, static_cast<double>(options.slope));
}

Tensor elu(const Tensor& x, const EluOptions& options) {
  return activate("nn.elu", Function::elu, x, static_cast<double>(options.alpha));
}

Tensor gelu(const Tensor& x, const GeluOptions& options) {
  return activate("nn.gelu", options.approximate == Approximation::tanh ? Function::gelu_tanh : Function::gelu, x);
}

Tensor gated(const Tensor& a, const Tensor& b, Activation activation) {
  const DType dtype = real_result("nn.gated", {&a, &b});
  const Function function = function_of("nn.gated", activation);
  const auto compute = [&] {
    Program program("nn.gated", compute_type(dtype));
    const auto gate = program.step(function, {program.input(a)});
    return Tensors{program.run(program.step(Function::multiply, {gate, program.input(b)}), dtype)};
  };
  // The program's own rule takes a pass for each gradient, and sums it where an input is broadcast.
  const bool are_alike = a.shape() == b.shape() && a.dtype() == b.dtype();
  if (!are_alike || !is_followed(a) || !is_followed(b)) return compute().front();
  return with_gradient("nn.gated", std::array{a, b}, compute,
                       [&](const Tensors&) { return gated_pullback(function, a, b); })
      .front();
}

Tensor dropout(const random::Generator& generator, const Tensor& x, double p) {
  if (!(p >= 0 && p <= 1)) fail(ErrorKind::value, "nn.dropout: p must be from 0 to 1, not {}", p);
  const DType dtype = real_result("nn.dropout", {&x});
  const Tensor draws = random::uniform(generator, x.shape(), {.device = x.device()});
  Program program("nn.dropout", compute_type(dtype));
  const auto is_dropped = program.step(Function::less, {program.input(draws), program.constant(static_cast<float>(p))});
  const auto scaled = program.step(Function::multiply, {program.input(x), program.constant(p < 1 ? 1 / (1 - p) : 0)});
  return program.run(program.step(Function::where, {is_dropped, program.constant(0), scaled}), dtype);
}

}  // namespace nn
}  // namespace numcore

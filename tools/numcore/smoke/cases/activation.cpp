// The activations, alone and as gates, and the gradients of gates.

#include <cmath>
#include <numbers>

#include "numcore/gradients.hpp"
#include "numcore/nn/activation.hpp"
#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

struct Activation {
  const char* call;
  const char* gate;  ///< Its name for `gated`, if it has one.
  Real (*value)(Real);
  double epsilons;
};

Real sigmoid(Real x) { return 1 / (1 + std::exp(-x)); }
/// The limit at minus infinity is zero.
Real weighted(Real x, Real weight) { return weight == 0 ? -0.0L : x * weight; }
Real gelu_tanh_argument(Real x) { return std::sqrt(8 / std::numbers::pi_v<Real>) * (x + 0.044715L * x * x * x); }

constexpr auto activations = std::to_array<Activation>({
    {"nn.relu(a)", "relu", [](Real x) { return x < 0 ? 0 : x; }, 0},
    {"nn.leaky_relu(a, 0.125)", nullptr, [](Real x) { return x < 0 ? x / 8 : x; }, 1},
    {"nn.elu(a, 1.5)", nullptr, [](Real x) { return x < 0 ? 1.5L * std::expm1(x) : x; }, 4},
    {"nn.sigmoid(a)", "sigmoid", sigmoid, 4},
    {"nn.silu(a)", "silu", [](Real x) { return weighted(x, sigmoid(x)); }, 4},
    {"nn.softplus(a)", nullptr, [](Real x) { return x > 100 ? x : std::log1p(std::exp(x)); }, 4},
    {"nn.gelu(a)", "gelu", [](Real x) { return weighted(x, std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2); }, 8},
});

Case activation_case(const Activation& activation, Input input) {
  const DType dtype = as_inexact(input.dtype);
  return {
      activation.call,
      {std::move(input)},
      dtype,
      [&](Arrays x) {
        return Expected{tabulate(x[0].shape, [&](std::int64_t i) { return activation.value(x[0].values[i].real()); })};
      },
      activation.epsilons};
}

Case gated_case(const Activation& activation, DType dtype, View view) {
  return {text("nn.gated(a, b, '", activation.gate, "')"),
          {{dtype, {9, 72}, view, uniform(-9, 9)}, {dtype, {72}}},
          dtype,
          [&](Arrays x) {
            return Expected{tabulate(x[0].shape, [&](std::int64_t i) {
              return activation.value(x[0].values[i].real()) * x[1].values[i % 72].real();
            })};
          },
          activation.epsilons + 1};
}

/// Its exponential magnifies the rounding of the cubic, so the error is relative to that too.
Case gelu_tanh_case(DType dtype) {
  return {"nn.gelu(a, 'tanh')",
          {{dtype, {1027}, View::dense, uniform(-9, 9)}},
          dtype,
          [](Arrays x) {
            Expected expected{x[0]};
            for (Number& value : expected.array.values) {
              const Real argument = gelu_tanh_argument(value.real());
              value = weighted(value.real(), sigmoid(argument));
              expected.scales.push_back(std::abs(value) * std::max(1.0L, -argument));
            }
            return expected;
          },
          4};
}

struct Gate {
  const char* name;
  nn::Activation activation;
  Real (*value)(Real);
};

constexpr auto gates = std::to_array<Gate>({
    {"none", nn::Activation::none, [](Real x) { return x; }},
    {"relu", nn::Activation::relu, activations[0].value},
    {"sigmoid", nn::Activation::sigmoid, sigmoid},
    {"silu", nn::Activation::silu, activations[4].value},
    {"gelu", nn::Activation::gelu, activations[6].value},
    {"gelu_tanh", nn::Activation::gelu_tanh, [](Real x) { return x * sigmoid(gelu_tanh_argument(x)); }},
    {"tanh", nn::Activation::tanh, [](Real x) { return std::tanh(x); }},
});

/// The slope is a central difference of the fourth order, which in `Real` is about as exact as an f64.
Case gated_gradient_case(const Gate& gate, const Input& input, char by) {
  const Input other{input.dtype, input.shape, View::dense, uniform(-2, 2)};
  return {text("grad(sum(nn.gated(a, b, '", gate.name, "') * c), ", by, ')'),
          {input, other, other},
          input.dtype,
          [=](Arrays x) {
            Expected expected{x[0]};
            for (std::size_t i = 0; i < x[0].values.size(); ++i) {
              constexpr Real step = 0x1p-13L;
              const Real at = x[0].values[i].real();
              const auto rise = [&](Real reach) { return gate.value(at + reach) - gate.value(at - reach); };
              const Real slope = (8 * rise(step) - rise(2 * step)) / (12 * step);
              const Real factor = x[2].values[i].real() * (by == 'a' ? x[1].values[i].real() : 1);
              expected.array.values[i] = factor * (by == 'a' ? slope : gate.value(at));
              expected.scales.push_back(std::abs(factor) * (1 + std::abs(at)));
            }
            return expected;
          },
          16,
          0,
          // The kernel runs only if both inputs are followed, which one `grad` in an expression cannot ask for.
          [gate, by](std::span<const Tensor> x) {
            const auto gated = [&](const Tensors& both) { return nn::gated(both[0], both[1], gate.activation); };
            return vjp(gated, Tensors{x[0], x[1]}).pullback(x[2])[by == 'a' ? 0 : 1];
          }};
}

}  // namespace

void add_activation_cases(Cases& cases) {
  // No step of the differences crosses the kink of relu.
  const Values away_from_zero = sprinkled(uniform(0.01, 7), uniform(-7, -0.01), 2);
  for (const char by : {'a', 'b'}) {
    for (const Gate& gate : gates) {
      for (const DType dtype : {bf16, f32, f64}) {
        if (dtype != f32 && gate.activation != nn::Activation::silu && gate.activation != nn::Activation::gelu)
          continue;
        cases.add(gated_gradient_case(gate, {dtype, {9, 232}, View::dense, away_from_zero}, by),
                  dtype == bf16 && gate.activation == nn::Activation::silu);
      }
    }
    for (const View view : {View::misaligned, View::cropped, View::transposed})
      cases.add(gated_gradient_case(gates[3], {f32, {3, 2052}, view, away_from_zero}, by), view != View::transposed);
  }
  for (const DType dtype : {f16, bf16, f32, f64}) {
    cases.add(gelu_tanh_case(dtype));
    for (const Activation& activation : activations) {
      cases.add(activation_case(activation, {dtype, {1027}, View::dense, uniform(-12, 12)}), dtype == f32);
      cases.add(activation_case(
          activation,
          {dtype, {9}, View::dense, among("far out", {infinity, -infinity, not_a_number, 3e4, -3e4, 60, 1e-3})}));
      if (activation.gate != nullptr && dtype != f16)
        cases.add(gated_case(activation, dtype, dtype == f64 ? View::strided : View::dense));
    }
  }
}

}  // namespace numcore::tool::smoke

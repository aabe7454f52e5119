// The activations, alone and as gates.

#include <cmath>
#include <numbers>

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

}  // namespace

void add_activation_cases(Cases& cases) {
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

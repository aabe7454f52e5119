// The names of nn.hpp, but for those in layers.cpp.

#include "numcore/nn/activation.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

template <>
std::optional<Tensor> Arguments::next() {
  return next_optional<Tensor>();
}

template <>
nn::Activation Arguments::next() {
  using enum nn::Activation;
  return next_choice<nn::Activation>({{"none", none},
                                      {"relu", relu},
                                      {"gelu", gelu},
                                      {"gelu_tanh", gelu_tanh},
                                      {"silu", silu},
                                      {"sigmoid", sigmoid},
                                      {"tanh", tanh}});
}

template <>
nn::LeakyReluOptions Arguments::next() {
  return {.slope = next<double>()};
}

template <>
nn::EluOptions Arguments::next() {
  return {.alpha = next<double>()};
}

template <>
nn::GeluOptions Arguments::next() {
  return {.approximate =
              next_choice<nn::Approximation>({{"none", nn::Approximation::none}, {"tanh", nn::Approximation::tanh}})};
}

void add_nn(Family family) {
  family.add("nn.relu(x)", nn::relu);
  family.add("nn.sigmoid(x)", nn::sigmoid);
  family.add("nn.silu(x)", nn::silu);
  family.add("nn.softplus(x)", nn::softplus);
  family.add("nn.leaky_relu(x, slope=0.01)", nn::leaky_relu);
  family.add("nn.elu(x, alpha=1)", nn::elu);
  family.add("nn.gelu(x, approximate='none')", nn::gelu);
  family.add("nn.gated(a, b, activation)", nn::gated);
  family.add("nn.dropout(generator, x, p=0.5)", nn::dropout);
}

}  // namespace numcore::registry

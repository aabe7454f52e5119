// The names of nn.hpp, but for those in layers.cpp.

#include "numcore/nn/activation.hpp"
#include "numcore/nn/labels.hpp"
#include "numcore/nn/normalization.hpp"
#include "numcore/nn/pooling.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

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

template <>
nn::SoftmaxOptions Arguments::next() {
  return {.axis = next<Int>()};
}

template <>
nn::NormOptions Arguments::next() {
  return {.weight = next_optional<Tensor>(), .bias = next_optional<Tensor>(), .eps = next<double>()};
}

template <>
nn::RmsNormOptions Arguments::next() {
  return {.weight = next_optional<Tensor>(), .eps = next<double>()};
}

template <>
nn::BatchNormOptions Arguments::next() {
  return {.mean = next_optional<Tensor>(),
          .var = next_optional<Tensor>(),
          .weight = next_optional<Tensor>(),
          .bias = next_optional<Tensor>(),
          .eps = next<double>()};
}

template <>
nn::PoolOptions Arguments::next() {
  return {.stride = next_optional<Dims>().value_or(Dims()), .padding = next<Dims>()};
}

template <>
nn::CrossEntropyOptions Arguments::next() {
  return {.ignore_index = next_optional<Int>()};
}

namespace {

template <auto Norm, class Options>
Tensors with_sum(const Tensor& x, const Tensor& residual, const Options& options) {
  const auto [normalized, sum] = Norm(x, residual, options);
  return {normalized, sum};
}

}  // namespace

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
  family.add("nn.softmax(x, axis=-1)", nn::softmax);
  family.add("nn.log_softmax(x, axis=-1)", nn::log_softmax);
  family.add("nn.layer_norm(x, weight=None, bias=None, eps=1e-5)", nn::layer_norm);
  family.add("nn.rms_norm(x, weight=None, eps=1e-5)", nn::rms_norm);
  family.add("nn.add_layer_norm(x, residual, weight=None, bias=None, eps=1e-5)",
             with_sum<nn::add_layer_norm, nn::NormOptions>);
  family.add("nn.add_rms_norm(x, residual, weight=None, eps=1e-5)", with_sum<nn::add_rms_norm, nn::RmsNormOptions>);
  family.add("nn.group_norm(x, groups, weight=None, bias=None, eps=1e-5)", nn::group_norm);
  family.add("nn.instance_norm(x, weight=None, bias=None, eps=1e-5)", nn::instance_norm);
  family.add("nn.batch_norm(x, mean=None, var=None, weight=None, bias=None, eps=1e-5)", nn::batch_norm);
  family.add("nn.max_pool2d(x, size, stride=None, padding=0)", nn::max_pool2d);
  family.add("nn.avg_pool2d(x, size, stride=None, padding=0)", nn::avg_pool2d);
  family.add("nn.embedding(indices, table)", nn::embedding);
  family.add("nn.cross_entropy(logits, labels, ignore_index=-100)", nn::cross_entropy);
}

}  // namespace numcore::registry

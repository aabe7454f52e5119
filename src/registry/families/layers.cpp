// The names of nn/linear.hpp, nn/convolution.hpp and nn/attention.hpp.

#include "numcore/nn/attention.hpp"
#include "numcore/nn/convolution.hpp"
#include "numcore/nn/linear.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

template <>
nn::LinearOptions Arguments::next() {
  return {.bias = next_optional<Tensor>(), .activation = next<nn::Activation>(), .residual = next_optional<Tensor>()};
}

template <>
nn::ConvOptions Arguments::next() {
  return {.bias = next_optional<Tensor>(),
          .stride = next<Dims>(),
          .padding = next<Dims>(),
          .dilation = next<Dims>(),
          .groups = next<Int>()};
}

template <>
nn::ConvTransposeOptions Arguments::next() {
  nn::ConvTransposeOptions options{
      .bias = next_optional<Tensor>(), .stride = next<Dims>(), .padding = next<Dims>(), .output_padding = next<Dims>()};
  options.groups = next<Int>();
  options.dilation = next<Dims>();
  return options;
}

template <>
nn::AttentionOptions Arguments::next() {
  return {.mask = next_optional<Tensor>(), .causal = next<bool>(), .scale = next_optional<double>()};
}

void add_layers(Family family) {
  family.add("nn.linear(x, w, bias=None, activation='none', residual=None)", nn::linear);
  family.add("nn.conv1d(x, w, bias=None, stride=1, padding=0, dilation=1, groups=1)", nn::conv1d);
  family.add("nn.conv2d(x, w, bias=None, stride=1, padding=0, dilation=1, groups=1)", nn::conv2d);
  family.add("nn.conv_transpose1d(x, w, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)",
             nn::conv_transpose1d);
  family.add("nn.conv_transpose2d(x, w, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)",
             nn::conv_transpose2d);
  family.add("nn.attention(q, k, v, mask=None, causal=False, scale=None)", nn::attention);
}

}  // namespace numcore::registry

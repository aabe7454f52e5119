#include "network.hpp"

#include <cmath>
#include <utility>

namespace digits {

nc::Tensors initial_weights(const nc::random::Generator& generator) {
  nc::Tensors weights;
  for (const nc::Shape& shape : {nc::Shape{16, 1, 3, 3}, nc::Shape{32, 16, 3, 3}, nc::Shape{10, 32 * 4 * 4}}) {
    const nc::Tensor draws = nc::random::normal(generator, shape);
    const auto inputs = static_cast<double>(draws(0).size());
    weights.push_back(draws * std::sqrt(2 / inputs));
    weights.push_back(nc::zeros({shape[0]}));
  }
  return weights;
}

nc::Tensor logits(const nc::Tensors& weights, const nc::Tensor& images) {
  nc::Tensor h = nc::nn::relu(nc::nn::conv2d(images, weights[0], {.bias = weights[1], .padding = 1}));
  h = nc::nn::relu(nc::nn::conv2d(h, weights[2], {.bias = weights[3], .padding = 1}));
  h = nc::nn::max_pool2d(h, 2);
  return nc::nn::linear(nc::reshape(h, {images.shape()[0], -1}), weights[4], {.bias = weights[5]});
}

nc::Tensor loss(const nc::Tensors& weights, const nc::Tensor& images, const nc::Tensor& labels) {
  return nc::nn::cross_entropy(logits(weights, images), labels);
}

Adam::Adam(nc::Tensors weights) : weights_(std::move(weights)) {
  for (const nc::Tensor& w : weights_) {
    means_.push_back(nc::zeros_like(w));
    squares_.push_back(nc::zeros_like(w));
  }
}

void Adam::update(const nc::Tensors& gradients, const nc::Tensor& rate) const {
  constexpr double mean_decay = 0.9;
  constexpr double square_decay = 0.999;
  steps_ += 1;
  const nc::Tensor stride = rate / (1 - nc::pow(mean_decay, steps_));
  const nc::Tensor correction = nc::rsqrt(1 - nc::pow(square_decay, steps_));
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    means_[i] += (gradients[i] - means_[i]) * (1 - mean_decay);
    squares_[i] += (nc::square(gradients[i]) - squares_[i]) * (1 - square_decay);
    weights_[i] -= stride * means_[i] / (nc::sqrt(squares_[i]) * correction + 1e-8);
  }
}

}  // namespace digits

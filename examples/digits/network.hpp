// The network, and the optimiser that trains it.
#pragma once

#include <numcore/numcore.hpp>

namespace digits {

namespace nc = numcore;

/// A weight and a bias for each of two convolutions and one linear layer.
[[nodiscard]] nc::Tensors initial_weights(const nc::random::Generator& generator);

/// Ten scores for each of the images, which are [count, 1, 8, 8].
[[nodiscard]] nc::Tensor logits(const nc::Tensors& weights, const nc::Tensor& images);
[[nodiscard]] nc::Tensor loss(const nc::Tensors& weights, const nc::Tensor& images, const nc::Tensor& labels);

/// Adam (Kingma and Ba, 2015). All that changes is held in tensors, so a compiled step can replay an update.
class Adam {
 public:
  explicit Adam(nc::Tensors weights);

  [[nodiscard]] const nc::Tensors& weights() const noexcept { return weights_; }
  void update(const nc::Tensors& gradients, const nc::Tensor& rate) const;

 private:
  nc::Tensors weights_;
  nc::Tensors means_;
  nc::Tensors squares_;
  nc::Tensor steps_ = nc::zeros({});
};

}  // namespace digits

#include "parallel_step.hpp"

#include <cstdint>
#include <stdexcept>

namespace digits {

Step parallel_step(const nc::distributed::Communicator& world, const Adam& adam) {
  // A collective cannot be traced, so the work on each side of it is compiled apart.
  const auto differentiate = nc::compile([world, adam](const Examples& examples) {
    const std::int64_t count = examples.size();
    if (count < world.size()) throw std::runtime_error("there are more ranks than examples in a batch");
    const Examples own = examples.part(count * world.rank() / world.size(), count * (world.rank() + 1) / world.size());
    // The shares need not be equal, so each counts by its size.
    const double share = static_cast<double>(own.size() * world.size()) / static_cast<double>(count);
    const auto own_loss = [&](const nc::Tensors& weights) { return loss(weights, own.images, own.labels) * share; };
    return nc::value_and_grad(own_loss)(adam.weights());
  });
  const auto update =
      nc::compile([adam](const nc::Tensors& gradients, const nc::Tensor& rate) { adam.update(gradients, rate); });

  return [=](const Examples& examples, const nc::Tensor& rate) {
    const auto [value, gradients] = differentiate(examples);
    update(nc::distributed::average_gradients(world, gradients), rate);
    return value;
  };
}

}  // namespace digits

// Data-parallel training of the digits network, on made-up pictures: the real ones are not part of the project.

#include "parallel_step.hpp"
#include "ranks.hpp"

namespace numcore::test {
namespace {

TEST_CASE_FIXTURE(Ranks, "training on the ranks matches training alone on the same batches") {
  // Adam's step does not shrink with the gradient, so in f32 it would magnify the rounding of those near zero.
  if (!supports(current_device(), f64)) {
    MESSAGE("skipped: the device has no f64");
    return;
  }
  const auto new_optimiser = [] {
    Tensors weights = digits::initial_weights(random::Generator(2));
    for (Tensor& w : weights) w = astype(w, f64);
    return digits::Adam(weights);
  };
  const digits::Adam alone = new_optimiser();
  const digits::Adam together = new_optimiser();
  const digits::Step step = digits::parallel_step(world, together);

  const random::Generator generator(1);
  const Tensor rate = full({}, 0.005);
  for (int i = 0; i < 6; ++i) {
    const digits::Examples batch{random::uniform(generator, {10, 1, 8, 8}, {.dtype = f64}), arange(10)};
    const Tensor mean_loss = world.reduce(step(batch, rate), 0, {.reduction = Reduction::mean});
    if (rank != 0) continue;
    const auto [loss, gradients] = value_and_grad(digits::loss)(alone.weights(), batch.images, batch.labels);
    alone.update(gradients, rate);
    CHECK(abs(mean_loss - loss).item<double>() < 1e-11);
  }
  for (std::size_t i = 0; i < alone.weights().size(); ++i) {
    const Tensor& w = together.weights()[i];
    CHECK(content(w) == content(world.broadcast(w, 0)));
    if (rank == 0) CHECK(max(abs(w - alone.weights()[i])).item<double>() < 1e-11);
  }
}

}  // namespace
}  // namespace numcore::test

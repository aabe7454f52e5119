// The digits network, on made-up pictures: the real ones are not part of the project.

#include "network.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

TEST_CASE("Adam's first step moves each weight by the rate, against its gradient") {
  const digits::Adam adam({tensor({1.0, 2.0})});
  adam.update({tensor({300.0, -0.01})}, full({}, 0.25));
  CHECK(all(isclose(adam.weights()[0], tensor({0.75, 2.25}), {.rtol = 1e-4})).item<bool>());
}

TEST_CASE("the compiled step learns ten pictures, exactly as the eager one does") {
  const Tensor images = random::uniform(random::Generator(1), {10, 1, 8, 8});
  const Tensor labels = arange(10);
  const digits::Adam eager(digits::initial_weights(random::Generator(2)));
  const digits::Adam replayed(digits::initial_weights(random::Generator(2)));
  const auto step_of = [&](const digits::Adam& adam) {
    return [&] { adam.update(grad(digits::loss)(adam.weights(), images, labels), full({}, 0.005)); };
  };
  const auto compiled = compile(step_of(replayed));
  for (int step = 0; step < 30; ++step) {
    step_of(eager)();
    compiled();
  }
  CHECK(content(replayed.weights()[2]) == content(eager.weights()[2]));
  CHECK(content(argmax(digits::logits(replayed.weights(), images), {.axis = 1})) == content(labels));
}

}  // namespace
}  // namespace numcore::test

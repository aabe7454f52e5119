// The network of examples/digits, trained on the same batches with a share of each on every rank.
//
//   mpirun -n 4 digits DIGITS.npz [KIND OF DEVICE]

#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>

#include "parallel_step.hpp"

using namespace digits;
using nc::distributed::Communicator;
using nc::distributed::Reduction;

namespace {

/// Returns the accuracy on the held-out examples.
double train(const Communicator& world, const Examples& all) {
  const nc::random::Generator generator(0);  // One seed gives every rank the same weights and batches.
  const Examples mixed = all.shuffled(generator);
  const Examples held_out = mixed.part(0, all.size() / 5);
  const Examples training = mixed.part(all.size() / 5, all.size());
  const Adam adam(initial_weights(generator));
  const Step step = parallel_step(world, adam);

  double accuracy = 0;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const Examples order = training.shuffled(generator);
    const nc::Tensor rate = rate_in(epoch);
    nc::Tensors losses;
    for (std::int64_t i = 0; i < training.size() / batch; ++i) {
      losses.push_back(step(order.part(i * batch, (i + 1) * batch), rate));
    }
    const nc::Tensor mean_loss = world.reduce(nc::mean(nc::stack(losses)), 0, {.reduction = Reduction::mean});
    accuracy = accuracy_of(adam.weights(), held_out);
    if (world.rank() == 0) {
      std::cout << std::fixed << "epoch " << std::setw(2) << epoch << ": loss " << std::setprecision(4)
                << mean_loss.item<double>() << ", " << std::setprecision(1) << 100 * accuracy << "% right" << std::endl;
    }
  }
  return accuracy;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::cerr << "usage: digits DIGITS.npz [KIND OF DEVICE]\n";
    return 2;
  }
  const Communicator world = Communicator::world();
  const nc::DeviceScope on(world.local_device((argc > 2 ? nc::Device(argv[2]) : nc::current_device()).kind()));
  const double accuracy = train(world, load(argv[1]));
  if (world.rank() == 0) {
    std::cout << 100 * accuracy << "% of the held-out digits are right, with " << world.size() << " ranks on "
              << nc::current_device() << '\n';
  }
  return accuracy >= wanted_accuracy ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "digits: " << error.what() << '\n';
  return 1;
}

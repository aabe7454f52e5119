// Trains a small convolutional network on the UCI digits (Alpaydin and Kaynak, 1998), with Adam.
//
//   digits DIGITS.npz [DEVICE] [--eager]
//
// The file holds `x`, rows of 8 x 8 pixels from 0 to 16, and `y`, their digits. A fifth of them is held out.

#include <chrono>
#include <cstdint>
#include <exception>
#include <iomanip>
#include <iostream>
#include <numcore/numcore.hpp>
#include <string_view>
#include <vector>

#include "examples.hpp"
#include "network.hpp"

using namespace digits;

namespace {

/// Returns the accuracy on the held-out examples.
double train(const Examples& all, bool is_eager) {
  const nc::random::Generator generator(0);
  const Examples mixed = all.shuffled(generator);
  const Examples held_out = mixed.part(0, all.size() / 5);
  const Examples training = mixed.part(all.size() / 5, all.size());
  const Adam adam(initial_weights(generator));

  // The weights and their moments are captured and changed in place, so only the batch and the rate are arguments.
  const auto step = [&](const Examples& examples, const nc::Tensor& rate) {
    const auto [value, gradients] = nc::value_and_grad(loss)(adam.weights(), examples.images, examples.labels);
    adam.update(gradients, rate);
    return value;
  };
  const auto compiled_step = nc::compile(step);

  double accuracy = 0;
  const std::int64_t steps = training.size() / batch;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const Examples order = training.shuffled(generator);
    const nc::Tensor rate = rate_in(epoch);
    nc::Tensors losses;
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < steps; ++i) {
      const Examples examples = order.part(i * batch, (i + 1) * batch);
      losses.push_back(is_eager ? step(examples, rate) : compiled_step(examples, rate));
    }
    nc::synchronize();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;

    accuracy = accuracy_of(adam.weights(), held_out);
    std::cout << std::fixed << "epoch " << std::setw(2) << epoch << ": loss " << std::setprecision(4)
              << nc::mean(nc::stack(losses)).item<double>() << ", " << std::setprecision(1) << 100 * accuracy
              << "% right, " << std::setprecision(0) << elapsed.count() / static_cast<double>(steps) << " us a step"
              << std::endl;
  }
  return accuracy;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<const char*> words(argv + 1, argv + argc);
  const bool is_eager = std::erase(words, std::string_view("--eager")) > 0;
  if (words.empty() || words.size() > 2 || words[0][0] == '-') {
    std::cerr << "usage: digits DIGITS.npz [DEVICE] [--eager]\n";
    return 2;
  }
  const nc::DeviceScope on(words.size() > 1 ? nc::Device(words[1]) : nc::current_device());
  const double accuracy = train(load(words[0]), is_eager);
  std::cout << std::setprecision(1) << 100 * accuracy << "% of the held-out digits are right on "
            << nc::current_device() << '\n';
  return accuracy >= wanted_accuracy ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "digits: " << error.what() << '\n';
  return 1;
}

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
#include <stdexcept>
#include <string_view>
#include <vector>

#include "network.hpp"

namespace nc = numcore;

namespace {

constexpr int epochs = 12;
constexpr std::int64_t batch = 64;
constexpr double wanted_accuracy = 0.97;

struct Examples {
  nc::Tensor images;  ///< [count, 1, 8, 8]
  nc::Tensor labels;

  [[nodiscard]] std::int64_t size() const { return labels.size(); }
  [[nodiscard]] Examples part(std::int64_t begin, std::int64_t end) const {
    return {images(nc::slice(begin, end)), labels(nc::slice(begin, end))};
  }
  [[nodiscard]] Examples shuffled(const nc::random::Generator& generator) const {
    const nc::Tensor order = nc::argsort(nc::random::bits(generator, {size()}));
    return {nc::take(images, order, {.axis = 0}), nc::take(labels, order)};
  }
};

Examples load(const char* path) {
  const nc::io::Archive archive = nc::io::open_npz(path);
  const nc::Tensor x = archive.load("x");
  const nc::Tensor y = archive.load("y");
  if (y.rank() != 1 || y.size() < 2 * batch || x.size() != y.size() * 64) {
    throw std::runtime_error("x must hold 64 pixels for each label in y, of which there must be at least 128");
  }
  return {nc::reshape(nc::astype(x, nc::f32), {-1, 1, 8, 8}) / 16, nc::astype(y, nc::i64)};
}

/// Returns the accuracy on the held-out examples.
double train(const Examples& all, bool is_eager) {
  const nc::random::Generator generator(0);
  const Examples mixed = all.shuffled(generator);
  const Examples held_out = mixed.part(0, all.size() / 5);
  const Examples training = mixed.part(all.size() / 5, all.size());
  const digits::Adam adam(digits::initial_weights(generator));

  // The weights and their moments are captured and changed in place, so only the batch and the rate are arguments.
  const auto step = [&](const Examples& examples, const nc::Tensor& rate) {
    const auto [loss, gradients] = nc::value_and_grad(digits::loss)(adam.weights(), examples.images, examples.labels);
    adam.update(gradients, rate);
    return loss;
  };
  const auto compiled_step = nc::compile(step);

  double accuracy = 0;
  const std::int64_t steps = training.size() / batch;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const Examples order = training.shuffled(generator);
    const nc::Tensor rate = nc::full({}, 0.01 * (epochs + 1 - epoch) / epochs);
    nc::Tensors losses;
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < steps; ++i) {
      const Examples examples = order.part(i * batch, (i + 1) * batch);
      losses.push_back(is_eager ? step(examples, rate) : compiled_step(examples, rate));
    }
    nc::synchronize();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;

    const nc::Tensor guesses = nc::argmax(digits::logits(adam.weights(), held_out.images), {.axis = 1});
    accuracy = nc::mean(guesses == held_out.labels).item<double>();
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

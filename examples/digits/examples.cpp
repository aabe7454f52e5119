#include "examples.hpp"

#include <stdexcept>

#include "network.hpp"

namespace digits {

Examples Examples::part(std::int64_t begin, std::int64_t end) const {
  return {images(nc::slice(begin, end)), labels(nc::slice(begin, end))};
}

Examples Examples::shuffled(const nc::random::Generator& generator) const {
  const nc::Tensor order = nc::argsort(nc::random::bits(generator, {size()}));
  return {nc::take(images, order, {.axis = 0}), nc::take(labels, order)};
}

Examples load(const char* path) {
  const nc::io::Archive archive = nc::io::open_npz(path);
  const nc::Tensor x = archive.load("x");
  const nc::Tensor y = archive.load("y");
  if (y.rank() != 1 || y.size() < 2 * batch || x.size() != y.size() * 64) {
    throw std::runtime_error("x must hold 64 pixels for each label in y, of which there must be at least 128");
  }
  return {nc::reshape(nc::astype(x, nc::f32), {-1, 1, 8, 8}) / 16, nc::astype(y, nc::i64)};
}

nc::Tensor rate_in(int epoch) { return nc::full({}, 0.01 * (epochs + 1 - epoch) / epochs); }

double accuracy_of(const nc::Tensors& weights, const Examples& examples) {
  return nc::mean(nc::argmax(logits(weights, examples.images), {.axis = 1}) == examples.labels).item<double>();
}

}  // namespace digits

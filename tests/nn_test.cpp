// Activations, softmax, the norms, pooling and labels: their API and their errors. `numcore smoke` checks the kernels.

#include <cmath>
#include <random>

#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

double distance(const Tensor& a, const Operand& b) { return max(abs(a - b)).item<double>(); }

TEST_CASE("activations keep narrow dtypes, and make floats of integers") {
  CHECK(content(nn::relu(tensor({-2, 3}, {.dtype = i8}))) == Content{i8, {2}, {0, 3}});
  CHECK(content(nn::sigmoid(tensor({0}, {.dtype = i16}))) == Content{f32, {1}, {0.5}});
  CHECK(content(nn::leaky_relu(tensor({-8, 8}, {.dtype = bf16}), {.slope = 0.25})) == Content{bf16, {2}, {-2, 8}});
  CHECK(content(nn::gated(tensor({{-1.0}, {2.0}}), tensor({3, 4}, {.dtype = f16}), nn::Activation::relu)) ==
        Content{f32, {2, 2}, {0, 0, 6, 8}});
  CHECK_ERROR(dtype, "nn.gelu", nn::gelu(ones({1}, {.dtype = c64})));
  CHECK_ERROR(value, "activation", nn::gated(ones({1}), ones({1}), static_cast<nn::Activation>(9)));
}

TEST_CASE("softmax on any axis is that of a plain loop") {
  std::mt19937 random(3);
  const random::Generator g(3);
  for (int round = 0; round < 6; ++round) {
    const Tensor x = flip(random::normal(g, {1 + random() % 5, 1 + random() % 40, 1 + random() % 5}, {.stddev = 3}), 1);
    const int axis = round % 3;
    const std::vector<double> given = moveaxis(x, axis, -1).to_vector<double>();
    const std::vector<double> got = moveaxis(nn::softmax(x, {.axis = axis}), axis, -1).to_vector<double>();
    const auto length = static_cast<std::size_t>(x.shape()[axis]);
    for (std::size_t i = 0; i < given.size(); ++i) {
      double total = 0;
      for (std::size_t j = i / length * length; j < (i / length + 1) * length; ++j) total += std::exp(given[j]);
      CHECK(got[i] * total / std::exp(given[i]) == doctest::Approx(1).epsilon(2e-6));
    }
    CHECK(nn::log_softmax(x, {.axis = axis}).is_contiguous());
  }
  CHECK(content(nn::softmax(full({}, 7.0))) == Content{f32, {}, {1}});
  CHECK(nn::softmax(zeros({3, 0})).shape() == Shape{3, 0});
  CHECK_ERROR(value, "nn.softmax", nn::softmax(ones({3}), {.axis = 1}));
}

TEST_CASE("a norm with a residual is one launch, and gives the bits of its two steps") {
  const random::Generator g(1);
  const Tensor x = random::normal(g, {7, 300}, {.dtype = bf16});
  const Tensor residual = random::normal(g, {300}, {.dtype = bf16});
  const Tensor weight = random::normal(g, {300});
  const diagnostics::LaunchLog log;
  const auto [normalized, total] = nn::add_rms_norm(x, residual, {.weight = weight});
  CHECK(log.launches().size() == 1);
  CHECK(content(total) == content(x + residual));
  CHECK(content(normalized) == content(nn::rms_norm(x + residual, {.weight = weight})));
  CHECK(normalized.dtype() == bf16);
}

TEST_CASE("a norm of equal elements is zero, however large they are") {
  for (const double value : {100.1, 123456.7, 1e10}) {
    for (const int length : {777, 20000}) CHECK(distance(nn::layer_norm(full({2, length}, value)), 0) == 0);
    if (supports(current_device(), f64)) CHECK(distance(nn::group_norm(full({1, 2, 4096}, value), 1), 0) == 0);
  }
}

TEST_CASE("batch_norm leaves each channel with the bias as its mean and the weight as its spread") {
  const Tensor x = random::normal(random::Generator(2), {5, 3, 4, 6}, {.mean = 100, .stddev = 9});
  const Tensor weight = tensor({1.0, 2.0, 3.0});
  const Tensor y = nn::batch_norm(x, {.weight = weight, .bias = -weight, .eps = 0});
  CHECK(distance(mean(y, {.axis = {0, 2, 3}}), -weight) < 1e-5);
  CHECK(distance(stddev(y, {.axis = {0, 2, 3}}), weight) < 1e-5);
  CHECK(content(nn::batch_norm(tensor({{3.0, 10.0}}), {.mean = tensor({1, 2}), .var = tensor({4, 16}), .eps = 0})) ==
        Content{f32, {1, 2}, {1, 2}});
  CHECK_ERROR(value, "both mean and var", nn::batch_norm(x, {.mean = weight}));
  CHECK_ERROR(shape, "weight must be [3]", nn::batch_norm(x, {.weight = ones({4})}));
  CHECK_ERROR(shape, "[batch, channels, ...]", nn::instance_norm(weight));
  CHECK_ERROR(value, "divide the 3 channels", nn::group_norm(x, 2));
  CHECK_ERROR(value, "eps", nn::layer_norm(x, {.eps = -1}));
  CHECK(nn::group_norm(zeros({0, 4, 2}), 2).shape() == Shape{0, 4, 2});
}

TEST_CASE("pooling takes one number or two") {
  const Tensor x = counting({4, 4});
  CHECK(content(nn::max_pool2d(x, 2)) == Content{f32, {2, 2}, {5, 7, 13, 15}});
  CHECK(content(nn::avg_pool2d(x, {4, 2}, {.stride = {1, 2}, .padding = {0, 1}})) ==
        Content{f32, {1, 3}, {3, 7.5, 4.5}});
  CHECK_ERROR(shape, "does not fit", nn::max_pool2d(x, 5));
  CHECK_ERROR(value, "more than half", nn::max_pool2d(x, 2, {.padding = 2}));
  CHECK_ERROR(value, "stride", nn::avg_pool2d(x, 2, {.stride = 0}));
}

TEST_CASE("labels pick rows and classes, and one out of range is an error") {
  CHECK(content(nn::embedding(tensor({{2, -3}}), counting({3, 2}))) == Content{f32, {1, 2, 2}, {4, 5, 0, 1}});
  CHECK(distance(nn::cross_entropy(zeros({2, 5, 3}), zeros({2, 3}, {.dtype = u8})), std::log(5.0)) < 1e-6);
  CHECK(distance(nn::cross_entropy(tensor({1e6, 1e6 - 4}), full({}, 0)), std::log1p(std::exp(-4.0))) < 1e-6);
  CHECK(distance(nn::cross_entropy(counting({2, 200}) * 9, tensor({-100, 198})), 9 + std::log1p(std::exp(-9.0))) <
        1e-5);
  CHECK_ERROR(index, "nn.embedding: index 3", nn::embedding(tensor({3}), counting({3, 2})));
  CHECK_ERROR(index, "nn.cross_entropy: index 5", nn::cross_entropy(zeros({1, 5}), tensor({5})));
  CHECK_ERROR(shape, "[batch, ...]", nn::cross_entropy(zeros({2, 5}), tensor({1})));
  CHECK_ERROR(dtype, "integers", nn::cross_entropy(zeros({1, 5}), zeros({1})));
}

TEST_CASE("dropout keeps its share, scaled, and the same elements on every device") {
  const Tensor x = ones({20000});
  const Tensor y = nn::dropout(random::Generator(4), x, 0.75);
  CHECK(all((y == 0) | (y == 4)).item<bool>());
  CHECK(distance(mean(y), 1) < 0.06);  // Five standard deviations.
  CHECK(content(y) == content(nn::dropout(random::Generator(4), x.to("cpu"), 0.75)));
  CHECK(distance(nn::dropout(random::Generator(4), x, 1), 0) == 0);
  CHECK_ERROR(value, "from 0 to 1", nn::dropout(random::Generator(4), x, std::nan("")));
}

}  // namespace
}  // namespace numcore::test

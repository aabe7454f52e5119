// Linear layers, convolutions and attention, against plain loops and against their composites. Small whole numbers
// keep every order of summation exact.

#include <cmath>
#include <limits>
#include <random>

#include "numcore/nn/attention.hpp"
#include "numcore/nn/convolution.hpp"
#include "numcore/nn/linear.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

class Draws {
 public:
  explicit Draws(std::uint32_t seed) : engine_(seed), generator_(seed) {}

  /// From `low` to `high`, both included.
  std::int64_t number(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_()) % (high - low + 1);
  }

  /// Row-major, or with its axes in the opposite order, or backward along all of them.
  Tensor integers(const Shape& shape) {
    const Tensor x = astype(random::integers(generator_, shape, -3, 4), f32);
    const std::int64_t layout = number(0, 2);
    return layout == 0 ? x : layout == 1 ? transpose(contiguous(transpose(x))) : flip(x);
  }

 private:
  std::mt19937 engine_;
  random::Generator generator_;
};

double largest_difference(const Tensor& a, const Tensor& b) {
  REQUIRE(a.shape() == b.shape());
  return max(abs(a - b)).item<double>();
}

TEST_CASE("linear is its composite") {
  Draws draws(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::int64_t inputs = draws.number(1, 90);
    const std::int64_t outputs = draws.number(1, 90);
    const Shape shape{draws.number(1, 3), draws.number(1, 30), outputs};
    const Tensor x = draws.integers({shape[0], shape[1], inputs});
    const Tensor w = draws.integers({outputs, inputs});
    const Tensor bias = draws.integers({outputs});
    const Tensor residual = draws.integers(trial % 2 == 0 ? shape : Shape{shape[1], 1});
    const Tensor product = matmul(x, transpose(w));
    CHECK(content(nn::linear(x, w)) == content(product));
    CHECK(content(nn::linear(x, w, {.bias = bias, .activation = nn::Activation::relu, .residual = residual})) ==
          content(nn::relu(product + bias) + residual));
  }
}

TEST_CASE("linear rounds a narrow float once") {
  // In bf16, 256 + 1 is 256, however often the 1 is added.
  for (const std::int64_t rows : {1, 40}) {
    const Tensor one = ones({40}, {.dtype = bf16});
    const Tensor y = nn::linear(ones({rows, 256}, {.dtype = bf16}), ones({40, 256}, {.dtype = bf16}),
                                {.bias = one, .residual = one});
    CHECK(content(y) == content(full({rows, 40}, 258, {.dtype = bf16})));
  }
}

TEST_CASE("linear takes vectors, empty axes and mixed dtypes") {
  const Tensor w = counting({2, 3});
  CHECK(content(nn::linear(counting({3}), w)) == Content{f32, {2}, {5, 14}});
  CHECK(content(nn::linear(counting({3}, i32), astype(w, f16), {.bias = ones({2})})) == Content{f32, {2}, {6, 15}});
  CHECK(content(nn::linear(zeros({1, 0}), zeros({2, 0}), {.bias = counting({2})})) == Content{f32, {1, 2}, {0, 1}});
  CHECK(nn::linear(zeros({4, 0, 3}), w).shape() == Shape{4, 0, 2});
}

TEST_CASE("linear refuses what does not fit") {
  const Tensor x = counting({4, 6});
  CHECK_ERROR(shape, "[4, 6] and [6, 4]", nn::linear(x, transpose(x)));
  CHECK_ERROR(shape, "linear", nn::linear(ones({}), x));
  CHECK_ERROR(shape, "bias", nn::linear(x, x, {.bias = ones({6})}));
  CHECK_ERROR(shape, "residual", nn::linear(x, x, {.residual = x}));
  CHECK_ERROR(dtype, "c64", nn::linear(x, astype(x, c64)));
}

/// conv2d by its definition.
Content plain_convolution(const Tensor& x, const Tensor& w, const nn::ConvOptions& options, const Shape& shape) {
  const std::vector<double> pixels = x.to_vector<double>();
  const std::vector<double> weights = w.to_vector<double>();
  const std::vector<double> biases = options.bias.value().to_vector<double>();
  const auto [channels, taps_down, taps_across] = std::array{w.shape()[1], w.shape()[2], w.shape()[3]};
  Content expected{f32, shape, {}};
  for (std::int64_t i = 0; i < shape[0] * shape[1] * shape[2] * shape[3]; ++i) {
    const std::int64_t plane = i / (shape[2] * shape[3]);
    const std::int64_t filter = plane % shape[1];
    const std::int64_t first_channel =
        plane / shape[1] * x.shape()[1] + filter / (shape[1] / options.groups) * channels;
    double total = biases[filter];
    for (std::int64_t j = 0; j < channels * taps_down * taps_across; ++j) {
      const std::int64_t row = i / shape[3] % shape[2] * options.stride[0] - options.padding[0] +
                               j / taps_across % taps_down * options.dilation[0];
      const std::int64_t column =
          i % shape[3] * options.stride[1] - options.padding[1] + j % taps_across * options.dilation[1];
      if (row < 0 || row >= x.shape()[2] || column < 0 || column >= x.shape()[3]) continue;
      const std::int64_t channel = first_channel + j / (taps_down * taps_across);
      total += weights[filter * channels * taps_down * taps_across + j] *
               pixels[(channel * x.shape()[2] + row) * x.shape()[3] + column];
    }
    expected.values.push_back(total);
  }
  return expected;
}

TEST_CASE("random convolutions match a plain loop, and their transposes are adjoint") {
  Draws draws(2);
  for (int trial = 0; trial < 60; ++trial) {
    const auto pair = [&](std::int64_t low, std::int64_t high) {
      return Dims{draws.number(low, high), draws.number(low, high)};
    };
    const std::int64_t groups = draws.number(1, 3);
    const std::int64_t channels = trial % 3 == 0 ? 1 : draws.number(2, 9);
    const std::int64_t filters = groups * (trial % 4 == 0 ? 1 : draws.number(2, 9));
    const Dims taps = pair(1, 4);
    const nn::ConvOptions options{.bias = draws.integers({filters}),
                                  .stride = trial % 2 == 0 ? Dims{1, 1} : pair(1, 4),
                                  .padding = pair(0, 4),
                                  .dilation = pair(1, 4),
                                  .groups = groups};
    Shape in{draws.number(1, 2), groups * channels};
    Shape out{in[0], filters};
    Dims unread;
    for (const int axis : {0, 1}) {
      const std::int64_t reach = (taps[axis] - 1) * options.dilation[axis] + 1 - 2 * options.padding[axis];
      in.push_back(std::max<std::int64_t>(reach, 1) + draws.number(0, 20));
      out.push_back((in[-1] - reach) / options.stride[axis] + 1);
      unread.push_back((in[-1] - reach) % options.stride[axis]);
    }
    const Tensor x = draws.integers(in);
    const Tensor w = draws.integers({filters, channels, taps[0], taps[1]});
    CAPTURE(trial);
    const Tensor y = nn::conv2d(x, w, options);
    CHECK(content(y) == plain_convolution(x, w, options, out));

    const Tensor probe = draws.integers(out);
    const Tensor back = nn::conv_transpose2d(probe, w,
                                             {.stride = options.stride,
                                              .padding = options.padding,
                                              .output_padding = unread,
                                              .dilation = options.dilation,
                                              .groups = groups});
    REQUIRE(back.shape() == in);
    CHECK(sum(back * x).item<double>() == sum((y - reshape(options.bias.value(), {-1, 1, 1})) * probe).item<double>());
  }
}

TEST_CASE("convolutions along a line, of one image, and of nothing") {
  const Tensor x = counting({1, 5});
  const Tensor w = counting({1, 1, 2}) + 1;
  CHECK(content(nn::conv1d(x, w)) == Content{f32, {1, 4}, {2, 5, 8, 11}});
  CHECK(content(nn::conv1d(x(newaxis), w, {.stride = 2, .padding = 1})) == Content{f32, {1, 1, 3}, {0, 5, 11}});
  CHECK(content(
            nn::conv_transpose1d(x(slice(), slice(1, 3)), w, {.bias = ones({1}), .stride = 3, .output_padding = 1})) ==
        Content{f32, {1, 6}, {2, 3, 1, 3, 5, 1}});
  CHECK(content(nn::conv2d(x(newaxis), w(newaxis))) == Content{f32, {1, 1, 4}, {2, 5, 8, 11}});
  CHECK(content(nn::conv1d(astype(x, f8e4m3), astype(w, f8e4m3))) == Content{f8e4m3, {1, 4}, {2, 5, 8, 11}});
  CHECK(nn::conv1d(zeros({0, 1, 5}), w).shape() == Shape{0, 1, 4});
  CHECK(content(nn::conv1d(zeros({0, 2}), zeros({2, 0, 2}), {.bias = counting({2})})) == Content{f32, {2, 1}, {0, 1}});
}

TEST_CASE("the largest strides, dilations and paddings cost nothing where they read nothing") {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  for (const std::int64_t channels : {1, 2}) {
    const Tensor x = ones({channels, 1, 1});
    const Tensor w = ones({channels, channels, 1, 1});
    const Content expected = content(x * channels);
    CHECK(content(nn::conv2d(x, w, {.stride = most, .dilation = most})) == expected);
    CHECK(content(nn::conv_transpose2d(x, w, {.stride = most, .dilation = most})) == expected);
    CHECK(content(nn::conv2d(x, ones({channels, channels, 3, 3}), {.padding = 1 << 28, .dilation = 1 << 28})) ==
          expected);
  }
}

TEST_CASE("convolutions refuse what does not fit") {
  const Tensor x = ones({2, 4, 5, 5});
  const Tensor w = ones({6, 4, 3, 3});
  CHECK_ERROR(shape, "conv1d", nn::conv1d(x, w));
  CHECK_ERROR(shape, "take 8 channels", nn::conv2d(x, w, {.groups = 2}));
  CHECK_ERROR(shape, "take 6 channels", nn::conv_transpose2d(x, w));
  CHECK_ERROR(shape, "4 groups", nn::conv2d(x, w, {.groups = 4}));
  CHECK_ERROR(shape, "bias", nn::conv2d(x, w, {.bias = ones({4})}));
  CHECK_ERROR(shape, "do not fit", nn::conv2d(x, w, {.dilation = 3}));
  CHECK_ERROR(shape, "empty", nn::conv2d(x, ones({6, 4, 0, 3})));
  CHECK_ERROR(value, "groups", nn::conv2d(x, w, {.groups = 0}));
  CHECK_ERROR(value, "stride", nn::conv2d(x, w, {.stride = {1, 0}}));
  CHECK_ERROR(value, "stride", nn::conv2d(x, w, {.stride = {1, 1, 1}}));
  CHECK_ERROR(value, "padding", nn::conv2d(x, w, {.padding = -1}));
  CHECK_ERROR(value, "padding", nn::conv2d(x, w, {.padding = std::int64_t{1} << 62}));
  const Tensor back = swapaxes(w, 0, 1);
  CHECK_ERROR(value, "output_padding", nn::conv_transpose2d(x, back, {.stride = 2, .output_padding = 2}));
  CHECK_ERROR(shape, "leaves nothing", nn::conv_transpose2d(x, back, {.padding = 4}));
}

TEST_CASE("attention is its composite") {
  Draws draws(3);
  for (int trial = 0; trial < 20; ++trial) {
    const std::int64_t queries = draws.number(1, trial % 2 == 0 ? 4 : 80);
    const std::int64_t keys = draws.number(1, 150);
    const std::int64_t width = draws.number(1, 40);
    const bool causal = trial % 3 == 0;
    // Pairs of heads share their keys and values.
    const Tensor q = draws.integers({2, 2, queries, width}) / 4;
    const Tensor k = draws.integers({2, 1, keys, width});
    const Tensor v = draws.integers({2, 1, keys, draws.number(1, 70)});
    const Tensor mask = draws.integers({2, 1, keys});
    const Tensor all = ones({queries, keys});
    const Tensor weights = exp(matmul(q, swapaxes(k, -1, -2)) / std::sqrt(width) + mask) * (causal ? tril(all) : all);
    const Tensor expected = matmul(weights / sum(weights, {.axis = -1, .keepdims = true}), v);
    CHECK(largest_difference(nn::attention(q, k, v, {.mask = mask, .causal = causal}), expected) < 1e-5);
  }
}

TEST_CASE("decoding from a cache gives the rows of causal attention") {
  Draws draws(4);
  const Tensor q = draws.integers({3, 9, 8});
  const Tensor cache = draws.integers({2, 3, 16, 8});
  const Tensor whole = nn::attention(q, cache(0), cache(1), {.causal = true});
  for (int step = 0; step < 9; ++step) {
    const Tensor seen = cache(slice(), slice(), slice(0, step + 1));
    const auto row = [step](const Tensor& x) { return x(slice(), slice(step, step + 1)); };
    CHECK(largest_difference(nn::attention(row(q), seen(0), seen(1)), row(whole)) < 1e-5);
  }
}

TEST_CASE("a query that sees no key gives zeros") {
  const Tensor v = counting({3, 1}) + 1;
  const Tensor mask = counting({2, 3}) > 3;
  CHECK(content(nn::attention(ones({2, 4}), ones({3, 4}), v, {.mask = mask})) == Content{f32, {2, 1}, {0, 2.5}});
  CHECK(content(nn::attention(ones({2, 4}), ones({0, 4}), ones({0, 1}))) == Content{f32, {2, 1}, {0, 0}});
  CHECK(content(nn::attention(ones({1, 0}), ones({2, 0}), v(slice(0, 2)))) == Content{f32, {1, 1}, {1.5}});
}

TEST_CASE("the lowest finite mask hides a key only beside one that is not hidden") {
  for (const DType dtype : {f32, bf16}) {
    const Tensor mask = astype(counting({8, 2}) != 1, f32) * std::numeric_limits<float>::lowest();
    const Tensor x = ones({8, 8}, {.dtype = dtype});
    CHECK(content(nn::attention(x, x(slice(0, 2)), counting({2, 1}, dtype), {.mask = mask})) ==
          Content{dtype, {8, 1}, {1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5}});
  }
}

TEST_CASE("attention never holds all its scores") {
  constexpr std::int64_t length = 2048;
  const Tensor x = ones({length, 2});
  const Tensor mask = broadcast_to(zeros({length}, {.dtype = f16}), {length, length});
  reset_peak_memory();
  const std::size_t before = memory_stats().bytes_in_use;
  const Tensor y = nn::attention(x, x, x, {.mask = mask, .causal = true});
  CHECK(memory_stats().peak_bytes_in_use - before < length * length / 4);
  CHECK(largest_difference(y, x) < 1e-6);
}

TEST_CASE("attention refuses what does not fit") {
  const Tensor x = ones({4, 6});
  CHECK_ERROR(shape, "[4, 6], [6, 4] and [4, 6]", nn::attention(x, transpose(x), x));
  CHECK_ERROR(shape, "attention", nn::attention(x, x, transpose(x)));
  CHECK_ERROR(shape, "attention", nn::attention(x(0), x, x));
  CHECK_ERROR(shape, "attention", nn::attention(ones({2, 4, 6}), ones({3, 4, 6}), x));
  CHECK_ERROR(shape, "mask", nn::attention(x, x, x, {.mask = x}));
  CHECK_ERROR(dtype, "mask", nn::attention(x, x, x, {.mask = ones({4}, {.dtype = i32})}));
  CHECK_ERROR(value, "scale", nn::attention(x, x, x, {.scale = std::nan("")}));
  CHECK_ERROR(unsupported, "65536", nn::attention(x, x, ones({4, 65537})));
}

}  // namespace
}  // namespace numcore::test

// The fused backward kernels against the gradients of the same layers written in plain operations.

#include <algorithm>
#include <limits>

#include "numcore/diagnostics.hpp"
#include "numcore/vendor.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

using Layer = std::function<Tensor(const Tensors&)>;

constexpr double hidden = -std::numeric_limits<double>::infinity();

/// On a GPU each formula is a kernel to compile, so what only chooses among operations is left to the CPU.
bool is_on_cpu() { return current_device() == Device(); }

Tensors inputs_of(const std::vector<Shape>& shapes, DType dtype = f32) {
  const random::Generator generator(7);
  Tensors xs;
  for (const Shape& shape : shapes) xs.push_back(astype(random::normal(generator, shape), dtype));
  return xs;
}

Tensor cotangent_like(const Tensor& y) { return astype(random::normal(random::Generator(8), y.shape()), y.dtype()); }

Tensors gradients_of(const Layer& layer, const Tensors& xs) {
  const auto [value, pullback] = vjp(layer, xs);
  return pullback(cotangent_like(value));
}

/// Relative to the largest element.
void check_close(const Tensors& found, const Tensors& expected, double tolerance = 2e-5) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    INFO("input ", i, ", of ", expected[i].size(), " elements");
    REQUIRE(found[i].shape() == expected[i].shape());
    CHECK(max(abs(found[i] - expected[i])).item<double>() <= tolerance * max(abs(expected[i])).item<double>());
  }
}

void check_same_gradients(const Layer& fused, const Layer& plain, const std::vector<Shape>& shapes) {
  const Tensors xs = inputs_of(shapes);
  check_close(gradients_of(fused, xs), gradients_of(plain, xs));
}

/// The kernels of the backward pass alone.
std::vector<std::string> backward_kernels(const Layer& layer, const Tensors& xs) {
  const auto [value, pullback] = vjp(layer, xs);
  const Tensor cotangent = cotangent_like(value);
  const VendorScope own_kernels(UseVendors::never);
  const diagnostics::LaunchLog log;
  static_cast<void>(pullback(cotangent));
  std::vector<std::string> names;
  for (const diagnostics::Launch& launch : log.launches()) names.push_back(launch.kernel);
  return names;
}

std::ptrdiff_t count_of(const std::vector<std::string>& kernels, std::string_view start) {
  return std::ranges::count_if(kernels, [&](const std::string& name) { return name.starts_with(start); });
}

Tensor row_mean(const Tensor& x) { return mean(x, {.axis = -1, .keepdims = true}); }
Tensor plain_log_softmax(const Tensor& x) { return x - logsumexp(x, {.axis = -1, .keepdims = true}); }
Tensor plain_rms_norm(const Tensor& x) { return x * rsqrt(row_mean(square(x)) + 1e-5); }
Tensor plain_layer_norm(const Tensor& x) { return plain_rms_norm(x - row_mean(x)); }

Tensor plain_attention(const Tensors& x, bool causal, const std::optional<Tensor>& mask = {}) {
  Tensor scores = matmul(x[0], swapaxes(x[1], -1, -2)) * 0.5;
  if (causal) scores = where(tril(ones({scores.shape()[-2], scores.shape()[-1]}, {.dtype = bool_})), scores, hidden);
  if (mask) scores = mask->dtype() == bool_ ? where(*mask, scores, hidden) : scores + *mask;
  return matmul(exp(plain_log_softmax(scores)), x[2]);
}

/// With a stride of 2 and a padding of 1.
Tensor plain_convolution(const Tensors& x) {
  const Tensor padded = pad(x[0], {{0, 0}, {0, 0}, {1, 1}, {1, 1}});
  const Tensor rows = sliding_window(padded, x[1].shape()[2], {.step = 2, .axis = -2});
  return einsum("ncyxij,fcij->nfyx", {sliding_window(rows, x[1].shape()[3], {.step = 2, .axis = -2}), x[1]});
}

Tensor layer_norm(const Tensors& x) { return nn::layer_norm(x[0], {.weight = x[1], .bias = x[2], .eps = 1e-5}); }
Tensor convolution(const Tensors& x) { return nn::conv2d(x[0], x[1], {.stride = 2, .padding = 1}); }
Tensor causal_attention(const Tensors& x) { return nn::attention(x[0], x[1], x[2], {.causal = true, .scale = 0.5}); }
Tensor swiglu(const Tensors& x) { return nn::gated(x[0], x[1], nn::Activation::silu); }

Layer linear_with(nn::Activation activation, bool has_residual) {
  return [=](const Tensors& x) {
    return nn::linear(
        x[0], x[1],
        {.bias = x[2], .activation = activation, .residual = has_residual ? std::optional(x[3]) : std::nullopt});
  };
}

TEST_CASE("softmax and cross-entropy have the gradients of their formulas") {
  for (const std::int64_t length : {5, 300, 8193, (1 << 18) + 1}) {
    if (length > 8193 && !is_on_cpu()) continue;
    INFO("length ", length);
    const std::vector<Shape> shapes{{3, length}};
    check_same_gradients([](const Tensors& x) { return nn::softmax(x[0]); },
                         [](const Tensors& x) { return exp(plain_log_softmax(x[0])); }, shapes);
    check_same_gradients([](const Tensors& x) { return nn::log_softmax(x[0]); },
                         [](const Tensors& x) { return plain_log_softmax(x[0]); }, shapes);
    const Tensor labels = tensor({4, 1, -2});
    check_same_gradients([&](const Tensors& x) { return nn::cross_entropy(x[0], labels, {.ignore_index = 1}); },
                         [](const Tensors& x) {
                           const Tensor logs = plain_log_softmax(x[0]);
                           return -(logs(0, 4) + logs(2, -2)) / 2;
                         },
                         shapes);
  }
}

TEST_CASE("the norms have the gradients of their formulas, on both sides of the longest summed row") {
  for (const Shape& shape : {Shape{70, 24}, Shape{3, 8192}, Shape{3, 8193}}) {
    INFO("length ", shape[1]);
    const std::vector<Shape> shapes{shape, {shape[1]}, {shape[1]}, shape};
    check_same_gradients(
        [](const Tensors& x) {
          const auto [normalized, total] = nn::add_layer_norm(x[0], x[3], {.weight = x[1], .bias = x[2], .eps = 1e-5});
          return normalized + 2 * total;
        },
        [](const Tensors& x) { return plain_layer_norm(x[0] + x[3]) * x[1] + x[2] + 2 * (x[0] + x[3]); }, shapes);
    check_same_gradients([](const Tensors& x) { return nn::rms_norm(x[0], {.weight = x[1], .eps = 1e-5}); },
                         [](const Tensors& x) { return plain_rms_norm(x[0]) * x[1]; }, {shape, {shape[1]}});
    check_same_gradients([](const Tensors& x) { return nn::layer_norm(x[0], {.eps = 1e-5}); },
                         [](const Tensors& x) { return plain_layer_norm(x[0]); }, {shape});
    CHECK(count_of(backward_kernels(layer_norm, inputs_of(shapes)), "normalize_gradient") ==
          (shape[1] <= 8192 ? 1 : 0));
  }
}

TEST_CASE("a convolution has the gradients of a sum over its windows") {
  for (const std::int64_t filters : {2, 3, 5, 6}) {
    INFO(filters, " filters");
    const std::vector<Shape> shapes{{9, 8, 17, 15}, {filters, 8, 3, 2}};
    check_same_gradients(convolution, plain_convolution, shapes);
    CHECK(count_of(backward_kernels(convolution, inputs_of(shapes)), "filter_gradient") == 1);
  }
}

TEST_CASE("attention has the gradients of its formula, in one block or several") {
  for (const std::int64_t queries : {7, 256, 257, 512, 513}) {
    INFO(queries, " queries");
    // The keys and values are shared among heads, and on the CPU the longer ones are cut along both leading axes.
    const std::vector<Shape> shapes{{2, 5, queries, 4}, {2, 1, 520, 4}, {1, 5, 520, 3}};
    if (queries == 7 || is_on_cpu())
      check_same_gradients(
          causal_attention, [](const Tensors& x) { return plain_attention(x, true); }, shapes);
    const Tensor mask = random::uniform(random::Generator(9), {queries, 30}) < 0.7;
    check_same_gradients(
        [&](const Tensors& x) { return nn::attention(x[0], x[1], x[2], {.mask = mask, .scale = 0.5}); },
        [&](const Tensors& x) { return plain_attention(x, false, mask); }, {{2, queries, 4}, {2, 30, 4}, {2, 30, 3}});
  }
  check_same_gradients([](const Tensors& x) { return nn::attention(x[0], x[1], x[2], {.mask = x[3], .scale = 0.5}); },
                       [](const Tensors& x) { return plain_attention(x, false, x[3]); },
                       {{2, 5, 4}, {2, 6, 4}, {2, 6, 3}, {5, 6}});
}

TEST_CASE("the memory of attention's backward pass grows with the length, not its square") {
  const auto peak_for = [](std::int64_t length) {
    const Tensors xs = inputs_of({{length, 2}, {length, 2}, {length, 2}});
    reset_peak_memory();
    const std::size_t before = memory_stats().bytes_in_use;
    static_cast<void>(gradients_of(causal_attention, xs));
    return memory_stats().peak_bytes_in_use - before;
  };
  CHECK(peak_for(2048) < peak_for(1024) * 5 / 2);
}

TEST_CASE("a gate's gradients take one kernel, and are those of its formula") {
  const Layer plain = [](const Tensors& x) { return nn::silu(x[0]) * x[1]; };
  check_same_gradients(swiglu, plain, {{6, 40}, {6, 40}});
  check_same_gradients(swiglu, plain, {{6, 40}, {40}});
  check_same_gradients(swiglu, plain, {{}, {}});
  const auto on_halves = [](const Layer& layer) {
    return [=](const Tensors& x) { return layer({x[0](ellipsis, slice(0, 12)), x[0](ellipsis, slice(12, 24))}); };
  };
  check_same_gradients(on_halves(swiglu), on_halves(plain), {{2, 3, 24}});
  CHECK(backward_kernels(swiglu, inputs_of({{6, 40}, {6, 40}})) == std::vector<std::string>{"gated_gradient"});
}

TEST_CASE("a linear layer's backward pass does not repeat its product") {
  using enum nn::Activation;
  const std::vector<Shape> shapes{{40, 48}, {56, 48}, {56}, {40, 56}};
  for (const nn::Activation activation : {relu, sigmoid, tanh, gelu}) {
    for (const bool has_residual : {false, true}) {
      if (has_residual != (activation == gelu) && !is_on_cpu()) continue;
      INFO("activation ", static_cast<int>(activation), ", residual ", has_residual);
      const Layer layer = linear_with(activation, has_residual);
      const Layer plain = [=](const Tensors& x) {
        const Tensor y = nn::gated(matmul(x[0], transpose(x[1])) + x[2], ones({}), activation);
        return has_residual ? y + x[3] : y;
      };
      check_same_gradients(layer, plain, shapes);
      CHECK(count_of(backward_kernels(layer, inputs_of(shapes)), "gemm") == 2);
    }
  }
}

TEST_CASE("a narrow linear layer gives the same values while it is differentiated") {
  const Tensors xs = inputs_of({{40, 48}, {56, 48}, {56}, {40, 56}}, bf16);
  const Layer layer = linear_with(nn::Activation::gelu, true);
  const VendorScope own_kernels(UseVendors::never);
  CHECK(content(vjp(layer, xs).value) == content(layer(xs)));
}

TEST_CASE("fused backward kernels can be differentiated again, in both modes, and compiled") {
  const Tensor labels = tensor({2, 0, 4});
  const std::vector<std::pair<Layer, std::vector<Shape>>> layers{
      {[](const Tensors& x) { return nn::softmax(x[0]) + nn::log_softmax(x[0]); }, {{3, 5}}},
      {[&](const Tensors& x) { return nn::cross_entropy(x[0], labels); }, {{3, 5}}},
      {layer_norm, {{3, 5}, {5}, {5}}},
      {[](const Tensors& x) {
         const auto [normalized, total] = nn::add_rms_norm(x[0], x[1], {.weight = x[2]});
         return normalized * total;
       },
       {{3, 5}, {3, 5}, {5}}},
      {convolution, {{2, 2, 5, 4}, {3, 2, 3, 2}}},
      {[](const Tensors& x) { return nn::conv_transpose2d(x[0], x[1], {.stride = 2}); }, {{2, 2, 3, 2}, {2, 3, 3, 2}}},
      {causal_attention, {{2, 4, 3}, {2, 5, 3}, {2, 5, 2}}},
      {swiglu, {{3, 5}, {3, 5}}},
      {linear_with(nn::Activation::tanh, false), {{3, 2}, {4, 2}, {4}}},
      {linear_with(nn::Activation::silu, true), {{3, 2}, {4, 2}, {4}, {3, 4}}},
  };
  for (std::size_t number = 0; number < layers.size(); ++number) {
    INFO("layer ", number);
    const Layer& layer = layers[number].first;
    const Tensors xs = inputs_of(layers[number].second);
    const auto step = grad([&](const Tensors& x) { return sum(square(layer(x))); });
    const auto compiled = compile([&](const Tensors& x) { return step(x); });
    for (int run = 0; run < 2; ++run) check_close(compiled(xs), step(xs), 0);

    if (!is_on_cpu()) continue;
    const GradientCheck verdict = check_gradients(layer, inputs_of(layers[number].second, f64), {.order = 3});
    CHECK_MESSAGE(verdict.passed, verdict.message);
  }
}

TEST_CASE("attention's gradient in f16 keeps its digits under any scale of the loss") {
  const Tensors xs{zeros({1, 64}, {.dtype = f16}), astype(eye(64)(slice(0, 2)), f16),
                   astype(tensor({{4.0}, {-4.0}}) * ones({64}), f16)};
  const auto pullback = vjp([](const Tensors& x) { return nn::attention(x[0], x[1], x[2]); }, xs).pullback;
  for (const double scale : {0x1p-24, 1024.0}) {
    const Tensor of_query = pullback(full({1, 64}, scale, {.dtype = f16}))[0];
    CHECK(of_query(0, slice(0, 3)).to_vector<double>() == std::vector{16 * scale, -16 * scale, 0.0});
  }
}

}  // namespace
}  // namespace numcore::test

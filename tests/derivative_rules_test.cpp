// Every differentiable operation against finite differences, in both modes and to second order; and the conventions
// at kinks, where differences say nothing.

#include <cmath>
#include <limits>

#include "numcore/registry.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// On a GPU each formula is a kernel to compile, so the second order is left to the CPU: the rules are the same code.
Int highest_order() { return current_device() == Device() ? 2 : 1; }

Tensors inputs_of(const std::vector<Shape>& shapes, double low = -0.9, double high = 0.9) {
  const random::Generator generator(11);
  Tensors xs;
  for (const Shape& shape : shapes)
    xs.push_back(random::uniform(generator, shape, {.low = low, .high = high, .dtype = f64}));
  return xs;
}

template <class F>
void check(std::string_view name, const F& f, const Tensors& xs) {
  const GradientCheck verdict = check_gradients(f, xs, {.order = highest_order(), .forward_mode = highest_order() > 1});
  CHECK_MESSAGE(verdict.passed, name, ": ", verdict.message);
}

/// Checks an expression in the tensors `x[0]`, `x[1]` ... of the shapes that follow.
#define CHECK_RULE(shapes, ...) \
  check(                        \
      #__VA_ARGS__, [&](const Tensors& x) { return __VA_ARGS__; }, inputs_of(shapes))

std::vector<double> slope_of(const std::function<Tensor(const Tensor&)>& f, std::initializer_list<Scalar> at) {
  return grad([&](const Tensor& x) { return sum(f(x)); })(tensor(at, {.dtype = f32})).to_vector<double>();
}

TEST_CASE("every elementwise function in the registry has the right derivatives") {
  if (!supports(current_device(), f64)) return;
  int checked = 0;
  for (const registry::Operation operation : registry::operations()) {
    const std::string_view parameters = operation.signature().substr(operation.name().size());
    const std::size_t arity = parameters == "(x)" ? 1 : parameters == "(a, b)" ? 2 : parameters == "(a, b, c)" ? 3 : 0;
    if (operation.family() != "elementwise" || arity == 0 || operation.name().find("bitwise") != std::string::npos ||
        operation.name().ends_with("shift")) {
      continue;
    }
    const auto f = [&](const Tensors& x) {
      const std::vector<registry::Value> values(x.begin(), x.end());
      std::vector<const registry::Value*> arguments;
      for (const registry::Value& value : values) arguments.push_back(&value);
      return *registry::Call(operation, arity)(arguments).get_if<Tensor>();
    };
    std::vector<Shape> shapes{{2, 3}, {3}, {2, 1}};
    shapes.resize(arity);
    check(operation.name(), f, operation.name() == "acosh" ? inputs_of(shapes, 1.2, 3) : inputs_of(shapes, 0.1, 0.9));
    ++checked;
  }
  CHECK(checked > 60);
}

TEST_CASE("selections, activations and complex numbers have the right derivatives") {
  if (!supports(current_device(), f64)) return;
  const std::vector<Shape> two{{2, 3}, {3}};
  CHECK_RULE(two, where(x[0] > 0, x[0] * x[1], exp(x[1])));
  CHECK_RULE(two, clip(x[0], -0.5, x[1]) + square(clip(x[0], 0, {})));
  CHECK_RULE(two, pow(x[0], 3) + pow(x[0], 4) + pow(2, x[1]) + copysign(x[0], x[1]) * abs(x[0]));
  CHECK_RULE(two, nn::relu(x[0]) * nn::sigmoid(x[1]) + nn::silu(3 * x[0]) + nn::softplus(x[1]));
  CHECK_RULE(two, nn::gelu(3 * x[0]) + nn::gelu(3 * x[1], {.approximate = nn::Approximation::tanh}));
  CHECK_RULE(two, nn::elu(x[0], {.alpha = 0.4}) * nn::leaky_relu(x[1], {.slope = 0.3}));
  CHECK_RULE(two, nn::gated(x[0], x[1], nn::Activation::silu));
  CHECK_RULE(two, nn::dropout(random::Generator(1), x[0] * x[1], 0.3));
  CHECK_RULE(two, Tensors{abs(complex(x[0], x[1])), angle(complex(x[0] + 1, x[1])), sign(complex(x[0], x[1]))});
  CHECK_RULE(two, sqrt(complex(x[0] + 2, x[1])) / tanh(complex(x[1], 1)) * x[0] + imag(log(complex(2, x[0]))));
  CHECK_RULE(two, pow(sin(complex(x[0] + 1, x[1])), conj(cos(complex(x[1], x[0])))));
  CHECK_RULE(two, Tensors{matmul(complex(x[0], x[0] * x[0]), complex(1, x[1])), cumprod(complex(x[0], x[1]))});
  const ElementwiseFunction own({"a", "b"}, "abs(complex(a, b) * a + 1) * tanh(a * b) + a");
  CHECK_RULE(two, own(x[0], x[1]));
}

TEST_CASE("views, copies and writes have the right derivatives") {
  if (!supports(current_device(), f64)) return;
  const std::vector<Shape> cube{{2, 3, 4}, {4}};
  CHECK_RULE(cube, square(x[0](slice(), slice({}, {}, -2), newaxis)) * x[1]);
  CHECK_RULE(cube, square(reshape(flip(transpose(x[0], {2, 0, 1}), 1), {4, -1})));
  CHECK_RULE(cube, Tensors{square(diagonal(x[0], 1)), broadcast_to(x[1], {3, 4}), diag(x[1], -1), triu(x[0]), x[0]});
  CHECK_RULE(cube, square(sliding_window(x[0], 3)) + square(sliding_window(x[1], 3)));
  CHECK_RULE(cube, square(concat({x[0], tile(x[1], {2, 1, 1}), x[0]}, {.axis = 1})));
  CHECK_RULE(cube, Tensors{roll(x[0], 3), square(repeat(x[1], {1, 0, 2, 3})), stack(split(x[0], 2)),
                           meshgrid({x[1], x[1]})[0]});
  for (const PadMode mode : {PadMode::constant, PadMode::edge, PadMode::reflect, PadMode::wrap}) {
    CHECK_RULE(cube, square(pad(x[0](0), {{1, 2}, {6, 3}}, {.mode = mode})));
  }
  CHECK_RULE(cube, square(slice_update(x[0], {1, slice(1, {})}, exp(x[1]))));
  CHECK_RULE(cube, [&] {
    Tensor y = x[0] * 2;
    y *= x[1];
    y(0) += y(1);
    y(ellipsis, 1).assign(3);
    y /= square(x[0]) + 1;
    return y;
  }());
}

TEST_CASE("reductions and products have the right derivatives") {
  if (!supports(current_device(), f64)) return;
  const std::vector<Shape> cube{{2, 3, 5}, {5, 2}};
  const ReduceOptions outer_axes{.axis = {0, 2}};
  CHECK_RULE(cube, Tensors{square(sum(x[0], {.axis = 1})), square(mean(x[1])), prod(x[0], {.axis = {0, 2}})});
  CHECK_RULE(cube, Tensors{square(max(x[0], outer_axes)), min(x[1]), logsumexp(x[0], outer_axes)});
  CHECK_RULE(cube, Tensors{var(x[0], {.axis = 1, .ddof = 1}), stddev(x[1], {.axis = 0, .keepdims = true})});
  CHECK_RULE(cube, Tensors{square(cumsum(x[0], {.axis = 1})), cumprod(x[0], {.axis = 2}), cumprod(x[1])});
  CHECK_RULE(cube, Tensors{matmul(x[0], x[1]), matmul(x[1](ellipsis, 0), x[1]), matmul(x[0], swapaxes(x[0], 1, 2))});
  CHECK_RULE(cube, Tensors{einsum("bij,jb->bi", {x[0], x[1]}), tensordot(x[0], x[1], 1), outer(x[1], x[1])});
  CHECK_RULE(cube, Tensors{kron(x[0], x[1]), khatri_rao(x[1], x[1])});
  check("products at zeros",
        [](const Tensors& x) {
          return Tensors{prod(x[0], {.axis = 1}), cumprod(x[0], {.axis = 1})};
        },
        {tensor({{0, 2, 3, 0}, {1, 0, 2, 3}}, {.dtype = f64})});
}

TEST_CASE("indexing and sorting have the right derivatives") {
  if (!supports(current_device(), f64)) return;
  const std::vector<Shape> two{{2, 4}, {2, 3}};
  const Tensor places = tensor({{3, 0, 3}, {1, -1, 2}});
  CHECK_RULE(two, Tensors{square(take(x[0], places, {.axis = 1})), square(take_along_axis(x[0], places, 1))});
  CHECK_RULE(two, Tensors{gather_nd(x[0], tensor({{1, 3}, {1, 3}})), square(masked_select(x[1], places > 0))});
  CHECK_RULE(two, Tensors{masked_fill(x[1], places > 0, x[0](0, 0)), bincount(abs(places(0)), {.weights = x[1](0)})});
  CHECK_RULE(two, square(put_along_axis(x[0], places, x[1], 1)));
  CHECK_RULE(two, square(index_put(x[0], {places(1) * 0, places(0)}, x[1](0), {.accumulate = true})));
  CHECK_RULE(two, Tensors{square(sort(x[0], {.axis = 0, .descending = true})), topk(x[1], 2).values, unique(x[0])});
  using enum ScatterReduction;
  for (const ScatterReduction reduce : {sum, prod, mean, max, min}) {
    CHECK_RULE(two, square(scatter_reduce(x[0], places, x[1], 1, {.reduce = reduce})));
    CHECK_RULE(two, square(scatter_reduce(x[0], places, x[1], 1, {.reduce = reduce, .include_self = false})));
  }
  check("a scattered product at zeros",
        [&](const Tensors& x) { return scatter_reduce(x[0], places, x[1], 1, {.reduce = prod}); },
        {tensor({{1, 2, 3, 0}, {1, 0, 2, 3}}, {.dtype = f64}), tensor({{0, 2, 3}, {5, 0, 2}}, {.dtype = f64})});
}

TEST_CASE("layers have the right derivatives") {
  if (!supports(current_device(), f64)) return;
  const std::vector<Shape> rows{{3, 5}, {3, 5}, {5}, {5}};
  CHECK_RULE(rows, Tensors{nn::softmax(x[0]), nn::log_softmax(x[1], {.axis = 0}), nn::embedding(tensor({2, 2}), x[0])});
  CHECK_RULE(rows, nn::cross_entropy(x[0], tensor({4, 7, 0}), {.ignore_index = 7}));
  CHECK_RULE(rows, Tensors{nn::layer_norm(x[0], {.weight = x[2], .bias = x[3]}), nn::rms_norm(x[1], {.weight = x[2]})});
  CHECK_RULE(rows, [&] {
    const auto [normalized, total] = nn::add_layer_norm(x[0], x[1], {.bias = x[3]});
    return Tensors{normalized * total, nn::add_rms_norm(x[0], x[2]).sum};
  }());
  using enum nn::Activation;
  for (const nn::Activation activation : {none, relu, gelu, gelu_tanh, silu, sigmoid, tanh}) {
    CHECK_RULE(rows,
               nn::linear(x[0], x[1], {.bias = x[2](slice(0, 3)), .activation = activation, .residual = x[3](0)}));
  }

  const std::vector<Shape> images{{2, 4, 4, 5}, {4, 2, 3, 2}, {4}, {4}};
  CHECK_RULE(images, Tensors{nn::group_norm(x[0], 2, {.weight = x[2], .bias = x[3]}), nn::instance_norm(x[0])});
  CHECK_RULE(images,
             Tensors{nn::batch_norm(x[0], {.weight = x[2]}), nn::batch_norm(x[0], {.mean = x[2], .var = x[3] + 1})});
  CHECK_RULE(images, nn::conv2d(x[0], x[1],
                                {.bias = x[2], .stride = {2, 1}, .padding = {1, 2}, .dilation = {1, 2}, .groups = 2}));
  CHECK_RULE(images, nn::conv2d(x[0], x[1](slice(), slice(0, 1)), {.stride = 2, .groups = 4}));
  CHECK_RULE(images, nn::conv_transpose2d(
                         x[0], x[1],
                         {.bias = x[2], .stride = {2, 1}, .padding = {1, 0}, .output_padding = {1, 0}, .groups = 2}));
  CHECK_RULE(images, nn::conv_transpose1d(nn::conv1d(x[0](0), x[1](ellipsis, 0), {.groups = 2}), x[1](ellipsis, 1)));
  CHECK_RULE(images, Tensors{square(nn::max_pool2d(x[0], 3, {.stride = 2, .padding = 1})), nn::max_pool2d(x[0], 4)});
  CHECK_RULE(images,
             Tensors{square(nn::avg_pool2d(x[0], {3, 2}, {.stride = 1})), nn::avg_pool2d(x[0], 4, {.stride = 1})});

  const std::vector<Shape> heads{{2, 3, 4}, {5, 4}, {2, 5, 2}, {3, 5}};
  CHECK_RULE(heads, nn::attention(x[0], x[1], x[2], {.mask = x[3], .scale = 0.7}));
  CHECK_RULE(heads, nn::attention(x[0], x[1], x[2], {.mask = tensor({{false}, {true}, {true}}), .causal = true}));
}

TEST_CASE("kinks and ties follow PyTorch") {
  using Slopes = std::vector<double>;
  CHECK(slope_of([](const Tensor& x) { return abs(x) + 4 * nn::relu(x); }, {-1, 0, 1}) == Slopes{-1, 0, 5});
  CHECK(slope_of([](const Tensor& x) { return maximum(x, 0); }, {-1, 0, 1}) == Slopes{0, 0.5, 1});
  CHECK(slope_of([](const Tensor& x) { return clip(x, 0, {}) + clip(x, -1, 0); }, {-1, 0, 1}) == Slopes{1, 2, 1});
  CHECK(slope_of([](const Tensor& x) { return max(x); }, {2, 1, 2}) == Slopes{0.5, 0, 0.5});
  CHECK(slope_of(
            [](const Tensor& x) {
              return nn::max_pool2d(reshape(x, {2, 2}), 2);
            },
            {1, 2, 2, 2}) == Slopes{0, 1, 0, 0});
  const auto padded_pool = [](const Tensor& x) { return nn::max_pool2d(reshape(x, {2, 2}), 2, {.padding = 1}); };
  CHECK(slope_of(padded_pool, {-infinity, -infinity, -infinity, 1}) == Slopes{1, 1, 1, 1});
  CHECK(slope_of([](const Tensor& x) { return pow(x, 0) + pow(x, 1) + stddev(x); }, {0, 0}) == Slopes{1, 1});
  CHECK(slope_of([](const Tensor& x) { return nn::silu(x) + nn::gelu(x); }, {-infinity, infinity}) == Slopes{0, 2});
  // What a selection leaves out gets no gradient, even from an infinite one.
  CHECK(slope_of([](const Tensor& x) { return sqrt(nn::relu(x)); }, {-1, 4}) == Slopes{0, 0.25});
}

TEST_CASE("a narrow float's gradient is summed in f32 and rounded once") {
  const Tensor gradient = grad([](const Tensor& x) {
    return mean(ones({70000, 1}, {.dtype = f16}) * x * 1024);
  })(ones({1}, {.dtype = f16}));
  CHECK(gradient.dtype() == f16);
  CHECK(gradient.item<double>() == doctest::Approx(1024).epsilon(2e-3));
}

}  // namespace
}  // namespace numcore::test

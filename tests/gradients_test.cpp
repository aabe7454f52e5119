// The transforms that differentiate. derivative_rules_test.cpp has the rules.

#include <cmath>
#include <thread>

#include "numcore/special.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

using Values = std::vector<double>;

Values values(const Tensor& x) { return x.to_vector<double>(); }

const auto cubes = [](const Tensor& x) { return sum(x * x * x); };

std::size_t peak_of(const std::function<void()>& work) {
  const std::size_t before = memory_stats().bytes_in_use;
  reset_peak_memory();
  work();
  return memory_stats().peak_bytes_in_use - before;
}

TEST_CASE("grad takes a tensor or a list, and passes the rest through") {
  const auto loss = [](const Tensors& w, const Tensor& x, double scale) {
    return std::pair(sum(w[0] * x + w[1]) * scale, std::string("auxiliary"));
  };
  const auto [value, gradient] =
      value_and_grad(loss)(Tensors{tensor({1.0, 2.0}), full({}, 1.0), ones({2})}, tensor({3.0, 4.0}), 2);
  CHECK(value.first.item<double>() == 26);
  CHECK(value.second == "auxiliary");
  CHECK(content(gradient[0]) == Content{f32, {2}, {6, 8}});
  CHECK(content(gradient[1]) == Content{f32, {}, {4}});
  CHECK(content(gradient[2]) == Content{f32, {2}, {0, 0}});
  CHECK(content(grad(cubes)(zeros({0, 2}))) == Content{f32, {0, 2}, {}});
}

TEST_CASE("only the argument is a variable, whatever shares its memory") {
  const Tensor x = tensor({2.0, 3.0});
  CHECK(values(grad([](const Tensor& a, const Tensor& b) { return sum(a * b); })(x, x)) == Values{2, 3});
  CHECK(values(grad([&](const Tensor& a) { return sum(a * x); })(x)) == Values{2, 3});
  CHECK(values(grad(cubes)(broadcast_to(x, {2, 2}))) == Values{12, 27, 12, 27});
  CHECK(values(grad(cubes)(flip(transpose(counting({2, 2}))))) == Values{27, 3, 12, 0});
  CHECK(values(grad([](const Tensor& a) { return sum(a * stop_gradient(a)); })(x)) == Values{2, 3});
}

TEST_CASE("gradients are row-major tensors of their own") {
  const Tensors gradients =
      grad([](const Tensors& x) { return sum((x[0] + x[1]) * 2); })(Tensors{ones({3}), ones({3})});
  gradients[0] += 1;
  CHECK(values(gradients[1]) == Values{2, 2, 2});
  CHECK(grad([](const Tensor& x) { return sum(x); })(ones({2, 3})).is_contiguous());
}

TEST_CASE("transforms nest without confusing their variables") {
  const Tensor one = full({}, 1.0);
  CHECK(grad(grad(grad([](const Tensor& x) { return sin(x); })))(one).item<double>() ==
        doctest::Approx(-std::cos(1.0)));
  // Siskind and Pearlmutter's example: the inner derivative is 1, and not 2.
  const auto reverse = [&](const Tensor& x) { return x * grad([&](const Tensor& y) { return x + y; })(x); };
  const auto forward = [&](const Tensor& x) { return x * jvp([&](const Tensor& y) { return x + y; }, x, one).tangent; };
  CHECK(grad(reverse)(one).item<double>() == 1);
  CHECK(grad(forward)(one).item<double>() == 1);
  CHECK(jvp(reverse, one, one).tangent.item<double>() == 1);
  CHECK(jvp(forward, one, one).tangent.item<double>() == 1);
}

TEST_CASE("products with Jacobians and Hessians, and the matrices themselves") {
  const Tensor x = tensor({1.0, 2.0});
  const auto f = [](const Tensor& v) { return stack({v(0) * v(1), v(1) * v(1), v(0)}); };
  CHECK(content(jacobian(f)(x)) == Content{f32, {3, 2}, {2, 1, 0, 4, 1, 0}});
  CHECK(values(jvp(f, x, tensor({1.0, 10.0})).tangent) == Values{12, 40, 1});
  const auto [y, pullback] = vjp(f, x);
  CHECK(values(y) == Values{2, 4, 1});
  CHECK(values(pullback(tensor({1.0, 10.0, 100.0}))) == Values{102, 41});
  CHECK(values(pullback(tensor({0.0, 0.0, 1.0}))) == Values{1, 0});
  CHECK(content(hessian(cubes)(x)) == Content{f32, {2, 2}, {6, 0, 0, 12}});
  CHECK(values(hvp(cubes, x, tensor({1.0, 10.0}))) == Values{6, 120});
  CHECK(values(jvp(grad(cubes), x, tensor({1.0, 10.0})).tangent) == Values{6, 120});
}

TEST_CASE("a tape differentiates its own gradients until it stops") {
  Tape tape;
  const Tensor x = tape.watch(full({}, 2.0));
  const Tensor h = tape.watch(x * x);
  const Tensor y = h * x;
  CHECK(tape.gradient(y, h).item<double>() == 2);
  const Tensor slope = tape.gradient(y, x);
  CHECK_ERROR(value, "does not watch", tape.gradient(y, y));
  std::thread([&] { CHECK_ERROR(value, "thread", tape.gradient(y, x)); }).join();
  tape.stop();
  CHECK(slope.item<double>() == 12);
  CHECK(tape.gradient(slope, x).item<double>() == 12);
  CHECK(tape.gradient(x * x, x).item<double>() == 0);
  CHECK_ERROR(value, "stopped", tape.watch(y));
}

TEST_CASE("what cannot be differentiated is an error, and only on the path") {
  const Tensor x = tensor({0.25, 0.5});
  const auto hard = [](const Tensor& v) { return sum(special::hyp1f1(v, 2, 0.5)); };
  const auto aside = [&](const Tensor& v) { return std::pair(sum(v * hard(stop_gradient(v)) * 0 + v), hard(v)); };
  if (supports(current_device(), f64)) {
    CHECK_ERROR(unsupported, "hyp1f1", grad(hard)(x));
    CHECK_ERROR(unsupported, "hyp1f1", jvp(hard, x, x));
    CHECK(values(grad(aside)(x)) == Values{1, 1});
    CHECK(jvp(aside, x, x).tangent.item<double>() == 0.75);
  }
  CHECK_ERROR(shape, "one element", grad([](const Tensor& v) { return v; })(x));
  CHECK_ERROR(dtype, "only floats", grad(cubes)(tensor({1, 2})));
  CHECK_ERROR(dtype, "real float", grad([](const Tensor& v) { return argmax(v); })(x));
  CHECK_ERROR(shape, "tangent", jvp(cubes, x, ones({3})));
  CHECK_ERROR(shape, "cotangent", vjp(cubes, x).pullback(x));
  CHECK(values(grad(cubes)(x)) == Values{0.1875, 0.75});
}

TEST_CASE("a value that was overwritten is an error, never a wrong gradient") {
  const Tensor x = ones({2});
  const Tensor factor = ones({2});
  const auto pullback = vjp([&](const Tensor& v) { return v * factor; }, x).pullback;
  factor += 1;
  CHECK_ERROR(value, "gradient of multiply", pullback(x));
  CHECK_ERROR(value, "overwritten", grad([](const Tensor& v) { return sum(exp(v) += 1); })(x));
  CHECK_ERROR(value, "another handle", grad([&](const Tensor& v) { return sum(v + x.assign(5)); })(x));
}

TEST_CASE("a gradient crosses devices") {
  const Tensor gradient = grad([](const Tensor& x) { return cubes(x.to(Device())); })(tensor({1.0, 2.0}));
  CHECK(gradient.device() == current_device());
  CHECK(values(gradient) == Values{3, 12});
}

TEST_CASE("a hook sees the whole gradient once, and may replace it") {
  std::vector<Values> seen;
  const auto f = [&](const Tensor& x) {
    const Tensor clipped = on_gradient(x, [](const Tensor& g) { return minimum(g, 4); });
    const Tensor noted = on_gradient(clipped, [&](const Tensor& g) { seen.push_back(values(g)); });
    return sum(noted * noted);
  };
  CHECK(values(grad(f)(tensor({1.0, 3.0}))) == Values{2, 4});
  CHECK(jvp(f, tensor({1.0, 3.0}), ones({2})).tangent.item<double>() == 8);
  CHECK(seen == std::vector<Values>{{2, 6}});
}

TEST_CASE("a custom gradient takes the place of the rules") {
  const auto squares = [](const Tensors& x) { return Tensors{x[0] * x[0]}; };
  const auto with_slope = [&](double slope) {
    return custom_gradient(
        squares, [=](const Tensors& x, const Tensors&, const Tensors& g) { return Tensors{slope * x[0] * g[0]}; });
  };
  const Tensors x{tensor({1.0, 2.0})};
  CHECK(values(vjp(with_slope(3), x).pullback({ones({2})})[0]) == Values{3, 6});
  CHECK(check_gradients(with_slope(2), x).passed);
  CHECK(contains(check_gradients(with_slope(3), x).message, "order 1, input 0"));

  const auto wrong_shape = [](const Tensors&, const Tensors&, const Tensors&) { return Tensors{ones({3})}; };
  CHECK_ERROR(shape, "gradient of mine", vjp(custom_gradient(squares, wrong_shape, {.name = "mine"}), x).pullback(x));
  const auto captures = [&](const Tensor& v) {
    return sum(custom_gradient([&](const Tensors& a) { return Tensors{a[0] * v}; }, wrong_shape)(x)[0]);
  };
  CHECK_ERROR(unsupported, "is not an input", grad(captures)(x[0]));
}

TEST_CASE("a custom rule that works on the host has a gradient, and no further derivatives") {
  const TensorFunction doubled = custom_gradient(
      [](const Tensors& x) { return Tensors{x[0] * 2}; },
      [](const Tensors&, const Tensors&, const Tensors& g) { return Tensors{full({}, 2 * g[0].item<float>())}; });
  const auto f = [&](const Tensor& x) { return square(doubled({x})[0]); };
  CHECK(grad(f)(ones({})).item<double>() == 8);
  CHECK_ERROR(unsupported, "backward function", jvp(f, ones({}), ones({})));
  CHECK_ERROR(unsupported, "backward function", grad(grad(f))(ones({})));
}

TEST_CASE("check_gradients finds a wrong rule for a small derivative") {
  const auto with_slope = [](double slope) {
    return custom_gradient([](const Tensors& x) { return Tensors{x[0] * 1e-3}; },
                           [=](const Tensors&, const Tensors&, const Tensors& g) { return Tensors{slope * g[0]}; });
  };
  CHECK(check_gradients(with_slope(1e-3), Tensors{ones({40})}).passed);
  CHECK_FALSE(check_gradients(with_slope(0), Tensors{ones({40})}).passed);
}

TEST_CASE("check_gradients finds a rule that is right to first order only") {
  const TensorFunction f = custom_gradient(
      [](const Tensors& x) { return Tensors{x[0] * x[0]}; },
      [](const Tensors& x, const Tensors&, const Tensors& g) { return Tensors{2 * stop_gradient(x[0]) * g[0]}; });
  CHECK(check_gradients(f, Tensors{ones({4})}, {.order = 1}).passed);
  CHECK(contains(check_gradients(f, Tensors{ones({4})}).message, "order 2"));
}

TEST_CASE("checkpoint gives the same gradients, of captured tensors and through dropout too") {
  const auto loss = [](const Tensors& w, bool saves_memory) {
    const random::Generator generator(3);
    const auto layer = [w, generator](const Tensor& h) { return nn::dropout(generator, tanh(h * w[1](0)), 0.5); };
    const auto two = [=](const Tensor& h) { return checkpoint(layer)(layer(h)); };
    return sum(square(saves_memory ? checkpoint(two)(checkpoint(layer)(w[0])) : layer(layer(layer(w[0])))));
  };
  const Tensors w{counting({40}) / 40, tensor({1.5, 7.0})};
  const auto second = [&](const Tensors& v, bool saves_memory) { return grad(loss)(v, saves_memory)[1](0); };
  for (std::size_t i = 0; i < w.size(); ++i) {
    CHECK(all(isclose(grad(loss)(w, true)[i], grad(loss)(w, false)[i])).item<bool>());
    CHECK(all(isclose(grad(second)(w, true)[i], grad(second)(w, false)[i], {.atol = 1e-5})).item<bool>());
  }
  const Tensor outside = zeros({40});
  CHECK_ERROR(value, "writes to", grad(checkpoint([&](const Tensor& x) { return sum(outside.assign(x)); }))(w[0]));

  Tensor factor;
  const auto rebinds = [&](Tensor h) {
    for (const double value : {2.0, 3.0}) {
      factor = full({}, value);
      h = checkpoint([&](const Tensor& v) { return v * factor; })(h);
    }
    return sum(h);
  };
  CHECK_ERROR(value, "capture tensors by value", grad(rebinds)(w[0]));
}

TEST_CASE("on a chain of 64 layers checkpoint cuts the peak of memory to a quarter") {
  const Tensor w = eye(16);
  const auto eight_layers = [&](Tensor h) {
    for (int layer = 0; layer < 8; ++layer) h = h + nn::gelu(matmul(nn::layer_norm(h), w));
    return h;
  };
  const auto chain = [&](Tensor h, bool saves_memory) {
    for (int part = 0; part < 8; ++part) h = saves_memory ? checkpoint(eight_layers)(h) : eight_layers(h);
    return sum(h);
  };
  const Tensor x = ones({256, 16});
  const std::size_t plain = peak_of([&] { static_cast<void>(grad(chain)(x, false)); });
  CHECK(peak_of([&] { static_cast<void>(grad(chain)(x, true)); }) <= plain / 4);
}

TEST_CASE("long loops and deep tapes stay within bounds") {
  const DeviceScope on("cpu");
  Tensor w = ones({64});
  const auto train = [&](int steps) {
    for (int step = 0; step < steps; ++step) w = w - 1e-6 * grad(cubes)(w);
  };
  CHECK(peak_of([&] { train(10'000); }) == peak_of([&] { train(2); }));

  const auto deep = [](Tensor x, int steps) {
    for (int step = 0; step < steps; ++step) x = -x;
    return sum(x);
  };
  CHECK(grad(deep)(w, 100'001)(0).item<double>() == -1);
  CHECK(peak_of([&] { CHECK(jvp(deep, w, ones({64}), 5'001).tangent.item<double>() == -64); }) < 32 * 256);
}

}  // namespace
}  // namespace numcore::test

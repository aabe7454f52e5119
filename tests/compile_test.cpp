// `compile`. Its contract is to give the bits of the eager calls, which other tests compare with outside references.

#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "support/support.hpp"

namespace numcore::test {
namespace {

using Values = std::vector<double>;

Values values(const Tensor& x) { return x.to_vector<double>(); }

/// As "steps: 2 ".
std::string steps_of(const std::string& listing) { return listing.substr(0, listing.find('(')); }

/// A random chain of maps, views, reductions and writes, on one tensor of [4, 6].
Tensors random_program(std::uint32_t seed, const Tensor& x) {
  std::mt19937 random(seed);
  Tensors made{x};
  const auto any = [&] { return made[made.size() - 1 - random() % std::min<std::size_t>(made.size(), 4)]; };
  for (int step = 0; step < 14; ++step) {
    const Tensor a = any();
    const Tensor b = any();
    switch (random() % 13) {
      case 0: made.push_back(a * b - 1); break;
      case 1: made.push_back(tanh(a) + b); break;
      case 2: made.push_back(where(a > b, a, 0.5)); break;
      case 3: made.push_back(astype(astype(a, bf16) * 3, f32)); break;
      case 4: made.push_back(flip(a, static_cast<int>(random() % 2))); break;
      case 5: made.push_back(reshape(transpose(a), {4, 6})); break;
      case 6: made.push_back(transpose(reshape(a, {6, 4}))); break;
      case 7: made.push_back(a(slice(1, 2), slice({}, {}, -1)) + b); break;
      case 8: made.push_back(sum(a * b, {.axis = static_cast<int>(random() % 2), .keepdims = true}) - a); break;
      case 9: made.push_back(sliding_window(reshape(a + 1, -1), 6, {.step = 5}) * b); break;
      case 10: made.push_back(expand_dims(diagonal(abs(a), 1), 1) * b); break;
      case 11: a(slice(1, {})).assign(b(slice({}, -1)) * 2); break;
      default: a += b / 4;
    }
  }
  return {made.back(), any(), x};
}

TEST_CASE("random programs give the bits and the writes of eager calls") {
  const std::uint32_t programs = current_device() == Device() ? 400 : 8;
  const auto compiled = compile(random_program);
  for (std::uint32_t seed = 0; seed < programs; ++seed) {
    for (int call = 0; call < 2; ++call) {
      const Tensor x = random::normal(random::Generator(seed + call), {4, 6});
      const Tensors wanted = random_program(seed, x.clone());
      const Tensors got = compiled(seed, x);
      for (std::size_t i = 0; i < got.size(); ++i) CHECK_MESSAGE(content(got[i]) == content(wanted[i]), "seed ", seed);
    }
  }
}

TEST_CASE("chains, views and reductions fuse, and dead and repeated work goes") {
  const Tensor a = counting({8, 8});
  const auto chain = compile([](const Tensor& x, const Tensor& y) {
    static_cast<void>(matmul(x, y));
    const Tensor d = transpose(x - y);
    return sum(d * d * abs(x(0)), {.axis = 1});
  });
  const std::string listing = chain.describe(a, a + 1);
  CHECK_MESSAGE(steps_of(listing) == "steps: 1 ", listing);
  CHECK(contains(listing, "sum(fused("));
  CHECK(contains(listing, "subtract(argument0, argument1)"));
  CHECK(values(chain(a, a + 1)) == Values(8, 28));
  CHECK(contains(chain.source(a, a + 1), "    | ") == (current_device() != Device()));

  const auto twice = compile([](const Tensor& x) { return matmul(x, x) + matmul(x, x); });
  CHECK(steps_of(twice.describe(a)) == "steps: 2 ");
  const auto update = compile([](const Tensor& w, const Tensor& g) { w -= 0.5 * (g + w); });
  CHECK(steps_of(update.describe(a, a + 1)) == "steps: 1 ");
}

TEST_CASE("temporaries share memory, and results survive later calls") {
  const auto layers = compile([](Tensor x, const Tensor& w) {
    for (int layer = 0; layer < 20; ++layer) x = matmul(x, w) + 1;
    return x;
  });
  const Tensor w = eye(16);
  CHECK(contains(layers.describe(zeros({16, 16}), w), "workspace: 2"));
  Tensors results;
  for (int call = 0; call < 5; ++call) results.push_back(layers(full({16, 16}, call * 1.0), w));
  for (int call = 0; call < 5; ++call) CHECK(values(results[call]) == Values(256, call + 20));

  results.clear();
  const std::size_t in_use = memory_stats().bytes_in_use;
  for (int call = 0; call < 100; ++call) static_cast<void>(layers(zeros({16, 16}), w));
  CHECK(memory_stats().bytes_in_use == in_use);
}

TEST_CASE("a function is traced once for each signature") {
  int traces = 0;
  const auto f = compile([&](const Tensor& x, const Tensor& y, int power) { return ++traces, pow(x, power) + y; });
  const Tensor data = counting({4, 2});
  CHECK(values(f(data(0), data(1), 2)) == Values{2, 4});
  CHECK(values(f(data(3), data(0), 2)) == Values{36, 50});
  CHECK(traces == 1);
  CHECK(values(f(data(1), data(0), 3)) == Values{8, 28});
  CHECK(values(f(data(1), data(1), 2)) == Values{6, 12});
  CHECK(values(f(flip(data(1)), data(0), 2)) == Values{9, 5});
  CHECK(f(astype(data(1), i32), data(0), 2).dtype() == f32);
  CHECK(f(data(slice(0, 0)), data(0), 2).shape() == Shape{0, 2});
  CHECK(traces == 6);

  const auto scaled =
      compile([&](const Tensor& x, const Tensor& factor) { return ++traces, x * factor; }, {.max_signatures = 1});
  for (const double factor : {2.0, 3.0})
    CHECK(content(scaled(ones({1}, {.dtype = f16}), factor * 65536)) == Content{f32, {1}, {factor * 65536}});
  CHECK(traces == 7);
  CHECK_ERROR(value, "max_signatures", compile([] {}, {.max_signatures = 0}));
}

TEST_CASE("arguments and results may be structs and containers") {
  struct Model {
    Tensors weights;
    std::optional<Tensor> bias;
    std::map<std::string, Tensor> named;
    std::string mode;
  };
  const auto f = compile([](Model model) {
    model.weights.push_back(model.mode == "sum" ? model.weights[0] + model.named.at("a") : -model.weights[0]);
    return std::tuple(model, topk(model.weights.back(), 1), 7);
  });
  for (const double a : {1.0, 2.0}) {
    const auto [model, top, number] = f(Model{{tensor({1.0, 5.0})}, {}, {{"a", full({}, a)}}, "sum"});
    CHECK(values(model.weights[1]) == Values{1 + a, 5 + a});
    CHECK(values(model.named.at("a")) == Values{a});
    CHECK(values(top.values) == Values{5 + a});
    CHECK(number == 7);
  }
  CHECK(values(std::get<1>(f(Model{{tensor({1.0, 5.0})}, {}, {{"a", full({}, 0.0)}}, "not"})).values) == Values{-1});
}

TEST_CASE("captured tensors are read and written at each call, and constants stay constant") {
  const Tensor total = zeros({2});
  const auto f = compile([&](const Tensor& x) {
    const Tensor before = x * 1;
    total += tensor({1.0, 2.0}) += 1;
    return std::pair(before + x, tensor({9.0}));
  });
  CHECK(values(f(ones({2})).first) == Values{2, 2});
  f(ones({2})).second.assign(0);
  CHECK(values(total) == Values{4, 6});
  const auto [sum, constant] = f(total);  // The argument is the very tensor that is written.
  CHECK(values(sum) == Values{10, 15});
  CHECK(values(f(ones({2})).second) == Values{9});
}

TEST_CASE("a replay draws what eager calls would") {
  const auto draw = [](const random::Generator& g) {
    static_cast<void>(random::bits(g, {5}));
    return random::uniform(g, {3}) + random::uniform(g, {3}) + random::uniform(random::Generator(1), {3});
  };
  const auto compiled = compile(draw);
  const random::Generator eager(7);
  const random::Generator replayed(7);
  for (int call = 0; call < 3; ++call) CHECK(values(compiled(replayed)) == values(draw(eager)));
  CHECK(replayed.offset() == eager.offset());

  const auto with_draw = [](const random::Generator& g) { return std::pair(random::uniform(g, {2}), g); };
  CHECK(compile(with_draw)(replayed).second.offset() == with_draw(eager).second.offset());
  CHECK_ERROR(unsupported, "generator that it made", compile([&] { return with_draw(random::Generator(1)); })());
}

TEST_CASE("what cannot be traced is refused, and errors come through") {
  const Tensor x = counting({3});
  CHECK_ERROR(unsupported, "item", compile([](const Tensor& v) { return v(0).item<double>(); })(x));
  CHECK_ERROR(unsupported, "masked_select", compile([](const Tensor& v) { return masked_select(v, v > 0); })(x));
  CHECK_ERROR(shape, "add", compile([](const Tensor& v) { return v + ones({2}); })(x));
  Tensor escaped;
  CHECK_ERROR(unsupported, "keeps a tensor", compile([&](const Tensor& v) { return escaped = v + 1; })(x));
  CHECK_ERROR(unsupported, "keeps a tensor", compile([&](const Tensor& v) { escaped = v(0); })(x));
  CHECK_ERROR(unsupported, "placeholder", escaped + 1);
  CHECK_ERROR(unsupported, "placeholder", compile([&] { return escaped + 1; })());

  const auto pick = compile([](const Tensor& v, const Tensor& i) { return take(v * 2, i) + 1; });
  CHECK(values(pick(x, tensor({2}))) == Values{5});
  CHECK_ERROR(index, "take", pick(x, tensor({3})));
  CHECK(values(pick(x, tensor({1}))) == Values{3});
}

TEST_CASE("compile and the gradients compose both ways round") {
  const auto loss = [](const Tensor& w, const Tensor& x) {
    const auto layer = [&](const Tensor& h) { return h * w; };
    return sum(checkpoint(layer)(x * w) * stop_gradient(w));
  };
  const auto step = compile(value_and_grad(loss));
  for (const double w : {2.0, 3.0}) {
    const auto [value, gradient] = step(full({2}, w), tensor({1.0, 2.0}));
    CHECK(value.item<double>() == 3 * w * w * w);
    CHECK(values(gradient) == Values{2 * w * w, 4 * w * w});
    CHECK(values(grad(compile(loss))(full({2}, w), tensor({1.0, 2.0}))) == values(gradient));
  }
  const auto slope =
      compile([](const Tensor& x) { return jvp([](const Tensor& v) { return v * v; }, x, ones_like(x)).tangent; });
  CHECK(values(slope(tensor({1.0, 2.0}))) == Values{2, 4});

  const Tensor x = ones({2});
  const auto pullback = vjp([&](const Tensor& v) { return v * x; }, ones({2})).pullback;
  compile([](const Tensor& v) { v += 1; })(x);
  CHECK_ERROR(value, "overwritten", pullback(x));
}

TEST_CASE("threads share a compiled function") {
  const auto f = compile([](const Tensor& x) { return cumsum(x * 2) + cumsum(x); });
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int call = 0; call < 20; ++call) {
        const double n = thread * 100 + call;
        wrong += static_cast<int>(values(f(full({2}, n))) != Values{3 * n, 6 * n});
      }
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}

TEST_CASE("a kernel of one's own takes a custom gradient, and is replayed") {
  if (current_device() == Device()) return;
  const Kernel product = Module::from_portable(R"(
    PARAMS(u64 a; u64 b; u64 y;)
    KERNEL(4) { AT(f32, p.y, global_id) = AT(f32, p.a, global_id) * AT(f32, p.b, global_id); })")
                             .kernel();
  const auto times = [&](const Tensor& a, const Tensor& b) {
    Tensor result = empty_like(a);
    product.launch({.grid = 1}, in(a), in(b), out(result));
    return result;
  };
  const Tensor x = counting({4});
  CHECK_ERROR(unsupported, "custom_gradient", grad([&](const Tensor& v) { return sum(times(v, v)); })(x));
  const TensorFunction squares = custom_gradient(
      [&](const Tensors& v) { return Tensors{times(v[0], v[0])}; },
      [&](const Tensors& v, const Tensors&, const Tensors& g) { return Tensors{2 * times(v[0], g[0])}; });
  const auto slope = compile(grad([&](const Tensor& v) { return sum(squares({v + 1})[0]); }));
  CHECK(values(slope(x)) == Values{2, 4, 6, 8});
  CHECK(values(slope(x + 1)) == Values{4, 6, 8, 10});
}

}  // namespace
}  // namespace numcore::test

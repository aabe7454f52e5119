// Corners where a plausible implementation gives a wrong number or loses an error. The values are NumPy's and SciPy's.

#include <cmath>
#include <thread>

#include "support/support.hpp"

namespace numcore::test {
namespace {

template <class T>
concept ShapeArgument = requires(T value) {
  zeros(value);
};
static_assert(ShapeArgument<int> && ShapeArgument<std::vector<int>> && !ShapeArgument<std::string>);
static_assert(!std::is_reference_v<decltype(zeros(1).shape())>, "it would dangle");

TEST_CASE("a range rounds its product before it adds") {
  if (!supports(current_device(), f64)) return;
  CHECK(linspace(-10, 10, 16, {.dtype = i32})(12).item<int>() == 6);
  CHECK(linspace(-1, 1, 11)(5).item<double>() == 0);
  CHECK(content(linspace(-1e308, 1e308, 3, {.dtype = f64})) == Content{f64, {3}, {-1e308, 0, 1e308}});
}

TEST_CASE("32-bit integers are not rounded before a mean, a spread or a comparison") {
  if (!supports(current_device(), f64)) return;
  CHECK(stddev(arange(1700000000, 1700000060, {.dtype = i32})).item<float>() ==
        doctest::Approx(17.318102).epsilon(1e-6));
  CHECK(content(mean(tensor({16777217, -16777216}, {.dtype = i32}))) == Content{f32, {}, {0.5}});
  CHECK((tensor({16777217}, {.dtype = i32}) > tensor({16777216.0})).item<bool>());
}

TEST_CASE("a sum rounds its elements to the dtype that was asked for") {
  CHECK(sum(full(3, 2049, {.dtype = i32}), {.dtype = f16}).item<double>() == 6144);
}

TEST_CASE("logsumexp keeps terms far below the largest") {
  for (const int length : {2, 17, 5000}) {
    const Tensor x = full(length, -30.0);
    x(length / 2).assign(0);
    CHECK(logsumexp(x).item<double>() / std::log1p((length - 1) * std::exp(-30.0)) == doctest::Approx(1).epsilon(1e-6));
    CHECK(logsumexp(zeros(length)).item<double>() == doctest::Approx(std::log(length)).epsilon(1e-6));
  }
}

TEST_CASE("a plain number does not saturate beside an f8 tensor") {
  const Tensor x = tensor({256, 448}, {.dtype = f8e4m3});
  CHECK(content(x / 1024) == Content{f8e4m3, {2}, {0.25, 0.4375}});
  CHECK_FALSE(any(x == 1000).item<bool>());
  CHECK_FALSE(any(isclose(x, 1e30)).item<bool>());
  CHECK_ERROR(value, "f8e4m3", random::uniform(random::Generator(0), 4, {.high = 1e10, .dtype = f8e4m3}));
}

TEST_CASE("promotion does not depend on the order of the operands") {
  const Tensor a = ones(1, {.dtype = i8});
  const Tensor b = ones(1, {.dtype = u64});
  const Tensor c = ones(1, {.dtype = f16});
  for (const Tensor& result : {concat({a, b, c}), concat({c, a, b}), fma(a, b, c), einsum("i,i,i", {a, b, c})}) {
    CHECK(result.dtype() == f16);
  }
}

TEST_CASE("isclose allocates only its result") {
  const Tensor x = ones(1000);
  const std::uint64_t before = memory_stats().allocations;
  const Tensor close = isclose(x, 1.000001);
  CHECK(memory_stats().allocations == before + 1);
  CHECK(all(close).item<bool>());
}

TEST_CASE("attempt leaves no late error behind") {
  const auto result = attempt([] { return matmul(one_hot(tensor({7}), 3), ones({5, 5})); });
  CHECK(result.error().kind() == ErrorKind::index);
  CHECK(ones(1).item<float>() == 1);
}

TEST_CASE("a late error outlives its thread") {
  bool thrown_at_once = false;
  std::thread([&] {
    try {
      static_cast<void>(one_hot(tensor({7}), 3));
    } catch (const Error&) {
      thrown_at_once = true;
    }
  }).join();
  CHECK((thrown_at_once || contains(error_of([] {}), "index 7")));
  CHECK(error_of([] {}) == "no error");
}

TEST_CASE("arguments take the forms that one would try") {
  const int two = 2;
  CHECK(content(tensor({{1, 2}, {3, 4}})) == Content{i64, {2, 2}, {1, 2, 3, 4}});
  CHECK(tensor({1.5}, {}).rank() == 0);
  CHECK(var(tensor({1.0, 2.0, 3.0}), {.ddof = two}).item<float>() == 2);
  CHECK(random::Generator(0, {.offset = two}).offset() == 2);
  CHECK_ERROR(shape, "differ in length", tensor({{1, 2}, {3, 4, 5}}));
  CHECK_ERROR(value, "offset", random::Generator(0, {.offset = -1}));
  CHECK_ERROR(dtype, "40", zeros(2, {.dtype = static_cast<DType>(40)}));
}

}  // namespace
}  // namespace numcore::test

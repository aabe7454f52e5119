// Creation and elementwise operations as C++ calls them. The smoke tester checks each function's values.

#include <limits>

#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("a new tensor's dtype follows what it is made of") {
  CHECK(content(tensor({1, 2.5})) == Content{f32, {2}, {1, 2.5}});
  CHECK(content(tensor({true, false})) == Content{bool_, {2}, {1, 0}});
  CHECK(content(tensor(std::vector<std::uint16_t>{1, 2, 3, 4}, {-1, 2})) == Content{u16, {2, 2}, {1, 2, 3, 4}});
  CHECK(content(full({2}, 7)) == Content{i64, {2}, {7, 7}});
  CHECK(content(full_like(zeros({2}, {.dtype = i8}), 7)) == Content{i8, {2}, {7, 7}});
  CHECK(content(arange(5, 0, -2)) == Content{i64, {3}, {5, 3, 1}});
  CHECK(content(arange(0, 1, 0.25)) == Content{f32, {4}, {0, 0.25, 0.5, 0.75}});
  CHECK(content(eye(2, {.m = 3, .k = 1, .dtype = u8})) == Content{u8, {2, 3}, {0, 1, 0, 0, 0, 1}});
  CHECK(linspace(0.1, 0.7, 38)(-1).item<float>() == 0.7F);
}

TEST_CASE("creation refuses what it cannot make") {
  CHECK_ERROR(value, "step", arange(0, 5, 0));
  CHECK_ERROR(value, "arange", arange(0, nan));
  CHECK_ERROR(value, "256", full({1}, 256, {.dtype = u8}));
  CHECK_ERROR(dtype, "one_hot", one_hot(zeros({2}), 3));
  CHECK_ERROR(value, "class", one_hot(arange(2), 0));
}

TEST_CASE("each operator is its function") {
  const Tensor a = tensor({-7, 6});
  const Tensor b = tensor({2, 6});
  CHECK(content(a + b) == Content{i64, {2}, {-5, 12}});
  CHECK(content(1 - a) == Content{i64, {2}, {8, -5}});
  CHECK(content(a * b) == Content{i64, {2}, {-14, 36}});
  CHECK(content(astype(a, f32) / 2) == Content{f32, {2}, {-3.5, 3}});
  CHECK(content(a % b) == Content{i64, {2}, {1, 0}});
  CHECK(content(stack({-a, ~a, a & b, a | b, a ^ b})) == Content{i64, {5, 2}, {7, -6, 6, -7, 0, 6, -5, 6, -5, 0}});
  CHECK(content(stack({a == b, a != b, a<b, a <= b, b> a, a >= b})) ==
        Content{bool_, {6, 2}, {0, 1, 1, 0, 1, 0, 1, 1, 1, 0, 0, 1}});
  CHECK(content(~(a == b)) == Content{bool_, {2}, {1, 0}});
}

TEST_CASE("casts truncate, saturate and wrap as documented") {
  const Tensor x = tensor({-1.9, 300.0, nan, -infinity});
  CHECK(content(astype(x, i8)) == Content{i8, {4}, {-1, 127, 0, -128}});
  CHECK(content(astype(x, bool_)) == Content{bool_, {4}, {1, 1, 1, 1}});
  CHECK(content(astype(tensor({257, -1}), u8)) == Content{u8, {2}, {1, 255}});
  CHECK(content(astype(tensor({1e9, 17.0, 19.0}), f8e4m3)) == Content{f8e4m3, {3}, {448, 16, 20}});
  CHECK(content(astype(tensor({65519.0, 65520.0}), f16)) == Content{f16, {2}, {65504, infinity}});
  CHECK_ERROR(dtype, "real(", astype(complex(x, x), f32));
}

TEST_CASE("an integer compares exactly with a number outside its range") {
  const Tensor bytes = tensor({0, 255}, {2}, {.dtype = u8});
  CHECK(content(bytes < 300) == Content{bool_, {2}, {1, 1}});
  CHECK(content(bytes == -1) == Content{bool_, {2}, {0, 0}});
  CHECK(content(tensor({-1, 1}) < std::numeric_limits<std::uint64_t>::max()) == Content{bool_, {2}, {1, 1}});
}

TEST_CASE("clip leaves a side open, and isclose treats NaN as told") {
  const Tensor x = tensor({-2.0, 0.5, nan, infinity});
  CHECK(content(clip(x, 0, {})) == Content{f32, {4}, {0, 0.5, nan, infinity}});
  CHECK(content(clip(x, {}, 0)) == Content{f32, {4}, {-2, 0, nan, 0}});
  CHECK(content(isclose(x, x * 1.000001)) == Content{bool_, {4}, {1, 1, 0, 1}});
  CHECK(content(isclose(x, x * 1.001, {.equal_nan = true})) == Content{bool_, {4}, {0, 0, 1, 1}});
}

TEST_CASE("elementwise errors name the operation and the cause") {
  const Tensor x = counting({3, 4});
  CHECK_ERROR(shape, "[3, 4] and [3]", x + counting({3}));
  CHECK_ERROR(shape, "where", where(x > 0, counting({3}), 0));
  CHECK_ERROR(dtype, "bitwise_and", x & x);
  CHECK_ERROR(dtype, "floor", floor(complex(x, x)));
  CHECK_ERROR(dtype, "bool", -(x > 0));
  CHECK_ERROR(value, "rtol", isclose(x, x, {.rtol = -1}));
}

TEST_CASE("a result does not depend on where in a tensor its operand lies") {
  const Tensor x = random::uniform(random::Generator(1), {70001}, {.low = 0.01, .high = 9});
  for (const auto function : {exp, log, sin, tanh, sqrt, cbrt}) {
    const Tensor all = function(x);
    for (const Slice part : {slice(3, 4), slice(1, 40), slice({}, {}, -7)}) {
      CHECK(content(function(x(part))) == content(all(part)));
    }
  }
}

}  // namespace
}  // namespace numcore::test

// Reductions and scans as C++ calls them. The smoke tester checks their values over layouts and dtypes.

#include <limits>

#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("all axes, some axes and no axes differ") {
  const Tensor x = counting({2, 3});
  CHECK(content(sum(x)) == Content{f32, {}, {15}});
  CHECK(content(sum(x, {.axis = -1})) == Content{f32, {2}, {3, 12}});
  CHECK(content(sum(x, {.axis = {1, 0}, .keepdims = true})) == Content{f32, {1, 1}, {15}});
  CHECK(content(sum(x, {.axis = {}})) == content(x));
  CHECK(content(argmax(x, {.axis = 0, .keepdims = true})) == Content{i64, {1, 3}, {1, 1, 1}});
  CHECK(content(cumsum(transpose(x))) == Content{f32, {6}, {0, 3, 4, 8, 10, 15}});
}

TEST_CASE("the dtype option converts the elements first") {
  const Tensor bytes = full({3}, 100, {.dtype = i8});
  CHECK(content(sum(bytes)) == Content{i64, {}, {300}});
  CHECK(content(sum(bytes, {.dtype = i8})) == Content{i8, {}, {44}});
  CHECK(content(sum(full({3}, 1.75), {.dtype = i32})) == Content{i32, {}, {3}});
  CHECK(content(cumprod(bytes, {.dtype = f32})) == Content{f32, {3}, {1e2, 1e4, 1e6}});
}

TEST_CASE("an empty axis gives the identity, where there is one") {
  const Tensor none = zeros({0, 2});
  CHECK(content(sum(none, {.axis = 0})) == Content{f32, {2}, {0, 0}});
  CHECK(content(prod(none)) == Content{f32, {}, {1}});
  CHECK(content(mean(none)) == Content{f32, {}, {nan}});
  CHECK(content(stack({all(none), any(none)})) == Content{bool_, {2}, {1, 0}});
  CHECK(content(max(none, {.axis = 1})) == Content{f32, {0}, {}});
  CHECK_ERROR(value, "empty", max(none));
  CHECK_ERROR(value, "empty", argmin(none, {.axis = 0}));
}

TEST_CASE("ddof changes the divisor") {
  const Tensor x = tensor({1.0, 3.0, 5.0});
  CHECK(var(x, {.ddof = 1}).item<float>() == 4);
  CHECK(stddev(x, {.ddof = 1}).item<float>() == 2);
  CHECK(content(var(x(slice(0, 1)), {.ddof = 1})) == Content{f32, {}, {nan}});
}

TEST_CASE("a sum goes on past 2^24") { CHECK(sum(broadcast_to(ones({}), {20000000})).item<float>() == 20000000); }

TEST_CASE("a sum does not depend on alignment, or change from run to run") {
  const Tensor x = random::normal(random::Generator(3), {300001})(slice(1, {}));
  const Tensor aligned = x.clone();
  CHECK(content(sum(x)) == content(sum(aligned)));
  CHECK(content(var(x)) == content(var(aligned)));
  CHECK(content(cumsum(x)) == content(cumsum(aligned)));
}

TEST_CASE("reductions refuse bad axes and dtypes") {
  const Tensor x = counting({2, 3});
  CHECK_ERROR(value, "sum", sum(x, {.axis = 2}));
  CHECK_ERROR(value, "mean", mean(x, {.axis = {1, -1}}));
  CHECK_ERROR(value, "cumsum", cumsum(x, {.axis = -3}));
  CHECK_ERROR(dtype, "c64", max(complex(x, x)));
  CHECK_ERROR(dtype, "i32", mean(x, {.dtype = i32}));
}

}  // namespace
}  // namespace numcore::test

// Views and copies. command/transcript_test.cpp compares their values with NumPy's.

#include <algorithm>
#include <numeric>
#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

/// Small tensors in layouts picked at random, the same in every run.
class RandomViews {
 public:
  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(engine_() % bound); }

  Tensor next() {
    Shape shape;
    std::vector<Subscript> subscripts;
    for (std::int64_t rank = 1 + below(4); rank > 0; --rank) {
      shape.push_back(1 + below(6));
      subscripts.emplace_back(slice({}, {}, std::array{1, 1, 2, -1, -3}[below(5)]));
    }
    return swapaxes(counting(shape, i32).view(subscripts), below(shape.size()), below(shape.size()));
  }

 private:
  std::mt19937 engine_{2};
};

TEST_CASE("views share storage, and copies do not") {
  const Tensor x = counting({4, 6});
  for (const Tensor& view :
       {reshape(x, {2, -1}), reshape(flip(x), {-1}), transpose(x), moveaxis(x, 0, 1), expand_dims(x, 1), squeeze(x),
        broadcast_to(x, {2, 4, 6}), diagonal(x), sliding_window(x, 2), split(x, 2)[1], contiguous(x)}) {
    CHECK(view.shares_storage(x));
  }
  for (const Tensor& copy : {reshape(transpose(x), {-1}), contiguous(flip(x)), concat({x}), stack({x}), tile(x, {1}),
                             repeat(x, 1), roll(x, 0), pad(x, {{0, 0}}), tril(x, 9), diag(x)}) {
    CHECK(!copy.shares_storage(x));
    CHECK(copy.is_contiguous());
  }
}

TEST_CASE("a list of one integer is not taken for a count") {
  const Tensor x = counting({6});
  CHECK(split(x, 2).front().size() == 3);
  CHECK(split(x, {2}).front().size() == 2);
  CHECK(content(repeat(x(slice(0, 2)), {2, 1})) == Content{f32, {3}, {0, 0, 1}});
}

TEST_CASE("slices pick what a plain loop picks") {
  constexpr int length = 5;
  const Tensor x = counting({length}, i32);
  for (const int step : {-3, -1, 1, 2}) {
    const auto position = [&](int bound) {
      return std::clamp(bound < 0 ? bound + length : bound, step < 0 ? -1 : 0, step < 0 ? length - 1 : length);
    };
    for (const int start : {-9, -5, -1, 0, 2, 5, 9}) {
      for (const int stop : {-9, -6, -2, 0, 4, 9}) {
        std::vector<int> expected;
        for (int i = position(start); step > 0 ? i < position(stop) : i > position(stop); i += step)
          expected.push_back(i);
        INFO(start, ':', stop, ':', step);
        CHECK(x(slice(start, stop, step)).to_vector<int>() == expected);
      }
    }
  }
}

TEST_CASE("rearrangements of any layout undo each other") {
  RandomViews views;
  for (int trial = 0; trial < 100; ++trial) {
    const Tensor x = views.next();
    const Content expected = content(x);
    const std::int64_t axis = views.below(x.rank());
    const std::int64_t amount = views.below(9);
    INFO("shape ", x.shape(), ", strides ", x.strides(), ", axis ", axis, ", amount ", amount);
    CHECK(content(reshape(x, {x.shape()[-1], -1})).values == expected.values);
    CHECK(content(concat(split(x, {amount}, {.axis = axis}), {.axis = axis})) == expected);
    CHECK(content(roll(roll(x, amount, {.axis = axis}), -amount, {.axis = axis})) == expected);
    CHECK(content(moveaxis(stack({x + 1, x}, {.axis = axis}), axis, 0)(1)) == expected);
    CHECK(content(repeat(x, 3, {.axis = 0})(slice(1, {}, 3))) == expected);
    if (x.rank() > 1) CHECK(content(tril(x, amount - 4) + triu(x, amount - 3)) == expected);
  }
}

TEST_CASE("shapes that do not fit are shape errors") {
  const Tensor x = counting({3, 4});
  CHECK_ERROR(shape, "reshape", reshape(x, {5, 2}));
  CHECK_ERROR(shape, "reshape", reshape(x, {-1, -1}));
  CHECK_ERROR(shape, "[3, 5]", broadcast_to(x, {3, 5}));
  CHECK_ERROR(shape, "concat", concat({x, transpose(x)}));
  CHECK_ERROR(shape, "stack", stack({x, x(0)}));
  CHECK_ERROR(shape, "repeat", repeat(x, {1, 2}, {.axis = 0}));
  CHECK_ERROR(shape, "tril", tril(x(0)));
  CHECK_ERROR(shape, "", tile(x, {std::int64_t{1} << 62, 1}));
}

TEST_CASE("bad axes and counts are value errors") {
  const Tensor x = counting({3, 4});
  CHECK_ERROR(value, "swapaxes", swapaxes(x, 0, 2));
  CHECK_ERROR(value, "transpose", transpose(x, {0, 0}));
  CHECK_ERROR(value, "-3", flip(x, -3));
  CHECK_ERROR(value, "concat", concat({x, x}, {.axis = 2}));
  CHECK_ERROR(value, "concat", concat({}));
  CHECK_ERROR(value, "repeat", repeat(x, -1));
  CHECK_ERROR(value, "pad", pad(x, {{-1, 0}}));
  CHECK_ERROR(value, "sliding_window", sliding_window(x, 2, {.step = 0}));
}

}  // namespace
}  // namespace numcore::test

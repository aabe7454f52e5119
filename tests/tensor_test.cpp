// The handle, its views, writing in place, and reading back.

#include <array>
#include <complex>
#include <list>
#include <type_traits>

#include "support/support.hpp"

namespace numcore::test {
namespace {

// Mistakes that must not compile, each beside the spelling that must.
template <class T>
concept TakesUnnamedOptions = requires(T x) {
  sum(x, {0, 1});
};
template <class T>
concept TakesNamedOptions = requires(T x) {
  sum(x, {.axis = {0, 1}});
};
template <class Index>
concept Indexes = requires(Tensor x, Index index) {
  x(index);
};
template <class Range>
concept MakesTensor = requires(Range values) {
  tensor(values);
};

static_assert(!TakesUnnamedOptions<Tensor> && TakesNamedOptions<Tensor>);
static_assert(!std::is_assignable_v<Tensor, Tensor> && std::is_assignable_v<Tensor&, Tensor>,
              "x(0) = v would do nothing");
static_assert(!std::is_constructible_v<bool, Tensor>, "if (a == b) would not compare the elements");
static_assert(!Indexes<double> && !Indexes<bool> && Indexes<std::size_t> && Indexes<Slice>);
static_assert(!MakesTensor<std::list<float>> && MakesTensor<std::array<float, 2>>);
static_assert(!std::is_convertible_v<const char*, Scalar> && !std::is_convertible_v<DType, Scalar>);
static_assert(!std::is_copy_constructible_v<DeviceScope>);
static_assert(std::is_nothrow_move_constructible_v<Tensor>);

TEST_CASE("a tensor describes itself") {
  const Tensor x = zeros({2, 3, 4}, {.dtype = i16});
  CHECK(x.dtype() == i16);
  CHECK(x.shape() == Shape{2, 3, 4});
  CHECK(x.strides() == Strides{12, 4, 1});
  CHECK(x.rank() == 3);
  CHECK(x.size() == 24);
  CHECK(x.is_contiguous());
  CHECK(!transpose(x).is_contiguous());
  CHECK(x.device() == current_device());
}

TEST_CASE("a copied handle shares its elements, and a clone does not") {
  const Tensor x = counting({3});
  Tensor shared = x;
  const Tensor separate = x.clone();
  shared += 10;
  CHECK(content(x) == Content{f32, {3}, {10, 11, 12}});
  CHECK(content(separate) == Content{f32, {3}, {0, 1, 2}});
  shared = separate;
  CHECK(!shared.shares_storage(x));
  CHECK(content(x) == Content{f32, {3}, {10, 11, 12}});
}

TEST_CASE("an undefined handle gives an error") {
  const Tensor nothing;
  CHECK(!nothing.defined());
  CHECK_ERROR(value, "undefined", nothing.shape());
  CHECK_ERROR(value, "undefined", nothing + 1);
  CHECK_ERROR(value, "undefined", sum(nothing));
  CHECK_ERROR(value, "undefined", concat({counting({2}), nothing}));
}

TEST_CASE("a view writes through to its source, and keeps it alive") {
  Tensor x = counting({3, 4});
  x(slice(1, {}), slice({}, {}, -2)).assign(tensor({-1, -2}));
  x(0, 0) -= 5;
  CHECK(content(x) == Content{f32, {3, 4}, {-5, 1, 2, 3, 4, -2, 6, -1, 8, -2, 10, -1}});
  const Tensor column = x(ellipsis, 2, newaxis);
  x = Tensor();
  CHECK(content(column + ones({3, 4})(slice(), slice(0, 1))) == Content{f32, {3, 1}, {3, 7, 11}});
}

TEST_CASE("the parts of a complex tensor are views") {
  const Tensor z = complex(counting({2}), 0);
  imag(z).assign(7);
  CHECK(z.to_vector<std::complex<float>>() == std::vector<std::complex<float>>{{0, 7}, {1, 7}});
}

TEST_CASE("bad subscripts give errors") {
  const Tensor x = counting({3, 4});
  CHECK_ERROR(index, "3", x(3));
  CHECK_ERROR(index, "-5", x(0, -5));
  CHECK_ERROR(index, "", x(std::size_t{0} - 1));
  CHECK_ERROR(index, "", x(0, 0, 0));
  CHECK_ERROR(value, "step", x(slice(0, 2, 0)));
}

TEST_CASE("the in-place operators broadcast and keep the dtype") {
  const Tensor x = counting({2, 2}, f16);
  x += tensor({1, 2});
  x *= 4;
  x -= tensor({0.5, 1.0}, {2, 1});
  x /= 2;
  CHECK(content(x) == Content{f16, {2, 2}, {1.75, 5.75, 5.5, 9.5}});
}

TEST_CASE("a refused write changes nothing") {
  const Tensor x = counting({3}, i32);
  CHECK_ERROR(dtype, "i32", x += 0.5);
  CHECK_ERROR(dtype, "i32", x /= 2);
  CHECK_ERROR(shape, "[2, 3]", x += counting({2, 3}, i32));
  CHECK_ERROR(value, "range", x.assign(std::int64_t{1} << 40));
  CHECK_ERROR(value, "repeats", broadcast_to(x, {2, 3}).assign(1));
  CHECK_ERROR(value, "repeats", sliding_window(x, 2) += 1);
  CHECK(content(x) == Content{i32, {3}, {0, 1, 2}});
}

TEST_CASE("a source that overlaps its target is read before it is written") {
  // Long enough to be split among threads and workgroups.
  const Tensor x = counting({100000}, i32);
  const std::vector<int> before = x.to_vector<int>();
  std::vector<int> expected = before;
  SUBCASE("shifted") {
    x(slice(1, {})).assign(x(slice({}, -1)));
    for (std::size_t i = 1; i < before.size(); ++i) expected[i] = before[i - 1];
  }
  SUBCASE("reversed") {
    x -= flip(x);
    for (std::size_t i = 0; i < before.size(); ++i) expected[i] -= before[before.size() - 1 - i];
  }
  SUBCASE("one of its own elements") {
    x -= x(7);
    for (int& value : expected) value -= 7;
  }
  SUBCASE("itself") {
    x += x;
    for (int& value : expected) value *= 2;
  }
  CHECK(x.to_vector<int>() == expected);
}

TEST_CASE("an upload has consumed its host memory when it returns") {
  std::vector<float> values(100000, 1);
  const Tensor x = tensor(values);
  values.assign(values.size(), 2);
  CHECK(sum(x).item<float>() == 100000);
}

TEST_CASE("reading back is row-major and converts") {
  const Tensor x = transpose(tensor({0.0, 1.5, -2.5, 300.0}, {2, 2}));
  CHECK(x.to_vector<std::int8_t>() == std::vector<std::int8_t>{0, -2, 1, 127});
  CHECK(x.to_vector<bool>() == std::vector{false, true, true, true});
  CHECK(astype(x(1, 0), bf16).item<FloatBits<bf16>>().bits == 0x3FC0);
  std::array<double, 4> into{};
  x.copy_to(into);
  CHECK(into == std::array{0.0, -2.5, 1.5, 300.0});
  CHECK_ERROR(shape, "room for 4", x(0).copy_to(into));
  CHECK_ERROR(shape, "one element", x.item<float>());
}

TEST_CASE("a shape is checked before anything is allocated") {
  CHECK_ERROR(shape, "-1", zeros({2, -1}));
  CHECK_ERROR(shape, "", zeros({std::int64_t{1} << 32, std::int64_t{1} << 32}));
  CHECK_ERROR(shape, "16", zeros(std::vector<int>(17, 1)));
  CHECK_ERROR(shape, "", tensor({1, 2, 3}, {2, 2}));
  CHECK(zeros(std::vector<int>(16, 1)).rank() == 16);
}

}  // namespace
}  // namespace numcore::test

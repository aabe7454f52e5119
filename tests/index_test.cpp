// Indexing as C++ calls it. The smoke tester checks values over layouts, dtypes and sizes.

#include "numcore/index.hpp"

#include <cmath>
#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

Tensor integers(const std::vector<std::int64_t>& values) { return tensor(values); }
Tensor reals(const std::vector<float>& values) { return tensor(values); }

TEST_CASE("take replaces an axis by those of the indices") {
  const Tensor x = counting({2, 3});
  CHECK(content(take(x, integers({5, -6}))) == Content{f32, {2}, {5, 0}});
  CHECK(content(take(x, reshape(integers({2, 0}), {2, 1}), {.axis = 1})) == Content{f32, {2, 2, 1}, {2, 0, 5, 3}});
  CHECK(content(take(x, integers({1})(0), {.axis = 0})) == Content{f32, {3}, {3, 4, 5}});
  CHECK(content(take_along_axis(x, reshape(integers({2, 0}), {1, 2}), -1)) == Content{f32, {2, 2}, {2, 0, 5, 3}});
  CHECK(content(gather_nd(x, reshape(integers({1, -1, 0, 1}), {2, 2}))) == Content{f32, {2}, {5, 1}});
}

TEST_CASE("a bad index is reported with its value and its bound") {
  const Tensor x = counting({2, 3});
  CHECK_ERROR(index, "take: index 3 is out of range for an extent of 3", take(x, integers({3}), {.axis = 1}));
  CHECK_ERROR(index, "index 18446744073709551615 is", take(x, astype(integers({-1}), u64)));
  CHECK_ERROR(index, "gather_nd: index -3 is out of range for an extent of 2", gather_nd(x, integers({-3, 0})));
  CHECK_ERROR(index, "index_put: index 4 is out of range for an extent of 3",
              index_put(x, {integers({0}), integers({4})}, 1));
  CHECK_ERROR(index, "scatter_reduce: index 9 is", scatter_reduce(x(0), integers({0, 9}), x(1), 0));
}

TEST_CASE("indices are checked even if they choose nothing") {
  CHECK_ERROR(index, "index 2 is", take(zeros({2, 0}), integers({2}), {.axis = 0}));
  CHECK_ERROR(index, "extent of 0", index_put(zeros({0}), {integers({0})}, 1));
  CHECK_ERROR(index, "extent of 0", gather_nd(zeros({3, 0}), integers({0, 0})));
}

TEST_CASE("indexing refuses the wrong dtypes and shapes") {
  const Tensor x = counting({2, 3});
  const Tensor wide = zeros({2, 4}, {.dtype = i64});
  CHECK_ERROR(dtype, "indices must be integers, not bool", take(x, x > 1));
  CHECK_ERROR(dtype, "the mask must be bool", masked_select(x, x));
  CHECK_ERROR(shape, "must broadcast to the tensor", masked_fill(x(0), x > 1, 0));
  CHECK_ERROR(shape, "at least one axis", index_put(x, {}, 1));
  CHECK_ERROR(shape, "at least one axis", nonzero(x(0, 0)));
  CHECK_ERROR(shape, "must broadcast to the tensor", put_along_axis(x(slice(0, 1)), wide, 1, 1));
  CHECK_ERROR(shape, "must fit in the values", scatter_reduce(x, wide, x, 1));
  CHECK_ERROR(dtype, "real numbers", scatter_reduce(astype(x, c64), wide, wide, 1, {.reduce = ScatterReduction::max}));
  CHECK_ERROR(value, "one is -1", bincount(integers({2, -1})));
  CHECK_ERROR(shape, "no tensor has a bin", bincount(astype(integers({-1}), u64)));
}

TEST_CASE("masks keep the dtype of the tensor") {
  const Tensor x = counting({2, 3}, i32);
  CHECK(content(masked_fill(x, x > 3, 7.9)) == Content{i32, {2, 3}, {0, 1, 2, 3, 7, 7}});
  CHECK(content(masked_fill(x, x < 2, reals({-1, -2, -3}))) == Content{i32, {2, 3}, {-1, -2, 2, 3, 4, 5}});
  CHECK(content(masked_select(x, x(0) != 1)) == Content{i32, {4}, {0, 2, 3, 5}});
  const std::vector<Tensor> places = nonzero(x > 3);
  CHECK(content(stack(places)) == Content{i64, {2, 2}, {1, 1, 1, 2}});
  CHECK(content(index_put(x, places, 7)) == content(masked_fill(x, x > 3, 7)));
}

TEST_CASE("scatter_reduce counts the tensor's own element only if asked") {
  const Tensor x = reals({10, 20, 30});
  const auto reduced = [&](ScatterReduction reduce, bool include_self) {
    return content(scatter_reduce(x, integers({0, 0, 2}), reals({2, 6, -4}), 0,
                                  {.reduce = reduce, .include_self = include_self}))
        .values;
  };
  CHECK(reduced(ScatterReduction::mean, true) == std::vector<double>{6, 20, 13});
  CHECK(reduced(ScatterReduction::mean, false) == std::vector<double>{4, 20, -4});
  CHECK(reduced(ScatterReduction::max, false) == std::vector<double>{6, 20, -4});
  CHECK(reduced(ScatterReduction::prod, true) == std::vector<double>{120, 20, -120});
  CHECK(content(x).values == std::vector<double>{10, 20, 30});
}

TEST_CASE("the mean of integers rounds down and does not overflow") {
  const Tensor x = astype(integers({2147483647, -1}), i32);
  const Tensor mean = scatter_reduce(x, integers({0, 1}), astype(integers({2147483645, -2}), i32), 0,
                                     {.reduce = ScatterReduction::mean});
  CHECK(content(mean) == Content{i32, {2}, {2147483646, -2}});
}

TEST_CASE("small terms are not lost beside a large one") {
  for (const std::int64_t count : {4096, 1 << 17}) {
    const Tensor sums = index_put(reals({0x1p24F, -0.0F}), {zeros({count}, {.dtype = i32})}, 1, {.accumulate = true});
    CHECK(sums(0).item<double>() == 0x1p24 + static_cast<double>(count));
    CHECK(std::signbit(sums(1).item<float>()));
  }
}

TEST_CASE("scatters agree with a loop, for random sizes") {
  std::mt19937_64 random(4);
  for (int round = 0; round < 30; ++round) {
    const std::size_t extent = 1 + random() % (2U << round % 10);
    std::vector<std::int64_t> indices(1 + random() % (4U << round % 13));
    std::vector<double> last(extent, -1);
    std::vector<double> sums(extent);
    std::vector<double> counts(extent);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const std::size_t at = random() % extent;
      indices[i] = static_cast<std::int64_t>(at);
      last[at] = static_cast<double>(i);
      sums[at] += static_cast<double>(i % 100);
      ++counts[at];
    }
    CAPTURE(round);
    const Tensor at = integers(indices);
    const Tensor numbers = counting(at.shape());
    CHECK(content(put_along_axis(full({extent}, -1.0), at, numbers, 0)).values == last);
    CHECK(content(scatter_reduce(full({extent}, -1.0), at, numbers, 0, {.reduce = ScatterReduction::max})).values ==
          last);
    CHECK(content(bincount(at, {.weights = remainder(numbers, 100), .minlength = extent})).values == sums);
    CHECK(content(bincount(at, {.minlength = extent})).values == counts);
  }
}

}  // namespace
}  // namespace numcore::test

// Sorting and searching as C++ calls them. The smoke tester checks values over layouts, dtypes and sizes.

#include "numcore/sort.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

TEST_CASE("ties go to the lower index in either direction") {
  const Tensor x = tensor(std::vector{2, 1, 2, 1, 3});
  CHECK(content(argsort(x)) == Content{i64, {5}, {1, 3, 0, 2, 4}});
  CHECK(content(argsort(x, {.descending = true})) == Content{i64, {5}, {4, 0, 2, 1, 3}});
  const auto [values, indices] = topk(x, 2);
  CHECK(content(values) == Content{i32, {2}, {3, 2}});
  CHECK(content(indices) == Content{i64, {2}, {4, 0}});
  CHECK(content(topk(x, 1, {.largest = false}).indices) == Content{i64, {1}, {1}});
  CHECK(content(unique_counts(x).counts) == Content{i64, {3}, {2, 2, 1}});
  CHECK(content(searchsorted(unique(x), x, {.side = SearchSide::right})) == Content{i64, {5}, {2, 1, 2, 1, 3}});
}

TEST_CASE("sorting along any axis gives a row-major tensor") {
  const Tensor sorted = sort(counting({3, 2}), {.axis = 0, .descending = true});
  CHECK(sorted.is_contiguous());
  CHECK(content(sorted) == Content{f32, {3, 2}, {4, 5, 2, 3, 0, 1}});
}

TEST_CASE("sorting refuses what has no order") {
  const Tensor x = counting({2, 3});
  CHECK_ERROR(dtype, "sort: takes real numbers", sort(astype(x, c64)));
  CHECK_ERROR(dtype, "unique: takes real numbers", unique(astype(x, c64)));
  CHECK_ERROR(value, "k must be from 0", topk(x, 4));
  CHECK_ERROR(shape, "searches a vector", searchsorted(x, x));
}

TEST_CASE("searching does not round integers to a narrow float") {
  const Tensor sorted = tensor(std::vector<std::int16_t>{2048, 2049, 2050});
  CHECK(content(searchsorted(sorted, full({1}, 2048, {.dtype = f16}), {.side = SearchSide::right})).values[0] == 1);
}

TEST_CASE("a sort keeps the signs of zeros and the bits of NaNs, in their order") {
  const std::vector<std::uint32_t> kinds{0x80000000, 0, 0xFFC00001, 0x7FC00002, 0x3F800000};
  for (const std::size_t size : {20, 500, 5000}) {
    std::vector<float> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = std::bit_cast<float>(kinds[i * i / 3 % kinds.size()]);
    const std::vector<float> sorted = sort(tensor(values)).to_vector<float>();
    std::ranges::stable_sort(values, {}, [](float x) { return x == x ? x : 2; });
    const auto bits = [](float x) { return std::bit_cast<std::uint32_t>(x); };
    CHECK(std::ranges::equal(sorted, values, {}, bits, bits));
  }
}

template <class T>
void check_against_stable_sort(const std::vector<T>& values, std::size_t k) {
  std::vector<std::int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int64_t i) { return values[i]; });
  const Tensor x = tensor(values);
  CHECK(argsort(x).to_vector<std::int64_t>() == order);
  CHECK(std::ranges::equal(sort(x).to_vector<T>(), order, {}, {}, [&](std::int64_t i) { return values[i]; }));
  order.resize(k);
  CHECK(topk(x, k, {.largest = false}).indices.to_vector<std::int64_t>() == order);
}

TEST_CASE("sorts agree with the standard library's, for random sizes and keys that differ in random bits") {
  std::mt19937_64 random(4);
  for (int round = 0; round < 32; ++round) {
    const std::uint64_t fixed = random();
    std::uint64_t varying = ~std::uint64_t{0};
    for (int thinned = 0; thinned < round % 5; ++thinned) varying &= random();
    std::vector<std::int64_t> wide(1 + random() % (2U << round % 16));
    std::ranges::generate(wide, [&] { return static_cast<std::int64_t>(fixed ^ (random() & varying)); });
    const std::size_t k = 1 + random() % wide.size() / (round % 2 == 0 ? 1 : 100);
    CAPTURE(round);
    check_against_stable_sort(wide, k);
    check_against_stable_sort(std::vector<std::uint32_t>(wide.begin(), wide.end()), k);
  }
}

}  // namespace
}  // namespace numcore::test

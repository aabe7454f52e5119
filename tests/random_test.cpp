// The generator's stream and the shape of each distribution. The smoke tester recomputes single draws.

#include <algorithm>
#include <cmath>
#include <thread>

#include "support/support.hpp"

namespace numcore::test {
namespace {

using random::Generator;
using Words = std::vector<std::uint32_t>;

Words words(const Generator& generator, int count) {
  return random::bits(generator, {count}).to_vector<std::uint32_t>();
}

/// The Kolmogorov-Smirnov distance, scaled so that a sound sample passes 3.3 once in a billion times.
double distance_from(const Tensor& sample, double (*distribution)(double)) {
  std::vector<double> sorted = sample.to_vector<double>();
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  double distance = 0;
  for (double rank = 0.5; const double x : sorted)
    distance = std::max(distance, std::abs(distribution(x) - rank++ / count));
  return distance * std::sqrt(count);
}

TEST_CASE("seed 0 starts with Philox4x32-10's known answer for a zero key and counter") {
  CHECK(words(Generator(0), 4) == Words{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8});
}

TEST_CASE("a draw takes whole blocks of the stream") {
  const Words stream = words(Generator(9), 16);
  const Generator generator(9);
  CHECK(words(generator, 5) == Words(stream.begin(), stream.begin() + 5));
  CHECK(generator.offset() == 2);
  CHECK(words(generator, 0).empty());
  CHECK(words(Generator(generator), 4) == Words(stream.begin() + 8, stream.begin() + 12));
  CHECK(generator.offset() == 3);
  CHECK(words(Generator(9, {.offset = 3}), 4) == Words(stream.begin() + 12, stream.end()));
  CHECK(words(Generator(9 + (std::uint64_t{1} << 32)), 16) != stream);
}

TEST_CASE("threads that share a generator split its stream") {
  const Generator shared(10);
  std::vector<Words> draws(40);
  {
    std::vector<std::jthread> threads;
    for (std::size_t first = 0; first < 4; ++first) {
      threads.emplace_back([&, first] {
        for (std::size_t i = first; i < draws.size(); i += 4) draws[i] = words(shared, 8);
      });
    }
  }
  const Generator alone(10);
  for (std::size_t i = 0; i < draws.size(); ++i) CHECK(std::ranges::count(draws, words(alone, 8)) == 1);
}

TEST_CASE("samples follow their distributions") {
  const Generator generator(11);
  const Shape shape{50000};
  CHECK(distance_from(random::uniform(generator, shape, {.low = -3, .high = 5}), [](double x) { return (x + 3) / 8; }) <
        3.3);
  CHECK(distance_from(random::normal(generator, shape, {.mean = -2, .stddev = 3}),
                      [](double x) { return std::erfc(-(x + 2) / 3 / std::sqrt(2.0)) / 2; }) < 3.3);
  CHECK(distance_from(random::integers(generator, shape, 0, std::int64_t{3} << 61),
                      [](double x) { return x / 0x3p61; }) < 3.3);
}

TEST_CASE("no draw reaches the upper bound, in any dtype") {
  const Generator generator(12);
  for (const DType dtype : supported_dtypes()) {
    if (!is_float(dtype) && !is_integer(dtype)) continue;
    const Tensor x = is_float(dtype) ? random::uniform(generator, {20000}, {.low = 1, .high = 3, .dtype = dtype})
                                     : random::integers(generator, {20000}, 1, 3, {.dtype = dtype});
    INFO(dtype);
    CHECK(min(x).item<double>() >= 1);
    CHECK(max(x).item<double>() >= 2);
    CHECK(max(x).item<double>() < 3);
  }
}

TEST_CASE("a refused draw leaves the generator where it was") {
  const Generator generator(13);
  CHECK_ERROR(value, "low <= high", random::uniform(generator, {4}, {.low = 2, .high = 1}));
  CHECK_ERROR(value, "stddev", random::normal(generator, {4}, {.stddev = -1}));
  CHECK_ERROR(dtype, "i32", random::normal(generator, {4}, {.dtype = i32}));
  CHECK_ERROR(value, "low < high", random::integers(generator, {4}, 3, 3));
  CHECK_ERROR(value, "u8", random::integers(generator, {4}, 0, 257, {.dtype = u8}));
  CHECK_ERROR(shape, "-1", random::bits(generator, {-1}));
  CHECK(generator.offset() == 0);
}

}  // namespace
}  // namespace numcore::test

// The smoke tester's own parts. sabotage/ shows that together they catch a broken kernel.

#include <algorithm>
#include <cmath>

#include "smoke/catalogue.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

using namespace tool::smoke;

bool passes(Number got, Number want, DType dtype, Tolerance tolerance, Real scale = 0) {
  return compare({{1}, {got}}, dtype, {{{1}, {want}}, {scale}}, tolerance).fault.empty();
}

TEST_CASE("the reference encodes floats as their standards do") {
  const std::vector<std::tuple<DType, Real, unsigned>> known{
      {f16, 1, 0x3C00},          {f16, -65504, 0xFBFF}, {f16, 0x1p-24L, 0x0001}, {f16, infinity, 0x7C00},
      {bf16, -2, 0xC000},        {f8e4m3, 448, 0x7E},   {f8e4m3, 0x1p-9L, 0x01}, {f8e5m2, 57344, 0x7B},
      {f8e5m2, -infinity, 0xFC}, {i16, -2, 0xFFFE}};
  for (const auto& [dtype, value, bits] : known) {
    std::vector bytes{static_cast<std::byte>(bits), static_cast<std::byte>(bits >> 8)};
    bytes.resize(size_of(dtype));
    CHECK(encode(std::vector<Number>{value}, dtype) == bytes);
    CHECK(decode(bytes, dtype).front() == value);
  }
}

TEST_CASE("an error passes up to the tolerance and no further") {
  constexpr Real epsilon = 0x1p-23L;
  CHECK(passes(1 + 4 * epsilon, 1, f32, {4}));
  CHECK(!passes(1 + 5 * epsilon, 1, f32, {4}));
  CHECK(!passes(1 + epsilon, 1, f32, {0}));
  CHECK(passes(50 * epsilon, 0, f32, {1}, 100));
  CHECK(!passes({1, 9 * epsilon}, 1, c64, {8}));
  CHECK(!passes(0x1p63L + 1, 0x1p63L, u64, {8}));
}

TEST_CASE("a narrow float may round either way only beside a tie") {
  CHECK(passes(2050, 2048.9999L, f16, {4}));
  CHECK(!passes(2050, 2048.9L, f16, {4}));
  CHECK(passes(448, 1e6L, f8e4m3, {4}));
  CHECK(!passes(65504, 1e6L, f16, {4}));
}

TEST_CASE("special values must match") {
  CHECK(passes(not_a_number, -not_a_number, f32, {0}));
  CHECK(!passes(not_a_number, 1, f32, {4}));
  CHECK(!passes(1, not_a_number, f32, {4}));
  CHECK(!passes(infinity, 1e38L, f32, {4}));
  CHECK(!passes(-infinity, infinity, f64, {4}));
  CHECK(!passes(0.0L, -0.0L, f32, {4}));
  CHECK(!passes(0, 0x1p-130L, f32, {4}));
  CHECK(passes(0, 0x1p-130L, f32, {.epsilons = 4, .flushes_subnormals = true}));
}

TEST_CASE("every elementwise function has a reference, and one without is found") {
  std::vector<Section> sections = catalogue();
  CHECK(unchecked_functions(sections).empty());
  sections.erase(sections.begin());
  CHECK(std::ranges::count(unchecked_functions(sections), "tanh") == 1);
}

TEST_CASE("each primitive has cases for both kinds of kernel, and few need a compiler") {
  std::ptrdiff_t specialized = 0;
  for (const Section& section : catalogue()) {
    const std::ptrdiff_t count = std::ranges::count(section.cases.all(), true, &Case::specialized);
    CHECK(count > 0);
    specialized += count;
  }
  // Each costs a compilation on a cold cache, which is most of a first run's time.
  CHECK(specialized <= 25 * std::ssize(catalogue()));
}

}  // namespace
}  // namespace numcore::test

// What printing adds to NumPy's. command/transcript_test.cpp compares the rest with NumPy's own output.

#include <sstream>

#include "support/support.hpp"

namespace numcore::test {
namespace {

TEST_CASE("a stream gets the text of to_string") {
  std::ostringstream stream;
  stream << counting({2, 2}, i8);
  CHECK(stream.str() == "[[0 1]\n [2 3]]");
}

TEST_CASE("a narrow float shows its own shortest digits") {
  const auto shown = [](DType dtype) { return to_string(tensor({0.3, 3.14159, 100.7}, {3}, {.dtype = dtype})); };
  CHECK(shown(bf16) == "[  0.3    3.14 100.5 ]");
  CHECK(shown(f8e4m3) == "[  0.3   3.2 104. ]");
  CHECK(to_string(full({}, 448, {.dtype = f8e4m3})) == "450.0");
}

TEST_CASE("every finite f8 reads back from its text") {
  for (const DType dtype : {f8e4m3, f8e5m2}) {
    for (int bits = 0; bits < 256; ++bits) {
      const auto byte = static_cast<std::byte>(bits);
      const Tensor x = from_bytes(std::span(&byte, 1), dtype, {}, {.device = "cpu"});
      if (isfinite(x).item<bool>()) CHECK(content(full_like(x, std::stod(to_string(x)))) == content(x));
    }
  }
}

TEST_CASE("the options set the digits, the edges and the width") {
  CHECK(to_string(tensor({0.126, 2.5}), {.precision = 2}) == "[0.13 2.5 ]");
  CHECK(to_string(counting({3, 5}, i32), {.threshold = 4, .edge_items = 1}) == "[[ 0 ...  4]\n ...\n [10 ... 14]]");
  CHECK(to_string(counting({6}, i32), {.line_width = 9}) == "[0 1 2 3\n 4 5]");
  CHECK_ERROR(value, "precision", to_string(ones({1}), {.precision = -1}));
}

TEST_CASE("only the elements that are shown are read") {
  const Tensor huge = broadcast_to(full({}, 7), {1000000000, 1000000});
  CHECK(to_string(huge, {.edge_items = 1}) == "[[7 ... 7]\n ...\n [7 ... 7]]");
}

}  // namespace
}  // namespace numcore::test

// A user's elementwise function, against plain loops and against the same operations one at a time.

#include <cmath>
#include <random>

#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

double value_of(const char* expression) { return ElementwiseFunction({}, expression, {.dtype = f32})().item<double>(); }

std::vector<std::byte> bytes_of(const Tensor& x) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(x.size()) * size_of(x.dtype()));
  x.copy_to(bytes, x.dtype());
  return bytes;
}

struct Term {
  std::string text;
  Tensor value;
};

/// A random operation on earlier terms, as text and as its eager result.
Term combine(std::mt19937& random, const std::vector<Term>& terms) {
  const auto pick = [&]() -> const Term& { return terms[random() % terms.size()]; };
  const auto& [a, x] = pick();
  const auto& [b, y] = pick();
  const auto& [c, z] = pick();
  switch (random() % 10) {
    case 0: return {"(" + a + " + " + b + ")", x + y};
    case 1: return {"(" + a + " * " + b + ")", x * y};
    case 2: return {"(" + a + " * 3 - 1)", x * 3 - 1};
    case 3: return {"(" + a + " / (abs(" + b + ") + 0.1))", x / (abs(y) + 0.1)};
    case 4: return {"(" + a + " < " + b + ")", x < y};
    case 5: return {"(" + a + " ? " + b + " : " + c + ")", where(x, y, z)};
    case 6: return {"tanh(" + a + ")", tanh(x)};
    case 7: return {"i8(" + a + ")", astype(x, i8)};
    case 8: return {"f16(" + a + ")", astype(x, f16)};
    default: return {"max(" + a + ", " + b + ")", maximum(x, y)};
  }
}

TEST_CASE("an elementwise function broadcasts, in one launch") {
  const ElementwiseFunction lerp({"a", "b", "t"}, "d = b - a; a + t * d");
  const Tensor a = counting({37, 1});
  const Tensor b = flip(counting({131}, i32));
  const diagnostics::LaunchLog log;
  const Tensor result = lerp(a, b, 0.25);
  CHECK(log.launches().size() == 1);
  Content expected{f32, {37, 131}, {}};
  for (int i = 0; i < 37; ++i) {
    for (int j = 0; j < 131; ++j) expected.values.push_back(i + 0.25 * (130 - j - i));
  }
  CHECK(content(result) == expected);
  CHECK(content(lerp(a, a, 7)) == content(a));
  CHECK(lerp(zeros({0, 3}), 1, 2).shape() == Shape{0, 3});
}

TEST_CASE("an elementwise function is right on both sides of a pack and a tile") {
  const ElementwiseFunction hash({"x"}, "h = x * 0x9E3779B9; h ^ h >> 15");
  const Tensor all = counting({20011}, u32);
  for (const int start : {0, 1}) {
    for (const int size : {1, 5, 1024, 20010}) {
      std::vector<std::uint32_t> expected;
      for (int i = start; i < start + size; ++i) {
        const std::uint32_t h = static_cast<std::uint32_t>(i) * 0x9E3779B9U;
        expected.push_back(h ^ h >> 15);
      }
      CHECK(hash(all(slice(start, start + size))).to_vector<std::uint32_t>() == expected);
    }
  }
}

TEST_CASE("an expression has C's precedence, and Python's division") {
  CHECK(value_of("1 + 2 * 3 - 8 / 16") == 6.5);
  CHECK(value_of("10 - 4 - 3") == 3);
  CHECK(value_of("1 << 2 + 1") == 8);
  CHECK(value_of("6 & 3 | 8 ^ 1") == 11);
  CHECK(value_of("1 < 2 == true && !0 || 0") == 1);
  CHECK(value_of("0 ? 1 : 0 ? 2 : 3") == 3);
  CHECK(value_of("-7 % 3 + ~0") == 1);
  CHECK(value_of("a = .5e1f; a = a * a; a;") == 25);
}

TEST_CASE("an elementwise function's dtypes are those of the operations, but narrow floats round once") {
  const ElementwiseFunction cancel({"x", "y"}, "(x + y) - x");
  CHECK(content(cancel(tensor({2048}, {.dtype = f16}), tensor({0.5}, {.dtype = f16}))) == Content{f16, {1}, {0.5}});
  CHECK(content(ElementwiseFunction({"x"}, "(x + x) / 2")(tensor({100}, {.dtype = i8}))) == Content{f32, {1}, {-28}});
  CHECK(content(ElementwiseFunction({"x"}, "x > 1")(tensor({1, 2}, {.dtype = bf16}))) == Content{bool_, {2}, {0, 1}});
  CHECK(content(ElementwiseFunction({"x"}, "x * 100", {.dtype = u8})(tensor({-1.0, 0.5, 3.0}))) ==
        Content{u8, {3}, {0, 50, 255}});
  CHECK(content(ElementwiseFunction({"x", "y"}, "x")(tensor({3}, {.dtype = f16}), ones({2}))) ==
        Content{f16, {2}, {3, 3}});
  CHECK(content(ElementwiseFunction({"x", "c"}, "c ? clip(5, 0, x) : x")(tensor({2.5, 9.0}), true)) ==
        Content{f32, {2}, {2.5, 5}});
  CHECK(content(ElementwiseFunction({"x", "y"}, "x < y")(tensor({-1}), tensor({1}, {.dtype = u64}))) ==
        Content{bool_, {1}, {1}});
  CHECK(content(ElementwiseFunction({"x"}, "abs(complex(x, x + 1))")(tensor({3.0}))) == Content{f32, {1}, {5}});
  if (!supports(current_device(), f64)) return;
  const ElementwiseFunction third({"x", "n"}, "x * (1 / sqrt(n))");
  CHECK(third(ones({1}, {.dtype = f64}), 3).item<double>() == 1 / std::sqrt(3.0));
  const ElementwiseFunction leaky({"x"}, "x * (x > 0 ? 0.1 : 0.2)");
  CHECK(leaky(full({1}, 3, {.dtype = f64})).item<double>() == 3 * 0.1);
  CHECK(leaky(ones({1}, {.dtype = f16})).dtype() == f16);
  CHECK(ElementwiseFunction({"x"}, "x / 3", {.dtype = f64})(tensor({7}, {.dtype = i32})).item<double>() == 7.0 / 3);
}

TEST_CASE("plain integers in an expression are exact, or an error") {
  const std::uint64_t large = 0xF000000000000005;
  const Tensor zero = zeros({1}, {.dtype = u64});
  CHECK(ElementwiseFunction({"x", "s"}, "x + (s - 1 ^ s >> 30)")(zero, large).item<std::uint64_t>() ==
        ((large - 1) ^ large >> 30));
  CHECK(ElementwiseFunction({"x", "s"}, "x + u64(s) * 3 | 1 << 63")(zero, large).item<std::uint64_t>() ==
        (large * 3 | 1UL << 63));
  CHECK(value_of("pow(2, -1)") == 0.5);
  CHECK_ERROR(value, "past 64 bits", value_of("pow(10, 20)"));
  CHECK_ERROR(value, "past 64 bits", value_of("3000000 * 3000000 * 3000000"));
}

TEST_CASE("random expressions give the bits of their operations, one at a time") {
  std::mt19937 random(7);
  const random::Generator g(7);
  const Tensor a = random::normal(g, {9, 67}, {.stddev = 20});
  const Tensor b = transpose(random::integers(g, {67, 9}, 0, 200, {.dtype = u8}));
  const Tensor c = random::integers(g, {9, 1}, -9, 9, {.dtype = i32});
  for (int round = 0; round < (current_device() == Device() ? 200 : 6); ++round) {
    std::vector<Term> terms{{"a", a}, {"b", b}, {"c", c}};
    while (terms.size() < 9) terms.push_back(combine(random, terms));
    const std::string& text = terms.back().text;
    const Tensor& expected = terms.back().value;
    const Tensor result = ElementwiseFunction({"a", "b", "c"}, text)(a, b, c);
    CHECK_MESSAGE(result.dtype() == expected.dtype(), text);
    CHECK_MESSAGE(bytes_of(result) == bytes_of(broadcast_to(expected, result.shape())), text);
  }
}

TEST_CASE("an elementwise function takes many tensors") {
  std::vector<std::string> names;
  std::vector<Operand> arguments;
  std::string sum = "0";
  for (int i = 0; i < 15; ++i) {
    sum += " + " + names.emplace_back("x" + std::to_string(i));
    arguments.emplace_back(full(i % 2 == 0 ? Shape{2, 1} : Shape{3}, i));
  }
  CHECK(content(ElementwiseFunction(names, sum).call(arguments)) == Content{i64, {2, 3}, std::vector(6, 105.0)});
  names.emplace_back("more");
  arguments.emplace_back(ones({1}));
  CHECK_ERROR(value, "at most 15 arguments can be tensors", ElementwiseFunction(names, sum).call(arguments));
}

TEST_CASE("a bad expression or call is refused with its place") {
  const auto make = [](const std::string& text) { return ElementwiseFunction({"x"}, text, {.name = "mine"}); };
  CHECK_ERROR(syntax, "mine: at character 5, `* 2`", make("x + * 2"));
  CHECK_ERROR(syntax, "pow(a, b)", make("x ** 2"));
  CHECK_ERROR(syntax, "nested", make(std::string(100000, '(')));
  CHECK_ERROR(syntax, "nested", make(std::string(100000, '-')));
  for (const char* text : {"", "(x", "x x", "x ? 1", "1.2.3", "1e", "0x", "99999999999999999999", "y = x", "sin()",
                           "x @ x", "010", "0 < x < 5"}) {
    CHECK_MESSAGE(error_of([&] { static_cast<void>(make(text)); }).starts_with("syntax: mine: "), text);
  }
  CHECK_ERROR(value, "'y' is neither a parameter", make("x + y"));
  CHECK_ERROR(value, "no elementwise function 'sum'", make("sum(x)"));
  CHECK_ERROR(value, "atan2 takes 2 arguments, not 1", make("atan2(x)"));
  CHECK_ERROR(value, "two parameters", ElementwiseFunction({"x", "x"}, "x"));
  CHECK_ERROR(value, "mine: takes 1 arguments, not 2", make("x")(1, 2));
  CHECK_ERROR(dtype, "mine: bitwise_and", make("x & 1")(ones({2})));
  CHECK_ERROR(dtype, "imaginary part", make("f32(x)")(ones({2}, {.dtype = c64})));
  CHECK_ERROR(shape, "do not broadcast", ElementwiseFunction({"x", "y"}, "x + y")(ones({2}), ones({3})));
  CHECK(content(ones({1}) + 1) == Content{f32, {1}, {2}});
}

}  // namespace
}  // namespace numcore::test

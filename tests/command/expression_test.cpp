// The expression language. transcript_test.cpp compares whole expressions with Python's results.

#include <random>

#include "expression/parser.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

std::string evaluate(const std::string& source) {
  const tool::Value value = tool::parse(source).run();
  return value.get_if<Tensor>() != nullptr ? "tensor " + to_string(*value.get_if<Tensor>()) : describe(value);
}

std::string repeated(const std::string& part, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part;
  return text;
}

TEST_CASE("plain numbers stay plain, and so take a tensor's dtype") {
  CHECK(evaluate("1 + 2 * 3") == "7");
  CHECK(tool::parse("ones([1], 'f16') * (1 / 3)").run().get_if<Tensor>()->dtype() == f16);
}

TEST_CASE("what Python refuses of plain numbers is a value error") {
  CHECK_ERROR(value, "zero", evaluate("1 / 0"));
  CHECK_ERROR(value, "zero", evaluate("0 ** -1"));
  CHECK_ERROR(value, "order", evaluate("1j < 2"));
  CHECK_ERROR(value, "tensors", evaluate("1 @ 2"));
  for (const char* source : {"18446744073709551616", "2 ** 64", "3 ** 9999999999", "-9223372036854775809"}) {
    CHECK_ERROR(value, "64 bits", evaluate(source));
  }
}

TEST_CASE("statements assign, unpack and shadow") {
  CHECK(evaluate("a, b = 1, 2; a, b = b, a; a - b") == "1");
  CHECK(evaluate("head, tail = split(arange(4), [1]); tail") == "tensor [1 2 3]");
  CHECK(evaluate("pi = 3\nsum = sum([pi,\n 1])\n sum;") == "tensor 4");
  CHECK(evaluate("n = 2") == "2");
  CHECK_ERROR(value, "a list of 3 cannot be unpacked into 2", evaluate("a, b = 1, 2, 3"));
  CHECK_ERROR(value, "'b' has no value", evaluate("a = 1; a + b"));
}

TEST_CASE("only integers and slices index") {
  CHECK(evaluate("split(arange(4), 2)[-1][0]") == "tensor 2");
  CHECK_ERROR(index, "no item 2", evaluate("split(arange(4), 2)[2]"));
  CHECK_ERROR(index, "1.5", evaluate("arange(4)[1.5]"));
  CHECK_ERROR(index, "True", evaluate("arange(4)[True]"));
  CHECK_ERROR(index, "a tensor", evaluate("x = arange(4); x[x]"));
  CHECK_ERROR(value, "indexed", evaluate("3[0]"));
}

TEST_CASE("bad grammar is a syntax error that points at the place") {
  const std::vector<std::pair<std::string, std::string>> sources{
      {" ; ", "empty"},        {"1 +", "at the end"},     {"1 2", "character 3"},      {"(1", "')'"},
      {"[1 2]", "',' or ']'"}, {"'f32", "closing quote"}, {"1.2.3", "not a number"},   {"7 % 2", "no meaning"},
      {"1 < 2 < 3", "chain"},  {"arange(3)[]", "index"},  {"arange(3)[,]", "a value"}, {"sum(axis=0, 1)", "positional"},
      {"None = 1", "operator"}};
  for (const auto& source : sources) CHECK_ERROR(syntax, source.second, evaluate(source.first));
}

TEST_CASE("nesting is bounded, and length is not") {
  for (const char* opening : {"(", "[", "-", "abs(", "2 ** ", "[0][", "-("}) {
    CHECK_ERROR(syntax, "nests", evaluate(repeated(opening, 100000) + "1"));
  }
  CHECK_ERROR(value, "nest", evaluate("a = 1;" + repeated("a = [a];", 1000)));
  CHECK_ERROR(value, "at most 64 MiB", evaluate("a = '" + repeated("x", 1000) + "';" + repeated("a = [a, a];", 30)));
  CHECK(evaluate("[[1]][0][0]" + repeated(" + 1", 50000)) == "50001");
}

TEST_CASE("each run computes afresh, and frees a value after its last use") {
  const tool::Variables variables = tool::run_statements("g = random.generator(0); x = ones([262144])", {});
  tool::Program program = tool::parse("random.bits(g, [4]); y = x + 1; y = y + 1; y = y + 1; y + 1", variables);
  reset_peak_memory();
  const std::size_t before = memory_stats().bytes_in_use;
  for (int run = 0; run < 3; ++run) CHECK(program.run().get_if<Tensor>()->size() == 262144);
  CHECK(variables.at("g").get_if<random::Generator>()->offset() == 3);
  CHECK(memory_stats().peak_bytes_in_use - before < 3 << 20);
  CHECK(memory_stats().bytes_in_use - before < 1 << 20);
}

TEST_CASE("any sequence of tokens gives a value or a numcore error") {
  const std::vector<std::string> tokens{"x", "x", "1",     "-",    "0",    "2.5",     "(",       ")",    "[",
                                        "]", ",", ":",     "...",  "None", "+",       "**",      "@",    "<",
                                        "=", ";", "'f16'", "sum(", "pad(", "tensor(", "concat(", "axis="};
  const tool::Variables variables{{"x", counting({2, 2})}};
  std::mt19937 engine(8);
  int valid = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string source;
    for (auto length = 1 + engine() % 7; length > 0; --length) source += tokens[engine() % tokens.size()] + ' ';
    INFO(source);
    valid += attempt([&] { return tool::parse(source, variables).run(); }).ok() ? 1 : 0;
  }
  CHECK(valid > 500);
}

}  // namespace
}  // namespace numcore::test

// Calling operations by name.

#include "numcore/registry.hpp"

#include <array>
#include <set>

#include "support/support.hpp"

namespace numcore::test {
namespace {

using registry::call;
using registry::describe;
using registry::List;
using registry::Value;

Content content_of(const Value& value) {
  REQUIRE(value.get_if<Tensor>() != nullptr);
  return content(*value.get_if<Tensor>());
}

TEST_CASE("a value holds one kind") {
  CHECK(Value().is_none());
  CHECK(Value(2).get_if<Scalar>()->dtype() == i64);
  CHECK(Value(2).get_if<Tensor>() == nullptr);
  CHECK(Value("ij").get_if<random::Generator>() == nullptr);
  CHECK(describe(Value("ij")) == "'ij'");
  CHECK(describe(List{1, 2.5}) == "a list of 2");
  CHECK(describe(zeros({2, 3})) == "a tensor f32[2, 3]");
}

TEST_CASE("every operation is listed once, under the name that finds it") {
  std::set<std::string_view> names;
  for (const registry::Operation& operation : registry::operations()) {
    CHECK(names.insert(operation.name()).second);
    CHECK(registry::find(operation.name()).signature() == operation.signature());
    CHECK(operation.signature().starts_with(std::string(operation.name()) + '('));
  }
  CHECK(registry::find("tanh").family() == "elementwise");
  CHECK(registry::find("cumsum").signature() == "cumsum(x, axis=None, dtype=None)");
}

TEST_CASE("arguments go by position, by keyword or by default") {
  const Tensor x = counting({2, 3});
  const Content expected{f32, {1, 3}, {3, 5, 7}};
  CHECK(content_of(call("sum", {x, 0, true})) == expected);
  CHECK(content_of(call("sum", {}, {{"keepdims", true}, {"x", x}, {"axis", List{-2}}})) == expected);
  CHECK(content_of(call("sum", {x})) == Content{f32, {}, {15}});
  CHECK(content_of(call("add", {List{1, 2}, 3})) == Content{i64, {2}, {4, 5}});
  CHECK(call("split", {x, 3, 1}).get_if<List>()->size() == 3);
}

TEST_CASE("a generator keeps its place across calls") {
  const Value generator = call("random.generator", {5});
  static_cast<void>(call("random.bits", {generator, 8}));
  CHECK(generator.get_if<random::Generator>()->offset() == 2);
}

TEST_CASE("a prepared call can be repeated") {
  const std::array<std::string, 1> keywords{"a"};
  CHECK_ERROR(value, "twice", registry::Call(registry::find("subtract"), 1, keywords));
  const std::array<std::string, 2> swapped{"b", "a"};
  const registry::Call subtract(registry::find("subtract"), 0, swapped);
  const Value x = counting({2});
  const Value ten = 10;
  CHECK(content_of(subtract(std::array{&x, &ten})) == Content{f32, {2}, {10, 9}});
  CHECK(content_of(subtract(std::array{&ten, &x})) == Content{f32, {2}, {-10, -9}});
  CHECK_ERROR(value, "2 arguments", subtract(std::array{&x}));
}

TEST_CASE("a wrong call says what was expected") {
  const Tensor x = counting({2, 3});
  CHECK_ERROR(value, "did you mean cumsum?", registry::find("cumsun"));
  CHECK_ERROR(value, "did you mean random.normal?", registry::find("normal"));
  CHECK_ERROR(value, "numcore ops", registry::find("fourier"));
  CHECK_ERROR(value, "too many", call("sqrt", {x, x}));
  CHECK_ERROR(value, "shape is missing", call("reshape", {x}));
  CHECK_ERROR(value, "no parameter 'dim'", call("sum", {x}, {{"dim", 0}}));
  CHECK_ERROR(value, "sum: axis takes an integer, not 0.5", call("sum", {x, 0.5}));
  CHECK_ERROR(value, "keepdims takes True or False", call("sum", {x, 0, 1}));
  CHECK_ERROR(value, "'exact' or 'tf32'", call("matmul", {x, x, "fast"}));
  CHECK_ERROR(value, "seed", call("random.generator", {-1}));
  CHECK_ERROR(dtype, "astype: unknown dtype", call("astype", {x, "float"}));
  CHECK_ERROR(shape, "ragged", call("tensor", {List{List{1, 2}, 3}}));
}

}  // namespace
}  // namespace numcore::test

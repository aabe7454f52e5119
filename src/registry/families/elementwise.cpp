// The names of create.hpp and elementwise.hpp.

#include "numcore/elementwise.hpp"

#include "numcore/create.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

template <>
CreateOptions Arguments::next() {
  return {.dtype = next_optional<DType>()};
}

template <>
EyeOptions Arguments::next() {
  return {.m = next_optional<Int>(), .k = next<Int>(), .dtype = next_optional<DType>()};
}

template <>
MeshgridOptions Arguments::next() {
  return {.indexing = next_choice<Indexing>({{"xy", Indexing::xy}, {"ij", Indexing::ij}})};
}

template <>
OneHotOptions Arguments::next() {
  return {.dtype = next<DType>()};
}

template <>
IsCloseOptions Arguments::next() {
  return {.rtol = next<double>(), .atol = next<double>(), .equal_nan = next<bool>()};
}

template <>
std::optional<Scalar> Arguments::next() {
  return next_optional<Scalar>();
}

template <>
std::optional<Operand> Arguments::next() {
  return next_optional<Operand>();
}

namespace {

Tensor from_literal(const Literal& literal, const CreateOptions& options) {
  return tensor(std::span(literal.elements), literal.shape, options);
}

/// As in Python, a lone bound is the stop.
Tensor range(const Scalar& start, const std::optional<Scalar>& stop, const Scalar& step, const CreateOptions& options) {
  return stop ? arange(start, *stop, step, options) : arange(0, start, step, options);
}

void add_creation(Family& family) {
  family.add("tensor(list, dtype=None)", from_literal);
  family.add("zeros(shape, dtype=None)", zeros);
  family.add("ones(shape, dtype=None)", ones);
  family.add("empty(shape, dtype=None)", empty);
  family.add("full(shape, value, dtype=None)", full);
  family.add("zeros_like(x, dtype=None)", zeros_like);
  family.add("ones_like(x, dtype=None)", ones_like);
  family.add("empty_like(x, dtype=None)", empty_like);
  family.add("full_like(x, value, dtype=None)", full_like);
  family.add("arange(start, stop=None, step=1, dtype=None)", range);
  family.add("linspace(start, stop, num=50, dtype=None)", linspace);
  family.add("eye(n, m=None, k=0, dtype=None)", eye);
  family.add("meshgrid(xs, indexing='xy')", meshgrid);
  family.add("one_hot(indices, classes, dtype='f32')", one_hot);
  family.add("astype(x, dtype)", astype);
}

void add_function_table(Family& family) {
#define PARAMETERS_1 "(x)"
#define PARAMETERS_2 "(a, b)"
#define PARAMETERS_3 "(a, b, c)"
#define PLAIN(name, arity, types, result) family.add(#name PARAMETERS_##arity, numcore::name);
#define CUSTOM(name, arity, types, result)
#define INNER(name, arity, types, result)
#include "math/functions.def"
#undef PARAMETERS_1
#undef PARAMETERS_2
#undef PARAMETERS_3
}

}  // namespace

void add_elementwise(Family family) {
  add_creation(family);
  add_function_table(family);
  family.add("bitwise_invert(x)", bitwise_invert);
  family.add("real(x)", real);
  family.add("imag(x)", imag);
  family.add("pow(a, b)", pow);
  family.add("equal(a, b)", equal);
  family.add("not_equal(a, b)", not_equal);
  family.add("less(a, b)", less);
  family.add("less_equal(a, b)", less_equal);
  family.add("greater(a, b)", greater);
  family.add("greater_equal(a, b)", greater_equal);
  family.add("complex(re, im)", complex);
  family.add("where(condition, a, b)", where);
  family.add("clip(x, min=None, max=None)", clip);
  family.add("isclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False)", isclose);
}

}  // namespace numcore::registry

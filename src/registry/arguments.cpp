#include "registry/arguments.hpp"

#include <string>

#include "core/format.hpp"
#include "core/scalar.hpp"
#include "numcore/create.hpp"

namespace numcore::registry {
namespace {

/// The number in `value`, or null if it holds anything but a `T`.
template <class T>
const T* number_in(const Value& value) {
  const auto* scalar = value.get_if<Scalar>();
  return scalar != nullptr ? std::get_if<T>(&scalar->value()) : nullptr;
}

}  // namespace

void Arguments::refuse(const Value& value, std::string_view expected) const {
  fail(ErrorKind::value, "{}: {} takes {}, not {}", signature_.name, signature_.parameters[position_ - 1].name,
       expected, describe(value));
}

void Arguments::throw_short_signature() const {
  fail(ErrorKind::value, "registry: {} reads more arguments than its signature has", signature_.text);
}

std::int64_t Arguments::to_integer(const Value& value) const {
  if (const auto* integer = number_in<std::int64_t>(value)) return *integer;
  if (const auto* large = number_in<std::uint64_t>(value)) return Int(*large);
  refuse(value, "an integer");
}

std::vector<std::int64_t> Arguments::to_integers(const Value& value) const {
  const auto* items = value.get_if<List>();
  if (items == nullptr) return {to_integer(value)};
  std::vector<std::int64_t> integers;
  integers.reserve(items->size());
  for (const Value& item : *items) integers.push_back(to_integer(item));
  return integers;
}

void Arguments::flatten(const Value& value, int axis, Literal& literal) const {
  const auto* items = value.get_if<List>();
  const auto* number = value.get_if<Scalar>();
  if (items == nullptr && number == nullptr) refuse(value, "numbers");
  const bool innermost = axis == literal.shape.size();
  if (innermost ? items != nullptr : items == nullptr || std::ssize(*items) != literal.shape[axis]) {
    fail(ErrorKind::shape, "{}: the lists are ragged: they start with the shape {}, but there is {} at depth {}",
         signature_.name, literal.shape, describe(value), axis);
  }
  if (innermost) return literal.elements.push_back(*number);
  for (const Value& item : *items) flatten(item, axis + 1, literal);
}

Literal Arguments::to_literal(const Value& value) const {
  Literal literal;
  for (const auto* items = value.get_if<List>(); items != nullptr;) {
    literal.shape.push_back(std::ssize(*items));
    items = items->empty() ? nullptr : items->front().get_if<List>();
  }
  flatten(value, 0, literal);
  return literal;
}

Tensor Arguments::to_tensor(const Value& value) const {
  if (const auto* given = value.get_if<Tensor>()) return *given;
  if (value.get_if<Scalar>() == nullptr && value.get_if<List>() == nullptr) refuse(value, "a tensor");
  const Literal literal = to_literal(value);
  return tensor(std::span(literal.elements), literal.shape);
}

template <>
bool Arguments::next() {
  const Value& value = take();
  if (const auto* flag = number_in<bool>(value)) return *flag;
  refuse(value, "True or False");
}

template <>
Int Arguments::next() {
  return to_integer(take());
}

template <>
std::uint64_t Arguments::next() {
  const Value& value = take();
  if (const auto* large = number_in<std::uint64_t>(value)) return *large;
  const auto* integer = number_in<std::int64_t>(value);
  if (integer == nullptr || *integer < 0) refuse(value, "an integer from 0 to 2^64 - 1");
  return static_cast<std::uint64_t>(*integer);
}

template <>
double Arguments::next() {
  const Value& value = take();
  const auto* number = value.get_if<Scalar>();
  if (number == nullptr || is_complex(number->dtype())) refuse(value, "a real number");
  return as_complex(*number).real();
}

template <>
Scalar Arguments::next() {
  return next_exactly<Scalar>("a number");
}

template <>
std::string_view Arguments::next() {
  return next_exactly<std::string>("a string");
}

template <>
DType Arguments::next() {
  const auto& name = next_exactly<std::string>("the name of a dtype, such as 'f32'");
  try {
    return parse_dtype(name);
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", signature_.name, error.what());
  }
}

template <>
std::vector<std::int64_t> Arguments::next() {
  return to_integers(take());
}

template <>
Dims Arguments::next() {
  return to_integers(take());
}

template <>
Axes Arguments::next() {
  const Value& value = take();
  if (value.is_none()) return all_axes;
  return value.get_if<List>() != nullptr ? Axes(to_integers(value)) : Axes(to_integer(value));
}

template <>
Literal Arguments::next() {
  return to_literal(take());
}

template <>
Tensor Arguments::next() {
  return to_tensor(take());
}

template <>
Operand Arguments::next() {
  const Value& value = take();
  if (const auto* number = value.get_if<Scalar>()) return *number;
  return to_tensor(value);
}

template <>
Tensors Arguments::next() {
  Tensors tensors;
  for (const Value& item : next_exactly<List>("a list of tensors")) tensors.push_back(to_tensor(item));
  return tensors;
}

template <>
random::Generator Arguments::next() {
  return next_exactly<random::Generator>("a generator, such as random.generator(0)");
}

}  // namespace numcore::registry

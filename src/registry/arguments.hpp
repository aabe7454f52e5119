// The arguments of one call, read in order as the C++ types that the operation takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/format.hpp"
#include "numcore/nn/activation.hpp"
#include "numcore/registry.hpp"
#include "registry/signature.hpp"

namespace numcore::registry {

/// Nested lists of numbers, flattened.
struct Literal {
  std::vector<Scalar> elements;
  Shape shape;
};

class Arguments {
 public:
  /// `sources` holds each parameter's position in `given`, or one past the end for its default.
  Arguments(const Signature& signature, std::span<const Value* const> given, std::span<const std::size_t> sources)
      : signature_(signature), given_(given), sources_(sources) {}

  /// Takes the next argument as a `T`; one of the wrong kind is a `value` error that names the parameter.
  /// A family specialises this for each of its options structs, which takes one argument a member.
  template <class T>
  [[nodiscard]] T next();

  /// The same, but None gives nothing.
  template <class T>
  [[nodiscard]] std::optional<T> next_optional() {
    if (!peek().is_none()) return next<T>();
    ++position_;
    return std::nullopt;
  }

  /// Takes a value that holds a `T` itself. `expected` describes that in an error.
  template <class T>
  [[nodiscard]] const T& next_exactly(std::string_view expected) {
    const Value& value = take();
    if (const T* content = value.get_if<T>()) return *content;
    refuse(value, expected);
  }

  /// Takes a string, and returns the choice of that name.
  template <class T>
  [[nodiscard]] T next_choice(std::initializer_list<std::pair<std::string_view, T>> choices) {
    const Value& value = take();
    const auto* text = value.get_if<std::string>();
    for (const auto& [name, choice] : choices) {
      if (text != nullptr && *text == name) return choice;
    }
    std::string names;
    for (const auto& choice : choices) names += format("{}'{}'", names.empty() ? "" : " or ", choice.first);
    refuse(value, names);
  }

  /// The next argument, left in place.
  [[nodiscard]] const Value& peek() const { return at(position_); }
  [[nodiscard]] bool next_is_list() const { return peek().get_if<List>() != nullptr; }

  /// Takes the next argument as it is, to be converted by the members below.
  [[nodiscard]] const Value& take() { return at(position_++); }
  /// These convert the argument last taken, or a part of it.
  [[nodiscard]] std::int64_t to_integer(const Value& value) const;
  /// A lone integer counts as a list of one.
  [[nodiscard]] std::vector<std::int64_t> to_integers(const Value& value) const;
  [[nodiscard]] Literal to_literal(const Value& value) const;
  [[nodiscard]] Tensor to_tensor(const Value& value) const;
  [[noreturn]] void refuse(const Value& value, std::string_view expected) const;

 private:
  [[nodiscard]] const Value& at(std::size_t position) const {
    if (position >= sources_.size()) throw_short_signature();
    const std::size_t source = sources_[position];
    return source < given_.size() ? *given_[source] : *signature_.parameters[position].default_value;
  }
  [[noreturn]] void throw_short_signature() const;
  void flatten(const Value& value, int axis, Literal& literal) const;

  const Signature& signature_;
  std::span<const Value* const> given_;
  std::span<const std::size_t> sources_;
  std::size_t position_ = 0;
};

// clang-format off
template <> bool Arguments::next();
template <> Int Arguments::next();
template <> std::uint64_t Arguments::next();
template <> double Arguments::next();
template <> Scalar Arguments::next();
template <> std::string_view Arguments::next();
template <> DType Arguments::next();
template <> std::vector<std::int64_t> Arguments::next();
template <> Dims Arguments::next();
/// None means every axis.
template <> Axes Arguments::next();
template <> Literal Arguments::next();
template <> Tensor Arguments::next();
template <> Operand Arguments::next();
template <> Tensors Arguments::next();
template <> random::Generator Arguments::next();
template <> nn::Activation Arguments::next();
// clang-format on

}  // namespace numcore::registry

// Operations by name, on values whose types are known only at run time: for interpreters and language bindings.
#pragma once

#include <any>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "numcore/lowbit.hpp"
#include "numcore/random.hpp"
#include "numcore/sparse/linear_operator.hpp"
#include "numcore/tensor.hpp"

namespace numcore::registry {

class Value;

/// A list argument, or the several results of one call.
using List = std::vector<Value>;

/// An argument or a result: None, a `Scalar`, a `std::string`, a `List`, a `Tensor`, a `random::Generator`, a
/// `QuantizedMatrix`, or a `Matrix`, `PrunedMatrix`, `Factorization` or `LinearOperator` of `sparse`. Releases add
/// kinds.
class Value {
 public:
  /// None.
  Value() noexcept = default;
  template <std::convertible_to<Scalar> Number>
  Value(const Number& number) noexcept : value_(std::in_place_type<Scalar>, number) {}
  Value(std::string text) noexcept : value_(std::in_place_type<std::string>, std::move(text)) {}
  Value(const char* text) : Value(std::string(text != nullptr ? text : "")) {}
  Value(List items) noexcept : value_(std::in_place_type<List>, std::move(items)) {}
  Value(Tensor tensor) noexcept : value_(std::in_place_type<Tensor>, std::move(tensor)) {}
  Value(const random::Generator& generator) : value_(std::in_place_type<Boxed>, Boxed{generator}) {}
  Value(const QuantizedMatrix& w) : value_(std::in_place_type<Boxed>, Boxed{w}) {}
  Value(const sparse::PrunedMatrix& w) : value_(std::in_place_type<Boxed>, Boxed{w}) {}
  Value(const sparse::Matrix& a) : value_(std::in_place_type<Boxed>, Boxed{a}) {}
  Value(const sparse::Factorization& f) : value_(std::in_place_type<Boxed>, Boxed{f}) {}
  Value(const sparse::LinearOperator& a) : value_(std::in_place_type<Boxed>, Boxed{a}) {}

  [[nodiscard]] bool is_none() const noexcept { return value_.index() == 0; }

  /// The content, or null if it is not a `T`.
  template <class T>
  [[nodiscard]] const T* get_if() const noexcept {
    if constexpr (std::same_as<T, Scalar> || std::same_as<T, std::string> || std::same_as<T, List> ||
                  std::same_as<T, Tensor>) {
      return std::get_if<T>(&value_);
    } else {
      const Boxed* boxed = std::get_if<Boxed>(&value_);
      return boxed != nullptr ? std::any_cast<T>(&boxed->object) : nullptr;
    }
  }

 private:
  /// Holds the rarer kinds, so that a new one leaves the layout of `Value` as it is.
  struct Boxed {
    std::any object;
  };

  std::variant<std::monostate, Scalar, std::string, List, Tensor, Boxed> value_;
};

/// A few words for a message, such as "None", "2.5", "'ij'", "a list of 3" or "a tensor f32[2, 3]".
[[nodiscard]] NUMCORE_API std::string describe(const Value& value);

/// One registered operation: a cheap handle that stays valid for the life of the process.
class NUMCORE_API Operation {
 public:
  struct Definition;
  explicit Operation(const Definition& definition) noexcept : definition_(&definition) {}

  /// As "sum" or "random.normal".
  [[nodiscard]] std::string_view name() const noexcept;
  /// The group that it is listed in, such as "reduce".
  [[nodiscard]] std::string_view family() const noexcept;
  /// Its parameters and their defaults, in Python's syntax: "cumsum(x, axis=None, dtype=None)".
  [[nodiscard]] std::string_view signature() const noexcept;
  /// What it computes on the host even for tensors on a GPU; empty if nothing.
  [[nodiscard]] std::string_view host_step() const noexcept;

 private:
  friend class Call;
  const Definition* definition_;
};

/// Every operation, family by family.
[[nodiscard]] NUMCORE_API std::span<const Operation> operations();

/// The operation of that name; an unknown name is a `value` error.
[[nodiscard]] NUMCORE_API Operation find(std::string_view name);

/// One way of calling an operation, with its arguments matched to its parameters once. Threads may share it.
class NUMCORE_API Call {
 public:
  /// For `positional` arguments, then one for each of `keywords`. A mismatch with the signature is a `value` error.
  Call(Operation operation, std::size_t positional, std::span<const std::string> keywords = {});

  /// Runs the operation on arguments in that order. Where it takes a tensor, a number or nested lists will do.
  [[nodiscard]] Value operator()(std::span<const Value* const> arguments) const;

 private:
  const Operation::Definition* definition_;
  std::size_t argument_count_;
  std::vector<std::size_t> sources_;  ///< For each parameter its argument; `argument_count_` for its default.
};

struct Keyword {
  std::string name;
  Value value;
};

/// Finds an operation and calls it once: `call("sum", {x}, {{"axis", 0}})`.
[[nodiscard]] NUMCORE_API Value call(std::string_view name, std::initializer_list<Value> positional,
                                     std::initializer_list<Keyword> keywords = {});

}  // namespace numcore::registry

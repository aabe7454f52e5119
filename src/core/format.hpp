// Text from patterns in fmt's syntax, and errors made of it. fmt's own headers stay out of every other file.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "numcore/error.hpp"

namespace numcore {

class AnyReal;

/// A number, a string, or anything with a `to_string`.
class FormatArgument {
 public:
  using Value = std::variant<std::int64_t, std::uint64_t, double, std::string>;

  template <class T>
  FormatArgument(const T& argument) : value_(convert(argument)) {}

  [[nodiscard]] const Value& value() const noexcept { return value_; }

 private:
  template <class T>
  static Value convert(const T& argument) {
    if constexpr (std::unsigned_integral<T>) {
      return std::uint64_t{argument};
    } else if constexpr (std::floating_point<T> || std::same_as<T, AnyReal>) {
      return static_cast<double>(argument);
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      return std::string(std::string_view(argument));
    } else if constexpr (std::is_convertible_v<const T&, std::int64_t>) {
      return static_cast<std::int64_t>(argument);
    } else {
      return std::string(to_string(argument));
    }
  }

  Value value_;
};

[[nodiscard]] std::string format_list(std::string_view pattern, std::initializer_list<FormatArgument> arguments);

template <class... Arguments>
[[nodiscard]] std::string format(std::string_view pattern, const Arguments&... arguments) {
  return format_list(pattern, {FormatArgument(arguments)...});
}

/// Throws an `Error`. The message reads "operation: rule: values; remedy".
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorKind kind, std::string_view pattern,
                                                 const Arguments&... arguments) {
  throw Error(kind, format_list(pattern, {FormatArgument(arguments)...}));
}

/// As "512 B" or "1.5 GiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

}  // namespace numcore

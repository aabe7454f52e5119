// Errors as values, for callers who would rather not catch.
#pragma once

#include <new>
#include <type_traits>
#include <utility>
#include <variant>

#include "numcore/device.hpp"
#include "numcore/error.hpp"

namespace numcore {

/// A `T` or the `Error` that prevented it. `Result<void>` holds `std::monostate` on success.
template <class T>
class [[nodiscard]] Result {
 public:
  using Value = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

  Result(Value value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  [[nodiscard]] bool ok() const noexcept { return state_.index() == 0; }
  explicit operator bool() const noexcept { return ok(); }

  /// The value; throws the error if there is none.
  const Value& value() const& {
    if (!ok()) throw Error(error());
    return std::get<0>(state_);
  }
  Value value() && {
    if (!ok()) throw Error(error());
    return std::get<0>(std::move(state_));
  }

  /// The value, or `fallback` after an error.
  [[nodiscard]] Value value_or(Value fallback) const { return ok() ? value() : std::move(fallback); }

  /// The error; throws a `value` error if there is none.
  [[nodiscard]] const Error& error() const {
    if (ok()) throw Error(ErrorKind::value, "Result::error: the call succeeded; test ok() first");
    return std::get<1>(state_);
  }

 private:
  std::variant<Value, Error> state_;
};

namespace detail {

/// A late error of earlier work if there is one, so that it does not spoil the next call; else `thrown`.
inline Error first_error(const Error& thrown) {
  try {
    synchronize();
  } catch (const Error& late) {
    return late;
  }
  return thrown;
}

}  // namespace detail

/// Calls `function`, waits for the device work, and returns its result or its error, a late one included.
template <class Function, class T = std::remove_cvref_t<std::invoke_result_t<Function>>>
Result<T> attempt(Function&& function) {
  try {
    if constexpr (std::is_void_v<T>) {
      std::forward<Function>(function)();
      synchronize();
      return std::monostate{};
    } else {
      T value = std::forward<Function>(function)();
      synchronize();
      return value;
    }
  } catch (const Error& error) {
    return detail::first_error(error);
  } catch (const std::bad_alloc&) {
    return detail::first_error(Error(ErrorKind::memory, "out of host memory"));
  }
}

}  // namespace numcore

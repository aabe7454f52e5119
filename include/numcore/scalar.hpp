// A plain number as an argument.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <variant>

#include "numcore/dims.hpp"
#include "numcore/dtype.hpp"

namespace numcore {

/// A bool, integer, real or complex number. Beside a tensor of the same or a higher kind it takes that tensor's dtype.
class Scalar {
 public:
  /// An integer is held as `std::uint64_t` only if `std::int64_t` cannot hold it.
  using Value = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

  template <std::same_as<bool> T>
  Scalar(T value) noexcept : value_(value) {}
  template <Integer T>
  Scalar(T value) noexcept
      : value_(value > 0 && static_cast<std::int64_t>(value) < 0 ? Value(static_cast<std::uint64_t>(value))
                                                                 : Value(static_cast<std::int64_t>(value))) {}
  template <std::floating_point T>
  Scalar(T value) noexcept : value_(static_cast<double>(value)) {}
  template <std::floating_point T>
  Scalar(std::complex<T> value) noexcept : value_(std::complex<double>(value)) {}

  [[nodiscard]] const Value& value() const noexcept { return value_; }

  /// The dtype that the number takes on its own: `bool_`, `i64` (`u64` past 2^63), `f32` or `c64`.
  [[nodiscard]] DType dtype() const noexcept {
    constexpr std::array dtypes{bool_, i64, u64, f32, c64};
    return dtypes[value_.index()];
  }

 private:
  Value value_;
};

/// A real number as an option. Unlike `double`, it takes an `int` variable between braces.
class AnyReal {
 public:
  template <class T>
  requires(Integer<T> || std::floating_point<T>) constexpr AnyReal(T value) noexcept
      : value_(static_cast<double>(value)) {}

  constexpr operator double() const noexcept { return value_; }

 private:
  double value_;
};

/// As Python writes the number.
[[nodiscard]] NUMCORE_API std::string to_string(const Scalar& scalar);

}  // namespace numcore

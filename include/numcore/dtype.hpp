// Element types, and the C++ types that stand for them.
#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "numcore/api.hpp"

namespace numcore {

/// The type of a tensor's elements. `c64` is two `f32`; `f8e4m3` is the OCP format without infinities.
enum class DType : std::uint8_t {
  bool_,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  bf16,
  f32,
  f64,
  c64,
  c128,
  f8e4m3,
  f8e5m2
};

using enum DType;

/// Every dtype.
inline constexpr std::array all_dtypes{bool_, i8,   i16, i32, i64, u8,   u16,    u32,   u64,
                                       f16,   bf16, f32, f64, c64, c128, f8e4m3, f8e5m2};

[[nodiscard]] constexpr bool is_signed_integer(DType dtype) noexcept { return dtype >= i8 && dtype <= i64; }
[[nodiscard]] constexpr bool is_unsigned_integer(DType dtype) noexcept { return dtype >= u8 && dtype <= u64; }
[[nodiscard]] constexpr bool is_complex(DType dtype) noexcept { return dtype == c64 || dtype == c128; }
/// Whether `dtype` is a signed or unsigned integer; `bool_` is not.
[[nodiscard]] constexpr bool is_integer(DType dtype) noexcept { return dtype >= i8 && dtype <= u64; }
/// Whether `dtype` is a real floating-point type of any width.
[[nodiscard]] constexpr bool is_float(DType dtype) noexcept { return dtype >= f16 && !is_complex(dtype); }

/// The bytes that one element takes.
[[nodiscard]] constexpr std::size_t size_of(DType dtype) noexcept {
  constexpr std::array<std::uint8_t, all_dtypes.size()> sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16, 1, 1};
  return sizes[static_cast<std::size_t>(dtype)];
}

/// The dtype of an operation's result on tensors of these two dtypes.
[[nodiscard]] NUMCORE_API DType promote_types(DType a, DType b) noexcept;

/// The dtype's name: "bool", "i8" ... "f8e5m2".
[[nodiscard]] NUMCORE_API std::string_view to_string(DType dtype) noexcept;

/// The dtype of that name; an unknown name is a `dtype` error.
[[nodiscard]] NUMCORE_API DType parse_dtype(std::string_view name);

NUMCORE_API std::ostream& operator<<(std::ostream& stream, DType dtype);

/// The bit pattern of a float that C++20 has no type for. It carries data in and out unchanged.
template <DType Format>
struct FloatBits {
  std::conditional_t<size_of(Format) == 1, std::uint8_t, std::uint16_t> bits;

  friend bool operator==(FloatBits, FloatBits) = default;
};

namespace detail {

template <class T>
struct DTypeOf;
template <DType Value>
using DTypeConstant = std::integral_constant<DType, Value>;
template <class T>
constexpr DType integer_dtype() {
  if (std::is_same_v<T, bool>) return bool_;
  if (std::is_signed_v<T>) return sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64;
  return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
}
template <std::integral T>
requires(sizeof(T) <= 8 && !std::same_as<T, char>) struct DTypeOf<T> : DTypeConstant<integer_dtype<T>()> {
};
template <>
struct DTypeOf<float> : DTypeConstant<f32> {};
template <>
struct DTypeOf<double> : DTypeConstant<f64> {};
template <>
struct DTypeOf<std::complex<float>> : DTypeConstant<c64> {};
template <>
struct DTypeOf<std::complex<double>> : DTypeConstant<c128> {};
template <DType Format>
struct DTypeOf<FloatBits<Format>> : DTypeConstant<Format> {};

}  // namespace detail

/// A C++ type that has a dtype.
template <class T>
concept Element = requires {
  detail::DTypeOf<std::remove_cv_t<T>>::value;
};

/// The dtype that `T` stands for.
template <Element T>
inline constexpr DType dtype_of = detail::DTypeOf<std::remove_cv_t<T>>::value;

}  // namespace numcore

// The dtype rules that operations and backends share.
#pragma once

#include <cstdint>
#include <optional>

#include "numcore/dtype.hpp"

namespace numcore {

/// The kinds of number, each able to hold those before it.
enum class NumberKind : std::uint8_t { boolean, integer, real, complex };

[[nodiscard]] constexpr NumberKind kind_of(DType dtype) noexcept {
  if (dtype == bool_) return NumberKind::boolean;
  if (is_integer(dtype)) return NumberKind::integer;
  return is_complex(dtype) ? NumberKind::complex : NumberKind::real;
}

/// `size_of`, signed for arithmetic with strides.
[[nodiscard]] constexpr std::int64_t element_bytes(DType dtype) noexcept {
  return static_cast<std::int64_t>(size_of(dtype));
}

/// The type that arithmetic on `dtype` is done in: one of i32, u32, i64, u64, f32, f64, c64 and c128.
[[nodiscard]] constexpr DType compute_type(DType dtype) noexcept {
  if (size_of(dtype) >= 4) return dtype;
  return is_float(dtype) ? f32 : i32;
}

/// The dtype of a complex dtype's parts; any other dtype itself.
[[nodiscard]] constexpr DType part_type(DType dtype) noexcept {
  if (dtype == c64) return f32;
  return dtype == c128 ? f64 : dtype;
}

/// The dtype of a result that cannot be an integer: f64 for 64-bit integers, f32 for others, else `dtype`.
[[nodiscard]] constexpr DType inexact_type(DType dtype) noexcept {
  if (kind_of(dtype) >= NumberKind::real) return dtype;
  return size_of(dtype) == 8 ? f64 : f32;
}

/// The dtype that any number of tensors promote to, in whatever order they come.
class Promotion {
 public:
  void add(DType dtype) noexcept {
    // Kept apart, or the f64 that i8 and u64 promote to would outrank an f16.
    std::optional<DType>& group = kind_of(dtype) >= NumberKind::real ? inexact_ : exact_;
    group = group ? promote_types(*group, dtype) : dtype;
  }

  /// Nothing before the first tensor.
  [[nodiscard]] std::optional<DType> result() const noexcept { return inexact_ ? inexact_ : exact_; }

 private:
  std::optional<DType> exact_;
  std::optional<DType> inexact_;
};

/// A number that was cast to `DType` and names none is a `dtype` error.
void require_valid(std::string_view operation, DType dtype);

/// The dtype of a result from a tensor of `dtype` and a plain number of this kind.
[[nodiscard]] DType promote_with_number(DType dtype, NumberKind number) noexcept;

}  // namespace numcore

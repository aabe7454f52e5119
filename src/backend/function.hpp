// The table of scalar functions, kernels/math/functions.def, as the host sees it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/dtype.hpp"

namespace numcore {

enum class Function : std::uint8_t {
#define ROW(name, arity, types, result) name,
#include "math/functions.def"
};

/// The `types` column, as a mask of integer, real and complex, with the tier above those three bits.
enum class FunctionTypes : std::uint8_t {
  INTEGER = 1,
  REAL = 2,
  ORDERED = 3,
  COMPLEX = 4,
  INEXACT = 6,
  ALL = 7,
  SPECIAL = 8 | REAL,
  ITERATIVE = 16 | REAL,
  ITERATIVE_COMPLEX = 16 | COMPLEX,
};
/// How much of kernels/math/ a body needs. special/special.h has the same numbers.
enum class FunctionTier : std::uint8_t { elementary, special, iterative };
/// The `result` column.
enum class FunctionResult : std::uint8_t { SAME, NUMBER, SIGNED, PART, BOOL };

struct FunctionRow {
  const char* name;
  const char* body;  ///< Its name in kernels/math/.
  int arity;
  FunctionTypes types;
  FunctionResult result;

  [[nodiscard]] constexpr FunctionTier tier() const noexcept {
    return static_cast<FunctionTier>(static_cast<int>(types) >> 3);
  }

  /// Whether there is a body for the compute type of `dtype`.
  [[nodiscard]] constexpr bool takes(DType dtype) const noexcept {
    const int wanted = is_complex(dtype) ? 4 : is_float(dtype) ? 2 : 1;
    return (static_cast<int>(types) & wanted) != 0 && (tier() != FunctionTier::iterative || part_type(dtype) == f64);
  }

  /// The type that the body for the type `compute` returns.
  [[nodiscard]] constexpr DType returns(DType compute) const noexcept {
    if (result == FunctionResult::BOOL) return bool_;
    return result == FunctionResult::PART ? part_type(compute) : compute;
  }
};

inline constexpr std::array function_table{
#define ROW(name, arity, types, result) \
  FunctionRow{#name, "nc_" #name, arity, FunctionTypes::types, FunctionResult::result},
#include "math/functions.def"
};

[[nodiscard]] constexpr const FunctionRow& row_of(Function function) noexcept {
  return function_table[static_cast<std::size_t>(function)];
}

}  // namespace numcore

// The functions that a scalar expression can call.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore::custom {

/// A public operation that applies nothing but `Map`s.
struct Builtin {
  std::string_view name;
  std::size_t arity;
  bool starts_with_tensor;  ///< Whether a plain number will not do as its first argument.
  Tensor (*call)(std::span<const Operand> arguments);
  bool is_cast = false;  ///< Whether it gives even a plain number a dtype.
};

/// Null if there is none of that name. The name of a dtype converts to it.
[[nodiscard]] const Builtin* find_builtin(std::string_view name);

/// `astype`, for a number too.
[[nodiscard]] Tensor cast(const Operand& x, DType dtype);

}  // namespace numcore::custom

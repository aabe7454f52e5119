// C++ operators as short names for elementwise operations. `*` is elementwise; the matrix product is `matmul`.
#pragma once

#include <concepts>

#include "numcore/elementwise.hpp"

namespace numcore {

/// Two operands of which at least one is a tensor.
template <class A, class B>
concept TensorOperands = std::convertible_to<A, Operand> && std::convertible_to<B, Operand> &&
    (std::same_as<A, Tensor> || std::same_as<B, Tensor>);

#define NUMCORE_OPERATOR(symbol, function) \
  template <class A, class B>              \
  requires TensorOperands<A, B>            \
  [[nodiscard]] Tensor operator symbol(const A& a, const B& b) { return function(a, b); }

NUMCORE_OPERATOR(+, add)
NUMCORE_OPERATOR(-, subtract)
NUMCORE_OPERATOR(*, multiply)
NUMCORE_OPERATOR(/, divide)
NUMCORE_OPERATOR(%, remainder)
NUMCORE_OPERATOR(==, equal)
NUMCORE_OPERATOR(!=, not_equal)
NUMCORE_OPERATOR(<, less)
NUMCORE_OPERATOR(<=, less_equal)
NUMCORE_OPERATOR(>, greater)
NUMCORE_OPERATOR(>=, greater_equal)
NUMCORE_OPERATOR(&, bitwise_and)
NUMCORE_OPERATOR(|, bitwise_or)
NUMCORE_OPERATOR(^, bitwise_xor)

#undef NUMCORE_OPERATOR

[[nodiscard]] inline Tensor operator-(const Tensor& x) { return negative(x); }
[[nodiscard]] inline Tensor operator~(const Tensor& x) { return bitwise_invert(x); }

}  // namespace numcore

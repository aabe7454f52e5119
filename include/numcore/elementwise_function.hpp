// An elementwise function of your own, from one scalar expression. docs/extending.md has the language.
#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore {

struct ElementwiseOptions {
  ByName by_name = {};
  std::string name = "elementwise";  ///< What its error messages start with.
  std::optional<DType> dtype = {};   ///< Of the result; by default what the same operations on tensors would give.
};

/// A function that broadcasts and promotes as the built-in ones do, and makes one pass over memory on any device.
/// It is a cheap handle that threads may share.
///
///     const ElementwiseFunction lerp({"a", "b", "t"}, "a + t * (b - a)");
///     Tensor y = lerp(start, end, 0.25);
class NUMCORE_API ElementwiseFunction {
 public:
  /// Bad grammar is a `syntax` error; an unknown name or a wrong number of arguments to a function, a `value` error.
  ElementwiseFunction(const std::vector<std::string>& parameters, std::string_view expression,
                      const ElementwiseOptions& options = {});
  /// A move copies, so that no handle is ever empty.
  ElementwiseFunction(const ElementwiseFunction&) = default;
  ElementwiseFunction& operator=(const ElementwiseFunction&) = default;
  ~ElementwiseFunction() = default;

  /// A tensor or a plain number for each parameter.
  template <std::convertible_to<Operand>... Arguments>
  [[nodiscard]] Tensor operator()(const Arguments&... arguments) const {
    return call(std::array<Operand, sizeof...(Arguments)>{Operand(arguments)...});
  }
  /// The same, for arguments chosen at run time.
  [[nodiscard]] Tensor call(std::span<const Operand> arguments) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace numcore

// The reference of every elementwise function.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "smoke/element.hpp"

namespace numcore::tool::smoke {

/// The result's dtype, given the one that the operands promote to.
enum class Gives : std::uint8_t {
  same,
  no_bool,  ///< The same, for a function that treats bools apart or refuses them.
  part,     ///< The same, but real for a complex one.
  pair,     ///< The complex dtype with such parts.
  boolean,
};

/// The error allowed, in epsilons.
struct Accuracy {
  double real;
  double complex;
  double vulkan = 0;
};

/// A function without an integer body converts integers to floats. One without another body refuses that kind.
struct Bodies {
  Wide (*integer)(Wide, Wide, Wide) = nullptr;
  Number (*real)(Real, Real, Real) = nullptr;
  Number (*complex)(Number, Number, Number) = nullptr;
};

struct Function {
  std::string_view name;
  int arity;
  Gives gives;
  Accuracy accuracy;
  Bodies bodies;
  /// What errors are relative to, if it is more than the result.
  Real (*scale)(Number, Number, Number) = nullptr;
};

[[nodiscard]] std::span<const Function> functions();

}  // namespace numcore::tool::smoke

// Scalar expressions, with C's operators and precedence.
//
//   function    = {name "=" expression ";"} expression [";"]
//   expression  = binary ["?" expression ":" expression]
//   binary      = unary {operator unary}
//   unary       = ("-" | "+" | "!" | "~") unary | number | name | name "(" arguments ")" | "(" expression ")"
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "custom/builtins.hpp"

namespace numcore::custom {

/// Each node refers only to earlier ones, so evaluating them in order needs no recursion.
struct Expression {
  struct Parameter {
    std::size_t position;
  };
  struct Call {
    const Builtin* function;
    std::array<std::size_t, 3> arguments;
  };
  using Node = std::variant<Parameter, Scalar, Call>;

  std::vector<Node> nodes;
  std::size_t result = 0;
};

[[nodiscard]] Expression parse_expression(std::span<const std::string> parameters, std::string_view text);

}  // namespace numcore::custom

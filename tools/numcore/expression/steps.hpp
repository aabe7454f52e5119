// What the operators, brackets and assignments of an expression do when it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "expression/number.hpp"
#include "expression/program.hpp"

namespace numcore::tool {

/// Two plain numbers give a plain number; anything else goes to the registry's `function`.
[[nodiscard]] Step operator_step(Operator operation, std::string_view function);
/// Unary minus, likewise.
[[nodiscard]] Step negation_step();

/// The list of its operands.
[[nodiscard]] Step list_step();
/// Item `index` of a list that must have `count` of them, for `q, r = ...`.
[[nodiscard]] Step unpack_step(std::size_t index, std::size_t count);

/// How one entry between square brackets is written.
enum class SubscriptForm : std::uint8_t {
  single,    ///< One operand: an integer, or None.
  slice,     ///< Three operands, each an integer or None.
  ellipsis,  ///< No operand.
};

/// A view of a tensor, or an item of a list. That is the first operand; those of `forms` follow.
[[nodiscard]] Step subscript_step(std::vector<SubscriptForm> forms);

}  // namespace numcore::tool

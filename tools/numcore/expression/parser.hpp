// The expression language: a small subset of Python over the operations of the registry.
//
//   program     = statement {";" statement}
//   statement   = [name {"," name} "="] comparison {"," comparison}
//   comparison  = sum [("==" | "!=" | "<" | "<=" | ">" | ">=") sum]
//   sum         = product {("+" | "-") product}
//   product     = unary {("*" | "/" | "@") unary}
//   unary       = "-" unary | indexed ["**" unary]
//   indexed     = atom {"[" subscript {"," subscript} "]"}
//   subscript   = "..." | comparison | [comparison] ":" [comparison] [":" [comparison]]
//   atom        = number | string | name | name "(" arguments ")" | "(" items ")" | "[" items "]"
#pragma once

#include <string_view>

#include "expression/program.hpp"

namespace numcore::tool {

/// The program that gives the value of the last statement. Bad grammar is a `syntax` error; an unknown name, or
/// arguments that do not match a signature, a `value` error.
[[nodiscard]] Program parse(std::string_view source, const Variables& variables = {});

/// Runs `source` once, and returns `variables` with all that it assigned.
[[nodiscard]] Variables run_statements(std::string_view source, const Variables& variables);

}  // namespace numcore::tool

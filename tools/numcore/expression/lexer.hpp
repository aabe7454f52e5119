// An expression's text as tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace numcore::tool {

enum class TokenKind : std::uint8_t { name, number, string, symbol, end };

struct Token {
  TokenKind kind;
  /// A part of the source. A string keeps its quotes, and a name its dots; but a line break that ends a statement is
  /// ";".
  std::string_view text;
  std::size_t position;
};

/// The tokens of `source`, the last of them an `end`.
[[nodiscard]] std::vector<Token> tokenize(std::string_view source);

/// Whether `text` could be the name of a variable.
[[nodiscard]] bool is_identifier(std::string_view text);

/// Throws a `syntax` error that quotes `source` from `position`.
[[noreturn]] void fail_syntax(std::string_view source, std::size_t position, std::string_view problem);

}  // namespace numcore::tool

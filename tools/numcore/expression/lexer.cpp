#include "expression/lexer.hpp"

#include <algorithm>
#include <array>

#include "text.hpp"

namespace numcore::tool {
namespace {

/// Longer symbols come before those that they start with.
constexpr auto symbols = std::to_array<std::string_view>(
    {"...", "**", "==", "!=", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "@", "(", ")", "[", "]", ",", ":", ";"});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return is_letter(c) || is_digit(c); }

/// The length of the name or number that starts `rest`. A malformed number is taken whole, and refused when it is read.
std::size_t word_length(std::string_view rest, bool is_number) {
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool exponent_sign =
        is_number && (c == '+' || c == '-') && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    if (!continues_name(c) && c != '.' && !exponent_sign) break;
  }
  return length;
}

Token read_token(std::string_view source, std::size_t position) {
  const std::string_view rest = source.substr(position);
  const auto token = [&](TokenKind kind, std::size_t length) { return Token{kind, rest.substr(0, length), position}; };
  if (is_letter(rest[0])) return token(TokenKind::name, word_length(rest, false));
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return token(TokenKind::number, word_length(rest, true));
  }
  if (rest[0] == '\'' || rest[0] == '"') {
    const std::size_t close = rest.find(rest[0], 1);
    if (close == std::string_view::npos) fail_syntax(source, position, "this string has no closing quote");
    return token(TokenKind::string, close + 1);
  }
  const auto* symbol = std::ranges::find_if(symbols, [&](std::string_view known) { return rest.starts_with(known); });
  if (symbol == symbols.end())
    fail_syntax(source, position, "this character has no meaning; the operators are + - * / @ ** and comparisons");
  return token(TokenKind::symbol, symbol->size());
}

}  // namespace

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  std::ptrdiff_t open_brackets = 0;
  for (std::size_t position = 0; position < source.size();) {
    const char c = source[position];
    if (c == '\n' && open_brackets == 0) tokens.push_back({TokenKind::symbol, ";", position});
    if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
      ++position;
      continue;
    }
    if (c == '(' || c == '[') ++open_brackets;
    if (c == ')' || c == ']') --open_brackets;
    position += tokens.emplace_back(read_token(source, position)).text.size();
  }
  tokens.push_back({TokenKind::end, "", source.size()});
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, continues_name);
}

void fail_syntax(std::string_view source, std::size_t position, std::string_view problem) {
  constexpr std::size_t quoted_length = 24;
  const std::string_view rest = source.substr(position);
  if (rest.empty()) fail(ErrorKind::syntax, "at the end of the expression: ", problem);
  fail(ErrorKind::syntax, "at character ", position + 1, ", `", rest.substr(0, quoted_length),
       rest.size() > quoted_length ? " ..." : "", "`: ", problem);
}

}  // namespace numcore::tool

#include "registry/signature.hpp"

#include <algorithm>
#include <charconv>

#include "core/format.hpp"

namespace numcore::registry {
namespace {

template <class T>
std::optional<T> parse_number(std::string_view text) {
  T number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

Value parse_default(std::string_view text) {
  if (text == "None") return {};
  if (text == "True" || text == "False") return text == "True";
  if (text.starts_with('\'')) return std::string(text.substr(1, text.size() - 2));
  if (text.starts_with('[')) {  // With no space after its commas, which would end the parameter.
    List items;
    for (std::size_t start = 1, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find(',', start), text.size() - 1);
      items.push_back(parse_default(text.substr(start, end - start)));
    }
    return items;
  }
  if (const auto integer = parse_number<std::int64_t>(text)) return *integer;
  if (const auto real = parse_number<double>(text)) return *real;
  fail(ErrorKind::syntax, "registry: {} cannot be a default in a signature", text);
}

Parameter parse_parameter(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, equals), parse_default(text.substr(equals + 1))};
}

}  // namespace

Signature parse_signature(std::string_view text) {
  constexpr std::string_view separator = ", ";
  const std::size_t open = text.find('(');
  Signature signature{.text = text, .name = text.substr(0, open), .parameters = {}};
  const std::size_t close = text.size() - 1;
  for (std::size_t start = open + 1; start < close;) {
    const std::size_t end = std::min(text.find(separator, start), close);
    signature.parameters.push_back(parse_parameter(text.substr(start, end - start)));
    start = end + separator.size();
  }
  return signature;
}

}  // namespace numcore::registry

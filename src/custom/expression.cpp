#include "custom/expression.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <numbers>
#include <utility>

#include "core/format.hpp"

namespace numcore::custom {
namespace {

constexpr std::size_t most_nodes = 512;
constexpr int deepest = 100;

struct Operator {
  std::string_view symbol;
  std::string_view function;
  int precedence;
};

/// The precedence of < and its like.
constexpr int ordering = 7;

/// A symbol comes before those that it starts with.
constexpr auto binary_operators = std::to_array<Operator>({{"||", "logical_or", 1},
                                                           {"&&", "logical_and", 2},
                                                           {"|", "bitwise_or", 3},
                                                           {"^", "bitwise_xor", 4},
                                                           {"&", "bitwise_and", 5},
                                                           {"==", "equal", 6},
                                                           {"!=", "not_equal", 6},
                                                           {"<<", "left_shift", 8},
                                                           {">>", "right_shift", 8},
                                                           {"<=", "less_equal", 7},
                                                           {">=", "greater_equal", 7},
                                                           {"<", "less", 7},
                                                           {">", "greater", 7},
                                                           {"+", "add", 9},
                                                           {"-", "subtract", 9},
                                                           {"*", "multiply", 10},
                                                           {"/", "divide", 10},
                                                           {"%", "remainder", 10}});
constexpr auto unary_operators =
    std::to_array<Operator>({{"-", "negative", 0}, {"!", "logical_not", 0}, {"~", "bitwise_invert", 0}});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool continues_name(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::string_view leading_name(std::string_view text) {
  if (text.empty() || is_digit(text[0])) return {};
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, continues_name) - text.begin()));
}

std::optional<Scalar> named_number(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "inf") return std::numeric_limits<double>::infinity();
  if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (name == "true" || name == "false") return name == "true";
  return std::nullopt;
}

class Parser {
 public:
  Parser(std::span<const std::string> parameters, std::string_view text) : text_(text), rest_(text) {
    for (std::size_t position = 0; position < parameters.size(); ++position) {
      const std::string& name = parameters[position];
      if (name.empty() || leading_name(name) != name) fail(ErrorKind::value, "'{}' cannot be a parameter's name", name);
      if (!names_.emplace(name, add(Expression::Parameter{position})).second) {
        fail(ErrorKind::value, "two parameters are named '{}'", name);
      }
    }
    advance(0);
  }

  Expression parse() && {
    while (take_definition()) expect(";");
    expression_.result = expression();
    take(";");
    if (!rest_.empty()) refuse(ErrorKind::syntax, "an operator or the end should come here");
    return std::move(expression_);
  }

 private:
  bool take_definition() {
    const std::string_view start = rest_;
    const std::string_view name = leading_name(rest_);
    advance(name.size());
    if (name.empty() || rest_.starts_with("==") || !take("=")) {
      rest_ = start;
      return false;
    }
    const std::size_t value = expression();
    names_[name] = value;
    return true;
  }

  std::size_t expression() {
    descend();
    std::size_t value = binary(1);
    if (take("?")) {
      const std::size_t chosen = expression();
      expect(":");
      value = add_call("where", {value, chosen, expression()});
    }
    --depth_;
    return value;
  }

  std::size_t binary(int weakest) {
    std::size_t left = unary();
    for (int previous = 0;;) {
      if (rest_.starts_with("**")) refuse(ErrorKind::syntax, "a power is written pow(a, b)");
      const auto* found =
          std::ranges::find_if(binary_operators, [&](const Operator& one) { return rest_.starts_with(one.symbol); });
      if (found == binary_operators.end() || found->precedence < weakest) return left;
      if (std::exchange(previous, found->precedence) == ordering && found->precedence == ordering) {
        refuse(ErrorKind::syntax, "comparisons do not chain; join them with &&");
      }
      advance(found->symbol.size());
      left = add_call(found->function, {left, binary(found->precedence + 1)});
    }
  }

  std::size_t unary() {
    while (take("+")) {
    }
    for (const Operator& one : unary_operators) {
      if (!take(one.symbol)) continue;
      descend();
      const std::size_t operand = unary();
      --depth_;
      return add_call(one.function, {operand});
    }
    if (take("(")) {
      const std::size_t inner = expression();
      expect(")");
      return inner;
    }
    if (!rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '.')) return add(number());
    return name_or_call();
  }

  std::size_t name_or_call() {
    const std::string_view start = rest_;
    const std::string_view name = leading_name(rest_);
    if (name.empty()) refuse(ErrorKind::syntax, "a number, a name or a bracket should come here");
    advance(name.size());
    if (!take("(")) {
      if (const auto known = names_.find(name); known != names_.end()) return known->second;
      if (const auto value = named_number(name)) return add(*value);
      rest_ = start;
      refuse(ErrorKind::value, format("'{}' is neither a parameter nor defined before", name));
    }
    std::vector<std::size_t> arguments{expression()};
    while (take(",")) arguments.push_back(expression());
    expect(")");
    const Builtin* function = find_builtin(name);
    if (function != nullptr && function->arity == arguments.size()) return add_call(name, arguments);
    rest_ = start;
    refuse(ErrorKind::value, function == nullptr
                                 ? format("there is no elementwise function '{}'", name)
                                 : format("{} takes {} arguments, not {}", name, function->arity, arguments.size()));
  }

  Scalar number() {
    const char* const end = rest_.data() + rest_.size();
    const bool is_hexadecimal = rest_.starts_with("0x") || rest_.starts_with("0X");
    std::uint64_t whole = 0;
    double real = 0;
    const auto as_whole =
        std::from_chars(rest_.data() + (is_hexadecimal ? 2 : 0), end, whole, is_hexadecimal ? 16 : 10);
    const auto as_real = std::from_chars(rest_.data(), end, real);
    const bool is_real = !is_hexadecimal && as_real.ptr > as_whole.ptr;
    auto [stop, error] = is_real ? as_real : as_whole;
    if (is_real && stop != end && *stop == 'f') ++stop;
    if (!is_real && !is_hexadecimal && rest_[0] == '0' && stop > rest_.data() + 1)
      refuse(ErrorKind::syntax, "C would read this in octal; drop the 0");
    if (error == std::errc::result_out_of_range) refuse(ErrorKind::syntax, "this number is out of range");
    if (error != std::errc() || (stop != end && (continues_name(*stop) || *stop == '.'))) {
      refuse(ErrorKind::syntax, "this is not a number");
    }
    advance(static_cast<std::size_t>(stop - rest_.data()));
    return is_real ? Scalar(real) : Scalar(whole);
  }

  std::size_t add(const Expression::Node& node) {
    if (expression_.nodes.size() == most_nodes)
      fail(ErrorKind::value, "the expression has more than {} terms", most_nodes);
    expression_.nodes.push_back(node);
    return expression_.nodes.size() - 1;
  }

  std::size_t add_call(std::string_view function, const std::vector<std::size_t>& arguments) {
    Expression::Call call{find_builtin(function), {}};
    std::ranges::copy(arguments, call.arguments.begin());
    return add(call);
  }

  void descend() {
    if (++depth_ > deepest) refuse(ErrorKind::syntax, format("this is nested more than {} deep", deepest));
  }

  /// Passes over `length` characters and the space after them.
  void advance(std::size_t length) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n", length), rest_.size()));
  }

  bool take(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    advance(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse(ErrorKind::syntax, format("'{}' should come here", symbol));
  }

  [[noreturn]] void refuse(ErrorKind kind, std::string_view problem) const {
    if (rest_.empty()) fail(kind, "at the end of the expression: {}", problem);
    fail(kind, "at character {}, `{}`: {}", text_.size() - rest_.size() + 1, rest_.substr(0, 24), problem);
  }

  std::string_view text_;
  std::string_view rest_;
  std::map<std::string_view, std::size_t> names_;
  Expression expression_;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::span<const std::string> parameters, std::string_view text) {
  return Parser(parameters, text).parse();
}

}  // namespace numcore::custom

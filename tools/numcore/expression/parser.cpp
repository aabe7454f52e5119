#include "expression/parser.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>
#include <optional>

#include "expression/lexer.hpp"
#include "expression/steps.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

/// The parser recurses once for each bracket, minus or power, so this bounds its stack.
constexpr int deepest_nesting = 100;

enum class Precedence : std::uint8_t { comparison, sum, product, power };

struct Infix {
  std::string_view symbol;
  Precedence precedence;
  Operator operation;
  std::string_view function;
};

constexpr auto infixes = std::to_array<Infix>({
    {"==", Precedence::comparison, Operator::equal, "equal"},
    {"!=", Precedence::comparison, Operator::not_equal, "not_equal"},
    {"<", Precedence::comparison, Operator::less, "less"},
    {"<=", Precedence::comparison, Operator::less_equal, "less_equal"},
    {">", Precedence::comparison, Operator::greater, "greater"},
    {">=", Precedence::comparison, Operator::greater_equal, "greater_equal"},
    {"+", Precedence::sum, Operator::add, "add"},
    {"-", Precedence::sum, Operator::subtract, "subtract"},
    {"*", Precedence::product, Operator::multiply, "multiply"},
    {"/", Precedence::product, Operator::divide, "divide"},
    {"@", Precedence::product, Operator::matmul, "matmul"},
    {"**", Precedence::power, Operator::pow, "pow"},
});

std::optional<Value> keyword_value(std::string_view name) {
  if (name == "None") return Value();
  if (name == "True" || name == "False") return name == "True";
  return std::nullopt;
}

/// Recursive descent, which emits each step as soon as its operands are parsed.
class Parser {
 public:
  using Names = std::map<std::string_view, Slot>;

  Parser(std::string_view source, const Variables& variables) : source_(source), tokens_(tokenize(source)) {
    for (const auto& [name, value] : variables) names_[name] = program_.constant(value);
  }

  /// The slot of the last statement's value, if there is a statement.
  std::optional<Slot> statements() {
    std::optional<Slot> last;
    while (peek().kind != TokenKind::end) {
      if (accept(";")) continue;
      last = statement();
      if (peek().kind != TokenKind::end && !accept(";")) refuse("expected an operator or ';'");
    }
    return last;
  }

  [[nodiscard]] const Names& names() const noexcept { return names_; }
  Slot list(std::span<const Slot> items) { return fold(list_step(), items); }

  Program finish(Slot result) && {
    program_.finish(result);
    return std::move(program_);
  }

 private:
  Slot statement() {
    const std::vector<std::string_view> targets = assignment_targets();
    const Slot value = tuple();
    for (std::size_t i = 0; i < targets.size(); ++i) {
      names_[targets[i]] = targets.size() == 1 ? value : fold(unpack_step(i, targets.size()), std::array{value});
    }
    return value;
  }

  std::vector<std::string_view> assignment_targets() {
    std::vector<std::string_view> targets;
    for (std::size_t ahead = 0; is_identifier(peek(ahead).text) && !keyword_value(peek(ahead).text); ahead += 2) {
      targets.push_back(peek(ahead).text);
      if (peek(ahead + 1).text == "=") {
        next_ += ahead + 2;
        return targets;
      }
      if (peek(ahead + 1).text != ",") break;
    }
    return {};
  }

  /// One value, or with a comma the list of several.
  Slot tuple() {
    std::vector items{comparison()};
    if (peek().text != ",") return items.front();
    while (accept(",") && !at_boundary()) items.push_back(comparison());
    return list(items);
  }

  Slot comparison() {
    const Slot left = sum();
    const Infix* infix = accept(Precedence::comparison);
    if (infix == nullptr) return left;
    const Slot result = apply(*infix, left, sum());
    if (upcoming(Precedence::comparison) != nullptr) refuse("comparisons do not chain; use logical_and(a < b, b < c)");
    return result;
  }

  Slot sum() { return chain(Precedence::sum, &Parser::product); }
  Slot product() { return chain(Precedence::product, &Parser::unary); }

  Slot chain(Precedence precedence, Slot (Parser::*operand)()) {
    Slot left = (this->*operand)();
    while (const Infix* infix = accept(precedence)) left = apply(*infix, left, (this->*operand)());
    return left;
  }

  Slot unary() {
    if (++nesting_ > deepest_nesting) refuse(text("the expression nests more than ", deepest_nesting, " deep"));
    Slot result = accept("-") ? fold(negation_step(), std::array{unary()}) : indexed();
    if (const Infix* infix = accept(Precedence::power)) result = apply(*infix, result, unary());
    --nesting_;
    return result;
  }

  Slot indexed() {
    Slot target = atom();
    while (accept("[")) {
      if (peek().text == "]") refuse("expected an index");
      std::vector operands{target};
      std::vector<SubscriptForm> forms;
      separated("]", [&] { forms.push_back(subscript(operands)); });
      target = fold(subscript_step(std::move(forms)), operands);
    }
    return target;
  }

  SubscriptForm subscript(std::vector<Slot>& operands) {
    if (accept("...")) return SubscriptForm::ellipsis;
    const auto bound = [&] { return peek().text == ":" || at_boundary() ? program_.constant({}) : comparison(); };
    operands.push_back(peek().text == ":" ? bound() : comparison());
    if (!accept(":")) return SubscriptForm::single;
    operands.push_back(bound());
    operands.push_back(accept(":") ? bound() : program_.constant({}));
    return SubscriptForm::slice;
  }

  Slot atom() {
    const Token token = peek();
    if (accept("(")) {
      const Slot inner = peek().text == ")" ? list({}) : tuple();
      if (!accept(")")) refuse("expected ')'");
      return inner;
    }
    if (accept("[")) {
      std::vector<Slot> items;
      separated("]", [&] { items.push_back(comparison()); });
      return list(items);
    }
    if (token.kind == TokenKind::symbol || token.kind == TokenKind::end) refuse("expected a value");
    ++next_;
    if (token.kind == TokenKind::name) return accept("(") ? call(token.text) : variable(token.text);
    if (token.kind == TokenKind::string)
      return program_.constant(std::string(token.text.substr(1, token.text.size() - 2)));
    const std::optional<Scalar> number = parse_number(token.text);
    if (!number) fail_syntax(source_, token.position, "this is not a number");
    return program_.constant(*number);
  }

  Slot variable(std::string_view name) {
    if (const std::optional<Value> value = keyword_value(name)) return program_.constant(*value);
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    if (name == "inf") return program_.constant(std::numeric_limits<double>::infinity());
    if (name == "nan") return program_.constant(std::numeric_limits<double>::quiet_NaN());
    if (name == "pi") return program_.constant(std::numbers::pi);
    if (!is_identifier(name)) fail(ErrorKind::value, "'", name, "' has no value: there are no attributes, only calls");
    fail(ErrorKind::value, "'", name, "' has no value; assign it first, or give it as an input: ", name, "=FILE");
  }

  Slot call(std::string_view name) {
    std::vector<Slot> arguments;
    std::vector<std::string> keywords;
    separated(")", [&] {
      if (peek().kind == TokenKind::name && peek(1).text == "=") {
        keywords.emplace_back(peek().text);
        next_ += 2;
      } else if (!keywords.empty()) {
        refuse("a positional argument cannot follow a keyword argument");
      }
      arguments.push_back(comparison());
    });
    if (name == "grad") {
      if (arguments.size() != 2 || !keywords.empty())
        fail(ErrorKind::value, "grad: takes two arguments, as in grad(y, x)");
      if (std::ranges::none_of(names_, [&](const auto& one) { return one.second == arguments[1]; })) {
        fail(ErrorKind::value, "grad: the second argument must be a name, of an input or of an earlier statement");
      }
      return program_.emit_gradient(arguments[0], arguments[1]);
    }
    return program_.emit(registry::Call(registry::find(name), arguments.size() - keywords.size(), keywords), arguments);
  }

  /// Items between commas, up to and including `close`.
  template <class Item>
  void separated(std::string_view close, Item item) {
    while (!accept(close)) {
      item();
      if (!accept(",") && peek().text != close) refuse(text("expected ',' or '", close, "'"));
    }
  }

  Slot apply(const Infix& infix, Slot left, Slot right) {
    return fold(operator_step(infix.operation, infix.function), std::array{left, right});
  }

  /// Runs the step now if it only spells a literal, as in `[2 * 512, -1]`. Work on tensors is never done ahead.
  Slot fold(Step step, std::span<const Slot> inputs) {
    std::vector<const Value*> operands;
    for (const Slot input : inputs) {
      const Value* value = program_.known(input);
      if (value == nullptr || value->get_if<Scalar>() == nullptr) return program_.emit(std::move(step), inputs);
      operands.push_back(value);
    }
    return program_.constant(step(operands));
  }

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  [[nodiscard]] bool at_boundary() const {
    const std::string_view next = peek().text;
    return next.empty() || next == "," || next == ";" || next == ")" || next == "]";
  }

  bool accept(std::string_view symbol) {
    if (peek().text != symbol) return false;
    ++next_;
    return true;
  }

  [[nodiscard]] const Infix* upcoming(Precedence precedence) const {
    const auto* found = std::ranges::find(infixes, peek().text, &Infix::symbol);
    return found != infixes.end() && found->precedence == precedence ? found : nullptr;
  }

  const Infix* accept(Precedence precedence) {
    const Infix* infix = upcoming(precedence);
    if (infix != nullptr) ++next_;
    return infix;
  }

  [[noreturn]] void refuse(std::string_view problem) const { fail_syntax(source_, peek().position, problem); }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int nesting_ = 0;
  Names names_;
  Program program_;
};

}  // namespace

Program parse(std::string_view source, const Variables& variables) {
  Parser parser(source, variables);
  const std::optional<Slot> result = parser.statements();
  if (!result) fail(ErrorKind::syntax, "the expression is empty");
  return std::move(parser).finish(*result);
}

Variables run_statements(std::string_view source, const Variables& variables) {
  Parser parser(source, variables);
  parser.statements();
  const Parser::Names names = parser.names();
  std::vector<Slot> slots;
  for (const auto& [name, slot] : names) slots.push_back(slot);
  const Slot all = parser.list(slots);
  const Value values = std::move(parser).finish(all).run();
  Variables assigned;
  for (const auto& [name, slot] : names) assigned.emplace(name, values.get_if<List>()->at(assigned.size()));
  return assigned;
}

}  // namespace numcore::tool

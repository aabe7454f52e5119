// Einstein summation: read the labels, then contract the operands in pairs.

#include <algorithm>
#include <array>
#include <optional>

#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/contraction.hpp"

namespace numcore {
namespace {

// A letter is its own label. The axes of an ellipsis take the labels just under `max_rank`, so that they line up at
// the back as in broadcasting, and sort before the letters as NumPy's implicit output has them.
constexpr std::int64_t label_limit = 128;
using PerLabel = std::array<std::int64_t, label_limit>;

constexpr std::size_t most_operands = 64;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// The subscripts of one operand, or of the output.
struct Subscripts {
  Dims letters;
  std::optional<int> ellipsis_at;

  [[nodiscard]] Dims labels(int ellipsis_rank) const {
    Dims all = letters;
    for (int i = 1; ellipsis_at && i <= ellipsis_rank; ++i) all.insert(*ellipsis_at, max_rank - i);
    return all;
  }
};

Subscripts parse_subscripts(std::string_view spec, std::string_view text) {
  Subscripts subscripts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_letter(text[at])) {
      subscripts.letters.push_back(text[at]);
    } else if (text.substr(at, 3) == "..." && !subscripts.ellipsis_at) {
      subscripts.ellipsis_at = subscripts.letters.size();
      at += 2;
    } else if (text[at] != ' ') {
      fail(ErrorKind::syntax, "einsum: '{}' in '{}' must be letters with at most one '...'", text, spec);
    }
  }
  return subscripts;
}

/// The labels of each operand and of the output, and the extent of each label.
struct Equation {
  std::vector<Dims> inputs;
  Dims output;
  PerLabel extents{};
};

void read_inputs(Equation& equation, std::string_view spec, std::string_view text, const Tensors& xs) {
  const auto count = static_cast<std::size_t>(std::ranges::count(text, ',')) + 1;
  if (count != xs.size())
    fail(ErrorKind::value, "einsum: '{}' names {} operands, and there are {}", spec, count, xs.size());
  equation.extents.fill(1);
  for (const Tensor& x : xs) {
    const std::size_t comma = std::min(text.find(','), text.size());
    const Subscripts subscripts = parse_subscripts(spec, text.substr(0, comma));
    const int spare = x.rank() - subscripts.letters.size();
    if (spare < 0 || (spare > 0 && !subscripts.ellipsis_at)) {
      fail(ErrorKind::shape, "einsum: '{}' does not fit the shape {}", text.substr(0, comma), x.shape());
    }
    text.remove_prefix(std::min(comma + 1, text.size()));
    const Dims& labels = equation.inputs.emplace_back(subscripts.labels(spare));
    for (int axis = 0; axis < x.rank(); ++axis) {
      std::int64_t& known = equation.extents[static_cast<std::size_t>(labels[axis])];
      const std::int64_t extent = x.shape()[axis];
      // An extent of 1 broadcasts between operands, but not along a diagonal within one.
      const std::int64_t first = x.shape()[std::ranges::find(labels, labels[axis]) - labels.begin()];
      if (extent != first || (extent != 1 && known != 1 && extent != known)) {
        fail(ErrorKind::shape, "einsum: in '{}', axis {} of {} must have extent {}", spec, axis, x.shape(),
             extent != first ? first : known);
      }
      if (extent != 1) known = extent;
    }
  }
}

void read_output(Equation& equation, std::string_view spec, std::optional<std::string_view> text) {
  PerLabel uses{};
  for (const Dims& labels : equation.inputs) {
    for (const std::int64_t label : labels) ++uses[static_cast<std::size_t>(label)];
  }
  const auto ellipsis_rank = static_cast<int>(max_rank - std::count(uses.begin(), uses.begin() + max_rank, 0));
  Subscripts subscripts{.letters = {}, .ellipsis_at = 0};
  if (text) subscripts = parse_subscripts(spec, *text);
  for (std::size_t letter = 'A'; !text && letter < uses.size(); ++letter) {
    if (uses[letter] == 1) subscripts.letters.push_back(static_cast<std::int64_t>(letter));
  }
  if (ellipsis_rank > 0 && !subscripts.ellipsis_at)
    fail(ErrorKind::value, "einsum: the output of '{}' needs a '...'", spec);
  for (const std::int64_t letter : subscripts.letters) {
    if (uses[static_cast<std::size_t>(letter)] == 0 || std::ranges::count(subscripts.letters, letter) > 1) {
      fail(ErrorKind::value, "einsum: in '{}', the output's '{}' must appear once there and in some input", spec,
           std::string(1, static_cast<char>(letter)));
    }
  }
  equation.output = subscripts.labels(ellipsis_rank);
}

Equation parse_equation(std::string_view spec, const Tensors& xs) {
  const std::size_t arrow = spec.find("->");
  Equation equation;
  read_inputs(equation, spec, spec.substr(0, arrow), xs);
  read_output(equation, spec, arrow == std::string_view::npos ? std::nullopt : std::optional(spec.substr(arrow + 2)));
  return equation;
}

/// A view with one axis a label: repeats become a diagonal, and axes of extent 1, which broadcast, are dropped.
LabelledTensor distinct_axes(const Tensor& x, const Dims& labels) {
  LabelledTensor term;
  Shape shape;
  Strides strides;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.shape()[axis] == 1) continue;
    if (term.has(labels[axis])) {
      strides[term.axes_of({labels[axis]})[0]] += x.strides()[axis];
    } else {
      term.labels.push_back(labels[axis]);
      shape.push_back(x.shape()[axis]);
      strides.push_back(x.strides()[axis]);
    }
  }
  term.tensor = strided_view(x, shape, strides);
  return term;
}

class Evaluation {
 public:
  Evaluation(std::string_view spec, const Tensors& xs, Precision precision)
      : equation_(parse_equation(spec, xs)), precision_(precision) {
    Promotion promotion;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      require_same_device("einsum", xs.front().device(), xs[i].device());
      promotion.add(xs[i].dtype());
      terms_.push_back(distinct_axes(xs[i], equation_.inputs[i]));
    }
    result_ = xs.size() > 1 ? contraction_type(*promotion.result()) : *promotion.result();
  }

  Tensor run() {
    for (LabelledTensor& term : terms_) sum_lone_labels(term);
    while (terms_.size() > 1) contract_cheapest_pair();
    const LabelledTensor& last = terms_.front();
    Dims order;
    Shape shape;
    for (const std::int64_t label : equation_.output) {
      if (last.has(label)) order.push_back(label);
      shape.push_back(extent_of(label));
    }
    return reshape(transpose(last.tensor, last.axes_of(order)), shape);
  }

 private:
  [[nodiscard]] std::int64_t extent_of(std::int64_t label) const {
    return equation_.extents[static_cast<std::size_t>(label)];
  }

  /// Whether the output, or a term other than these two, has the label.
  [[nodiscard]] bool is_needed(std::int64_t label, const LabelledTensor& a, const LabelledTensor& b) const {
    return std::ranges::count(equation_.output, label) > 0 ||
           std::ranges::any_of(
               terms_, [&](const LabelledTensor& term) { return &term != &a && &term != &b && term.has(label); });
  }

  /// Narrow floats are rounded only by the last step, which leaves one term.
  [[nodiscard]] DType dtype_leaving(std::size_t terms) const {
    return terms > 1 && is_float(result_) ? compute_type(result_) : result_;
  }

  void sum_lone_labels(LabelledTensor& term) const {
    Dims lone;
    Dims kept;
    for (const std::int64_t label : term.labels) (is_needed(label, term, term) ? kept : lone).push_back(label);
    if (lone.empty()) return;
    term = {sum(term.tensor, {.axis = term.axes_of(lone), .dtype = dtype_leaving(terms_.size())}), kept};
  }

  /// The multiplications that contracting two terms takes, less the elements that it consumes.
  [[nodiscard]] double cost_of(const LabelledTensor& a, const LabelledTensor& b) const {
    auto products = static_cast<double>(a.tensor.size());
    for (const std::int64_t label : b.labels) products *= a.has(label) ? 1 : static_cast<double>(extent_of(label));
    return products - static_cast<double>(a.tensor.size() + b.tensor.size());
  }

  void contract_cheapest_pair() {
    auto first = terms_.begin();
    auto second = first + 1;
    for (auto a = terms_.begin(); a != terms_.end(); ++a) {
      for (auto b = a + 1; b != terms_.end(); ++b) {
        if (cost_of(*a, *b) < cost_of(*first, *second)) std::tie(first, second) = std::pair(a, b);
      }
    }
    Dims summed;
    for (const std::int64_t label : first->labels) {
      if (!is_needed(label, *first, *second)) summed.push_back(label);
    }
    *first = contract({"einsum", dtype_leaving(terms_.size() - 1), precision_}, *first, *second, summed);
    terms_.erase(second);
  }

  Equation equation_;
  Precision precision_;
  DType result_{};
  std::vector<LabelledTensor> terms_;
};

}  // namespace

Tensor einsum(std::string_view spec, const Tensors& xs, const MatmulOptions& options) {
  if (xs.empty() || xs.size() > most_operands) {
    fail(ErrorKind::value, "einsum: takes 1 to {} operands, not {}", most_operands, xs.size());
  }
  const Tensor result = Evaluation(spec, xs, options.precision).run();
  return result.shares_storage(xs.front()) ? result.clone() : contiguous(result);
}

}  // namespace numcore

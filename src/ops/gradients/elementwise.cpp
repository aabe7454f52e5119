// The rule of a formula is another formula: its steps, and then their derivatives in reverse.

#include <optional>

#include "ops/apply.hpp"
#include "ops/gradients/derivatives.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

using symbolic::Symbol;
using Source = Fused::Source;

bool is_inexact(DType dtype) { return kind_of(dtype) >= NumberKind::real; }

/// How to compute one input's gradient.
struct Recipe {
  std::size_t input;
  Formula formula;                ///< With no steps, the gradient is the cotangent.
  std::vector<std::size_t> used;  ///< Which of the inputs, the result and the cotangent it reads.
  bool has_rule = true;
};

class Derivation {
 public:
  /// The result is the formula's input number `inputs`, and the cotangent the next.
  Derivation(const Formula& forward, std::size_t inputs, bool may_read_result)
      : formula_(forward), length_(forward.steps.size()), inputs_(inputs), may_read_result_(may_read_result) {}

  /// Sets `culprit` to each function whose derivative it looks up.
  Recipe recipe_for(std::size_t input, Function& culprit) {
    const std::vector<bool> depends = steps_that_depend_on(input);
    std::vector<std::optional<Symbol>> gradients(length_);
    std::optional<Symbol> total;
    gradients.back() = Symbol(formula_, {Source::input, inputs_ + 1}, compute_type(formula_.steps[length_ - 1].result));
    for (std::size_t at = length_; at-- > 0;) {
      const std::optional<Symbol>& g = gradients[at];
      if (!depends[at] || !g) continue;
      const Fused::Step step = formula_.steps[at];
      culprit = step.function;
      const symbolic::Call call = call_of(step, at, *g);
      for (std::size_t i = 0; i < step.used_operands().size(); ++i) {
        const auto [source, index] = step.operands[i];
        if (source == Source::constant || !(source == Source::input ? index == input : depends[index])) continue;
        std::optional<Symbol>& sum = source == Source::input ? total : gradients[index];
        if (const auto part = gradient_of(call, i)) sum = sum ? *sum + *part : *part;
      }
    }
    Recipe recipe{total ? input : Gradients::absent, {}, {}};
    if (total && total->value().source == Source::step)
      recipe.formula = formula_.needed_for(total->value(), recipe.used);
    return recipe;
  }

 private:
  [[nodiscard]] std::vector<bool> steps_that_depend_on(std::size_t input) const {
    std::vector<bool> depends(length_);
    for (std::size_t at = 0; at < length_; ++at) {
      const Fused::Step& step = formula_.steps[at];
      depends[at] = is_inexact(step.result) && std::ranges::any_of(step.used_operands(), [&](Formula::Value value) {
                      return value.source == Source::input ? value.index == input
                                                           : value.source == Source::step && depends[value.index];
                    });
    }
    return depends;
  }

  symbolic::Call call_of(const Fused::Step& step, std::size_t at, const Symbol& g) {
    const auto operand = [&](std::size_t i) {
      return i < step.used_operands().size() ? Symbol(formula_, step.operands[i], step.compute) : Symbol(0);
    };
    // A result that was rounded to a narrower dtype is computed again.
    const DType returned = row_of(step.function).returns(step.compute);
    Formula::Value y{Source::step, at};
    if (step.result != returned) {
      y = formula_.add(Fused::Step{step.function, step.compute, returned, step.operands});
    } else if (at + 1 == length_ && may_read_result_) {
      y = {Source::input, inputs_};
    }
    return {
        step.function, operand(0), operand(1), operand(2), {formula_, y, returned}, is_complex(returned) ? g : real(g)};
  }

  Formula formula_;
  std::size_t length_;
  std::size_t inputs_;
  bool may_read_result_;
};

Tensor run(const Recipe& recipe, std::span<const Saved> saved, const Tensor& g) {
  if (!recipe.has_rule) fail_without_rule();
  if (recipe.formula.steps.empty()) return g;
  Tensors inputs;
  for (const std::size_t used : recipe.used) inputs.push_back(used < saved.size() ? *saved[used] : g);
  Tensor out = new_tensor("gradient", g.shape(), recipe.formula.steps.back().result, g.device());
  recipe.formula.apply_to(inputs, out);
  return out;
}

/// `x` may be undefined if `y` is not.
Tensor unary_gradient(Function function, const Tensor& x, const Tensor& y, const Tensor& g) {
  const DType compute = compute_type(g.dtype());
  const Formula formula{{{function, compute, compute, {{{Source::input, 0}}}}}, {}};
  Recipe recipe = Derivation(formula, 1, y.defined()).recipe_for(0, function);
  if (!recipe.formula.steps.empty()) recipe.formula.steps.back().result = g.dtype();
  return run(recipe, std::array<Saved, 2>{x, y}, g);
}

}  // namespace

Rule formula_rule(const Formula& formula, std::span<const Tensor> inputs, const Saved& result, const Wanted& wanted,
                  const Shape& shape) {
  Derivation derivation(formula, inputs.size(), static_cast<bool>(result));
  std::string name = row_of(formula.steps.back().function).name;
  std::vector<Recipe> recipes;
  std::vector<Saved> saved(inputs.size() + 1);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!wanted[input]) continue;
    Function culprit{};
    try {
      recipes.push_back(derivation.recipe_for(input, culprit));
    } catch (const Error&) {
      name = row_of(culprit).name;
      recipes.push_back({input, {}, {}, false});
    }
    for (const std::size_t used : recipes.back().used) {
      if (used < saved.size()) saved[used] = used < inputs.size() ? inputs[used] : result;
    }
    if (std::vector<Fused::Step>& steps = recipes.back().formula.steps; !steps.empty()) {
      // A gradient that is still to be summed keeps its precision until then.
      const bool is_final =
          inputs[input].shape() == shape && is_complex(inputs[input].dtype()) == is_complex(steps.back().result);
      if (is_final) steps.back().result = inputs[input].dtype();
    }
  }
  return {name,
          [recipes = std::move(recipes), saved = std::move(saved)](std::span<const Tensor> g, Gradients& gradients) {
            for (const Recipe& recipe : recipes) {
              if (!gradients.wants(recipe.input)) continue;
              gradients.set(recipe.input, run(recipe, saved, g[0]));
            }
          }};
}

Tensor slope_times(Function function, const Tensor& x, const Tensor& g) { return unary_gradient(function, x, {}, g); }

Tensor slope_at_value_times(Function function, const Tensor& y, const Tensor& g) {
  return unary_gradient(function, {}, y, g);
}

}  // namespace numcore

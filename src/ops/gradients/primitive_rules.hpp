// The rules of the primitives. Each is made just before its primitive runs, and only if an input is followed.
#pragma once

#include "backend/all_primitives.hpp"
#include "ops/formula.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/instruction.hpp"

namespace numcore {

/// A primitive with no `pullback_of` has `no_pullback()`, under its `operation` if it has one.
[[nodiscard]] Rule rule_of(const Instruction& instruction, const Wanted& wanted);

/// Numbers the members of one instruction's primitive as `Gradients` does.
class Inputs {
 public:
  Inputs(const Instruction& instruction, const Wanted& wanted) : tensors_(instruction.tensors()), wanted_(wanted) {}

  [[nodiscard]] std::size_t operator[](const Tensor& member) const {
    return static_cast<std::size_t>(&member - tensors_.data());
  }
  [[nodiscard]] std::size_t operator[](const Tensor* member) const {
    return member != nullptr ? (*this)[*member] : Gradients::absent;
  }
  /// `needed`, saved only if the gradient of `member` is wanted.
  [[nodiscard]] Saved save_for(const Tensor& member, const Tensor& needed) const {
    return wanted_[(*this)[member]] ? Saved(needed) : Saved();
  }

 private:
  std::span<const Tensor> tensors_;
  const Wanted& wanted_;
};

[[nodiscard]] Pullback pullback_of(const Reduce& reduce, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Scan& scan, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Gather& gather, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Scatter& scatter, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Sort& sort, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Compact& compact, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Matmul& matmul, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Convolution& convolution, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const FilterGradient& gradient, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Attention& attention, const Inputs& inputs);
[[nodiscard]] Pullback pullback_of(const Normalize& normalize, const Inputs& inputs);

/// For a formula whose result has `shape`. It reads `result`, if that is given, rather than compute it again.
[[nodiscard]] Rule formula_rule(const Formula& formula, std::span<const Tensor> inputs, const Saved& result,
                                const Wanted& wanted, const Shape& shape);

/// `g` times the derivative of a unary function at `x`, in one pass and in the dtype of `g`.
[[nodiscard]] Tensor slope_times(Function function, const Tensor& x, const Tensor& g);
/// The same from the function's value, for one whose derivative needs nothing else.
[[nodiscard]] Tensor slope_at_value_times(Function function, const Tensor& y, const Tensor& g);

}  // namespace numcore

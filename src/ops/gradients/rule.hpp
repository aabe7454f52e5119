// A step's derivative, and how an operation supplies its own.
//
// A rule gives the gradients of a step's inputs from those of its outputs. It is written in operations, so it can be
// differentiated in turn; that also gives forward mode, which transposes it. The gradient of a complex number holds
// those of its two parts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ops/transforms.hpp"

namespace numcore {

/// For each input of a step, whether its gradient is needed.
using Wanted = std::vector<bool>;

[[nodiscard]] inline bool any_of(const Wanted& wanted) { return std::ranges::find(wanted, true) != wanted.end(); }

/// A tensor that a rule reads later. If it has been overwritten by then, that is a `value` error.
class Saved {
 public:
  Saved() = default;
  Saved(const Tensor& x) : tensor_(x), version_(x.defined() ? version_of(x) : 0) {}
  Saved(const Tensor* x) : Saved(x != nullptr ? *x : Tensor()) {}

  /// The output of a primitive that is about to run.
  [[nodiscard]] static Saved result(const Tensor& out);

  explicit operator bool() const noexcept { return tensor_.defined(); }
  [[nodiscard]] const Tensor& operator*() const;
  const Tensor* operator->() const { return &**this; }

 private:
  Tensor tensor_;
  std::uint64_t version_ = 0;
};

/// What a rule fills in. An input that is left out has a gradient of zero.
class Gradients {
 public:
  /// Stands for an optional input that the step does not have.
  static constexpr std::size_t absent = ~std::size_t{0};

  explicit Gradients(Wanted wanted) : wanted_(std::move(wanted)), values_(wanted_.size()) {}

  [[nodiscard]] bool wants(std::size_t input) const { return input < wanted_.size() && wanted_[input]; }

  /// `gradient` may have any float dtype, and any shape that broadcasts with the input's: it is summed over the axes
  /// that the input was broadcast along, and converted. It is dropped if it is not wanted.
  void set(std::size_t input, Tensor gradient) {
    if (wants(input)) values_[input] = std::move(gradient);
  }

  [[nodiscard]] Tensor take(std::size_t input) { return std::move(values_[input]); }

 private:
  Wanted wanted_;
  Tensors values_;
};

/// There is a cotangent for each output, with its shape and dtype. It is undefined where it is zero, but not all are.
using Pullback = std::function<void(std::span<const Tensor> cotangents, Gradients& gradients)>;

struct Rule {
  std::string name;  ///< Of the operation, for messages.
  Pullback pull;
  /// Whether the step only copies its input. Forward mode then does without `pull`, which may be a user's hook.
  bool is_copy = false;
};

/// The pullback of an operation that has none: an `unsupported` error, if a gradient ever reaches it.
[[nodiscard]] Pullback no_pullback();
[[noreturn]] void fail_without_rule();

/// The rule of a step whose output has the elements of its input.
[[nodiscard]] Rule copy_rule();

/// Whether `x` is defined, and holds at least one float.
[[nodiscard]] bool is_differentiable(const Tensor& x);
/// Whether any level follows `x`.
[[nodiscard]] bool is_followed(const Tensor& x);
/// The inputs that some level follows; none if no output is a float.
[[nodiscard]] Wanted followed_among(std::span<const Tensor> inputs, std::span<const Tensor> outputs);

/// Shows a step to every level, the outermost first.
void record_on_levels(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                      const std::shared_ptr<const Rule>& rule);

/// Whether `x` has each element of its frame once.
[[nodiscard]] bool spans_frame(const Tensor& x);
/// The frame of `x` as a vector of its dtype.
[[nodiscard]] Tensor whole_frame(const Tensor& x);

/// The elements of `x` as a tensor that no level follows yet. It is a copy only if they are not densely packed.
[[nodiscard]] Tensor unfollowed(const Tensor& x);
/// The same, as the output of a step with this rule.
[[nodiscard]] Tensor passed_through(const Tensor& x, Rule rule);

/// `results`, which were computed unseen, as the outputs of one step whose pullback `derive` makes from them.
[[nodiscard]] Tensors recorded_as_step(std::string_view operation, std::span<const Tensor> inputs, Tensors results,
                                       const std::function<Pullback(const Tensors& results)>& derive);

/// Runs `compute`, which writes no tensor but its own, as one step whose pullback `derive` makes from its results.
/// An input may be undefined. With no gradient to take, this is just `compute()`.
[[nodiscard]] Tensors with_gradient(std::string_view operation, std::span<const Tensor> inputs,
                                    const std::function<Tensors()>& compute,
                                    const std::function<Pullback(const Tensors& results)>& derive);

/// Likewise for an operation that has no gradient, so that the error names it rather than one of its parts.
[[nodiscard]] Tensors without_gradient(std::string_view operation, std::span<const Tensor> inputs,
                                       const std::function<Tensors()>& compute);

}  // namespace numcore

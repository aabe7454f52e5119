// What all iterative solvers share. A method only ever solves for a correction, from zero and for a residual of unit
// length. Between such rounds the true residual is computed, and that alone decides about convergence.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/function_ref.hpp"
#include "numcore/sparse/iterative.hpp"

namespace numcore::sparse {

struct Problem {
  std::string_view operation;
  const LinearOperator& a;
  const Tensor& b;
  const IterativeOptions& options;
  /// Whether the caller who stops the method gets its last iterate, whose error may be the least though its residual
  /// is not.
  bool trusts_last_iterate = false;
};

/// `x * factor`, or `x` itself if that is 1.
[[nodiscard]] Tensor scaled(const Tensor& x, double factor);

class Round {
 public:
  /// `start` is how far the solver has come, and `iterations_left` is at least 1. The last `failures` rounds gained
  /// nothing.
  Round(const Problem& problem, Tensor residual, double goal, Progress start, std::int64_t iterations_left,
        int failures)
      : problem_(problem),
        residual_(std::move(residual)),
        goal_(goal),
        start_(start),
        left_(iterations_left),
        failures_(failures) {}

  /// The method may overwrite it.
  [[nodiscard]] const Tensor& residual() const noexcept { return residual_; }
  /// The length of the residual at which the round is to end.
  [[nodiscard]] double goal() const noexcept { return goal_; }
  [[nodiscard]] std::int64_t most_iterations() const noexcept { return left_; }
  [[nodiscard]] bool is_first() const noexcept { return start_.iterations == 0; }
  /// A new tensor that a two-sided method tests residuals against: the first of them, or noise after a failure.
  [[nodiscard]] Tensor shadow() const;

  /// A new tensor.
  [[nodiscard]] Tensor multiply(const Tensor& x) const { return multiply(problem_.a, x); }
  [[nodiscard]] Tensor multiply(const LinearOperator& a, const Tensor& x) const;
  [[nodiscard]] const std::optional<LinearOperator>& preconditioner() const noexcept {
    return problem_.options.preconditioner;
  }

  /// After how many of the round's iterations the method is next to report.
  [[nodiscard]] std::int64_t next_look() const;
  /// Takes how far the round has come, and returns whether it may go on.
  bool report(Progress progress);

  [[nodiscard]] const Progress& progress() const noexcept { return progress_; }
  [[nodiscard]] bool is_cancelled() const noexcept { return is_cancelled_; }

 private:
  const Problem& problem_;
  Tensor residual_;
  double goal_;
  Progress start_;
  std::int64_t left_;
  int failures_;
  Progress progress_{.iterations = 0, .residual = 1};
  bool is_cancelled_ = false;
};

/// Returns the correction that it has come to at its last report.
using Method = FunctionRef<Tensor(Round&)>;

/// Checks the problem, and solves it.
[[nodiscard]] IterativeResult iterate(const Problem& problem, Method method);

}  // namespace numcore::sparse

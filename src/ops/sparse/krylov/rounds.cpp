#include "ops/sparse/krylov/rounds.hpp"

#include <algorithm>
#include <cmath>

#include "numcore/linalg.hpp"
#include "numcore/operators.hpp"
#include "numcore/random.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/linear_operator.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {
namespace {

/// After so many rounds in a row that bring no new least residual, the solver has stalled.
constexpr int most_fruitless_rounds = 5;
/// A device counts the iterations between two looks in a float.
constexpr std::int64_t longest_interval = 1 << 20;

void check(const Problem& problem) {
  const auto& [operation, a, b, options, trusts_last_iterate] = problem;
  require_untraced(operation);
  const auto require_fitting = [&](const LinearOperator& matrix) {
    if (const auto shape = matrix.shape()) require_square(problem.operation, *shape);
    require_operand(problem.operation, matrix, problem.b);
  };
  require_fitting(a);
  if (options.preconditioner) require_fitting(*options.preconditioner);
  if (options.x0) {
    require_same_device(operation, b.device(), options.x0->device());
    if (options.x0->shape() != b.shape()) {
      fail(ErrorKind::shape, "{}: x0 must have the shape of b, {}, not {}", operation, b.shape(), options.x0->shape());
    }
  }
  require_tolerance(operation, "rtol", options.rtol);
  require_at_least(operation, "max_iterations", options.max_iterations.value_or(0), 0);
  require_at_least(operation, "check_every", options.check_every.value_or(1), 1);
}

IterativeResult solve_in_rounds(const Problem& problem, Method method) {
  const auto& [operation, a, given, options, trusts_last_iterate] = problem;
  const DType dtype = value_type(promote_types(given.dtype(), state_of(a).dtype.value_or(given.dtype())));
  const Tensor b = in_dtype(operation, given, dtype);
  // Residuals are scaled down if the length of `b` overflows.
  const auto plain_size = linalg::norm(b).item<double>();
  const double scale = std::isinf(plain_size) ? 0x1p-32 : 1;
  Tensor residual = scaled(b, scale);
  const double size = scale == 1 ? plain_size : linalg::norm(residual).item<double>();
  const bool has_guess = options.x0 && size != 0;
  Tensor x =
      has_guess ? converted(operation, *options.x0, dtype) : new_filled(operation, b.shape(), 0, dtype, b.device());
  if (size == 0) return {.x = x, .converged = true};

  const auto update_residual = [&] {
    residual = scaled(b - product(problem.operation, problem.a, x), scale);
    return linalg::norm(residual).item<double>();
  };
  double length = has_guess ? update_residual() : size;
  IterativeResult result{.x = x, .residual = length / size};
  const std::int64_t most = options.max_iterations.value_or(std::max<std::int64_t>(10 * b.size(), 1000));
  double loosest_goal = 1;
  for (int fruitless = 0; fruitless < most_fruitless_rounds && result.iterations < most;) {
    const double relative = length / size;
    if (relative <= options.rtol || !std::isfinite(relative)) break;
    const double goal = std::clamp(options.rtol / relative, epsilon_of(dtype), loosest_goal);
    Round round(problem, residual / length, goal, {result.iterations, relative}, most - result.iterations, fruitless);
    const Tensor correction = method(round);
    ++fruitless;
    if (round.progress().iterations == 0) continue;
    result.iterations += round.progress().iterations;

    x = fma(scaled(correction, 1 / scale), length, x);
    length = update_residual();
    const bool is_stopped = round.is_cancelled() || (options.max_iterations && result.iterations == most);
    if (length / size < result.residual || (is_stopped && trusts_last_iterate && std::isfinite(length))) {
      result.x = x;
      result.residual = length / size;
      fruitless = 0;
    }
    if (is_stopped) break;
    // If the method thought that it was done, rounding misled it, and would again over a gain that is slight.
    if (round.progress().residual <= goal) loosest_goal = 0.5;
  }
  result.converged = result.residual <= options.rtol;
  return result;
}

}  // namespace

Tensor scaled(const Tensor& x, double factor) { return factor == 1 ? x : x * factor; }

Tensor Round::shadow() const {
  if (failures_ == 0) return residual_.clone();
  const random::Generator generator(start_.iterations + failures_);
  return astype(random::normal(generator, residual_.shape(), {.device = residual_.device()}), residual_.dtype());
}

Tensor Round::multiply(const LinearOperator& a, const Tensor& x) const { return product(problem_.operation, a, x); }

/// A look makes a GPU run dry, and what is queued past the last iteration is wasted. So looks grow rarer with time.
std::int64_t Round::next_look() const {
  const std::int64_t done = progress_.iterations;
  const bool is_free = residual_.device().kind() == DeviceKind::cpu;
  const std::int64_t usual = is_free ? 1 : std::clamp<std::int64_t>((start_.iterations + done) / 2, 4, 32);
  return done + std::min<std::int64_t>({problem_.options.check_every.value_or(usual), longest_interval, left_ - done});
}

bool Round::report(Progress progress) {
  const bool is_news = progress.iterations > progress_.iterations;
  progress_ = progress;
  if (const ProgressCallback& callback = problem_.options.progress; callback && is_news) {
    is_cancelled_ = !callback({start_.iterations + progress.iterations, start_.residual * progress.residual});
  }
  return !is_cancelled_ && progress.iterations < left_;
}

IterativeResult iterate(const Problem& problem, Method method) {
  check(problem);
  const IterativeOptions& options = problem.options;
  const std::array inputs{problem.b, state_of(problem.a).origin, options.x0.value_or(Tensor()),
                          options.preconditioner ? state_of(*options.preconditioner).origin : Tensor()};
  IterativeResult result;
  const Tensors solution = without_gradient(problem.operation, inputs, [&] {
    result = solve_in_rounds(problem, method);
    return Tensors{result.x};
  });
  result.x = solution.front();
  return result;
}

}  // namespace numcore::sparse

// Derivatives against finite differences.

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "numcore/gradients.hpp"
#include "numcore/operators.hpp"
#include "numcore/random.hpp"
#include "numcore/reduce.hpp"
#include "ops/gradients/rule.hpp"
#include "transform/results.hpp"

namespace numcore {
namespace {

/// Compares one function's derivatives along random directions, and then those of its pullback.
class Checker {
 public:
  explicit Checker(const CheckGradientsOptions& options) : options_(options), generator_(options.seed) {}

  void check(const TensorFunction& f, const Tensors& xs, int order) {
    const auto [ys, pullback] = vjp(f, xs);
    Tensors cotangents;
    for (const Tensor& y : ys) cotangents.push_back(is_differentiable(y) ? direction_for(y) : Tensor());
    const Tensors gradients = pullback(cotangents);
    for (std::size_t input = 0; input < xs.size(); ++input) {
      if (xs[input].size() > 0) compare(f, xs, input, cotangents, gradients[input], order);
    }
    if (order == options_.order) return;
    // The cotangents vary too, since a rule may be wrong in them alone.
    Tensors both = xs;
    std::ranges::copy_if(cotangents, std::back_inserter(both), &Tensor::defined);
    check(
        [&, count = std::ssize(xs)](const Tensors& all) {
          Tensors given = cotangents;
          auto next = all.begin() + count;
          for (Tensor& one : given) one = one.defined() ? *next++ : one;
          return vjp(f, Tensors(all.begin(), all.begin() + count)).pullback(given);
        },
        both, order + 1);
  }

  GradientCheck verdict;

 private:
  Tensor direction_for(const Tensor& x) {
    const auto part = [&] {
      return random::normal(generator_, x.shape(), {.dtype = part_type(x.dtype()), .device = x.device()});
    };
    if (!is_complex(x.dtype())) return part();
    const Tensor first = part();
    return complex(first, part());
  }

  static double largest(const Tensor& x) { return x.size() > 0 ? max(abs(x)).item<double>() : 0; }

  void compare(const TensorFunction& f, const Tensors& xs, std::size_t input, const Tensors& cotangents,
               const Tensor& gradient, int order) {
    const bool is_double = part_type(xs[input].dtype()) == f64;
    const double step = options_.step.value_or(is_double ? 1e-6 : 2e-3);
    const double tolerance = options_.tol.value_or(is_double ? 1e-6 : 1e-2);
    Tensors tangents(xs.size());
    const Tensor direction = tangents[input] = direction_for(xs[input]);
    const auto moved_by = [&](double distance) {
      Tensors moved = xs;
      moved[input] = xs[input] + direction * distance;
      return f(moved);
    };
    const Tensors ahead = moved_by(step);
    const Tensors behind = moved_by(-step);
    const Tensors slopes = options_.forward_mode ? jvp(f, xs, tangents).tangent : Tensors();

    // Rounding the function's values leaves about this much in a difference, for each unit of their size.
    const double noise = 8 * (is_double ? 0x1p-52 : 0x1p-23) / step;
    const auto judge = [&](const char* mode, double difference, double slope_size, double value_size) {
      const double excused = noise * std::max(value_size, 1.0);
      const double error = std::max(difference - excused, 0.0) / std::max(slope_size, excused);
      if (!std::isnan(verdict.error) && !(error <= verdict.error)) verdict.error = error;
      if (error <= tolerance || !verdict.passed) return;
      verdict.passed = false;
      verdict.message = format("{} mode, order {}, input {}: the relative error is {:.3g}, and {:.3g} is allowed", mode,
                               order, input, error, tolerance);
    };
    double projection = 0;
    double slope_squares = 0;
    double value_squares = 0;
    for (std::size_t i = 0; i < ahead.size(); ++i) {
      if (!cotangents[i].defined()) continue;
      const Tensor estimate = (ahead[i] - behind[i]) / (2 * step);
      projection += sum(real(conj(cotangents[i]) * estimate)).item<double>();
      slope_squares += sum(square(abs(estimate))).item<double>();
      value_squares += sum(square(abs(ahead[i]))).item<double>();
      if (options_.forward_mode) judge("forward", largest(slopes[i] - estimate), largest(estimate), largest(ahead[i]));
    }
    judge("reverse", std::abs(sum(real(conj(gradient) * direction)).item<double>() - projection),
          std::sqrt(slope_squares), std::sqrt(value_squares));
  }

  const CheckGradientsOptions& options_;
  random::Generator generator_;
};

}  // namespace

GradientCheck detail::check_gradients(const TensorFunction& f, const Tensors& xs,
                                      const CheckGradientsOptions& options) {
  if (options.order < 1 || options.order > 4 || !(options.step.value_or(1) > 0) || !(options.tol.value_or(0) >= 0)) {
    fail(ErrorKind::value, "check_gradients: needs an order from 1 to 4, a positive step and a tol of at least 0");
  }
  for (const Tensor& x : xs) {
    require_float("check_gradients", x);
    if (size_of(x.dtype()) < 4)
      fail(ErrorKind::dtype, "check_gradients: {} is too coarse for finite differences; use f64", x.dtype());
  }
  Checker checker(options);
  checker.check(f, xs, 1);
  return checker.verdict;
}

}  // namespace numcore

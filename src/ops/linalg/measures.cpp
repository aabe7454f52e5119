// Norms, and what else describes a matrix by its singular values or its diagonal.

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/linalg/least_squares.hpp"
#include "ops/linalg/systems.hpp"
#include "ops/program.hpp"

namespace numcore::linalg {
namespace {

constexpr std::string_view norm_operation = "linalg.norm";
constexpr double infinity = std::numeric_limits<double>::infinity();

// These keep the axes that they reduce.

/// In two passes: the second is scaled by a power of two that the first finds.
Tensor root_of_squares(const Tensor& x, const Dims& axes) {
  const DType real = part_type(x.dtype());
  if (x.size() == 0) return sum(abs(x), {.axis = axes, .keepdims = true});
  Program first(norm_operation, real);
  static_cast<void>(first.step(Function::abs, {first.input(x)}, x.dtype()));
  const int limit = safe_exponent(real);
  const Tensor factors = exp2(clip(-floor(log2(first.reduce(Reducer::max, axis_set(axes)))), -limit, limit));

  Program second(norm_operation, real);
  const Program::Value size = second.step(Function::abs, {second.input(x)}, x.dtype());
  static_cast<void>(second.step(Function::square, {second.step(Function::multiply, {size, second.input(factors)})}));
  return sqrt(second.reduce(Reducer::sum, axis_set(axes))) / factors;
}

Tensor euclidean(const Tensor& x, const Dims& axes) {
  return with_rule(
      norm_operation, x, [&] { return root_of_squares(x, axes); },
      [saved = Saved(x)](const Tensor& g, const Tensor& length) {
        const Tensor is_zero = length == 0;
        return where(is_zero, 0, g) * (*saved / where(is_zero, 1, length));
      });
}

/// The greatest of `sizes` for a positive `ord`, and otherwise the least.
Tensor extreme(const Tensor& sizes, const Dims& axes, double ord) {
  const bool has_none = std::ranges::any_of(axes, [&](Index axis) { return sizes.shape()[axis] == 0; });
  if (has_none && ord < 0)
    fail(ErrorKind::value, "{}: ord {} needs an element, and there is none", norm_operation, ord);
  if (has_none) return sum(sizes, {.axis = axes, .keepdims = true});
  return ord > 0 ? max(sizes, {.axis = axes, .keepdims = true}) : min(sizes, {.axis = axes, .keepdims = true});
}

Tensor power_norm(const Tensor& x, const Dims& axes, double p) {
  const auto compute = [&] {
    const Tensor sizes = abs(x);
    const Tensor leader = extreme(sizes, axes, p);
    const Tensor unit = where(isfinite(leader) & (leader > 0), leader, 1);
    const Tensor total = sum(pow(sizes / unit, p), {.axis = axes, .keepdims = true});
    if (std::abs(p) >= 1) return unit * pow(total, 1 / p);
    const Tensor root = pow(total, 0.5 / p);  // The whole power may be out of range.
    return unit * root * root;
  };
  return with_rule(norm_operation, x, compute, [saved = Saved(x), p](const Tensor& g, const Tensor& length) {
    const Tensor is_flat = (*saved == 0) | (length == 0);
    const Tensor share = where(is_flat, 1, abs(*saved)) / where(is_flat, 1, length);
    return where(is_flat, 0, g * sign(*saved) * pow(share, p - 1));
  });
}

Tensor vector_norm(const Tensor& x, const Dims& axes, const NormOrder& ord) {
  if (!std::holds_alternative<AnyReal>(ord)) {
    fail(ErrorKind::value, "{}: the Frobenius and the nuclear norm take two axes, not one", norm_operation);
  }
  const double p = std::get<AnyReal>(ord);
  if (std::isnan(p)) fail(ErrorKind::value, "{}: ord must not be NaN", norm_operation);
  if (p == 2) return euclidean(x, axes);
  if (p == 1) return sum(abs(x), {.axis = axes, .keepdims = true});
  if (p == 0) return sum(x != 0, {.axis = axes, .keepdims = true, .dtype = part_type(x.dtype())});
  return std::isinf(p) ? extreme(abs(x), axes, p) : power_norm(x, axes, p);
}

Tensor matrix_norm(std::string_view operation, const Tensor& x, const Dims& axes, const NormOrder& ord) {
  const auto singular_values = [&] {
    return moveaxis(as_column(svdvals(moveaxis(x, axes, {-2, -1}))), {-2, -1}, axes);
  };
  if (const auto* named = std::get_if<MatrixNorm>(&ord)) {
    if (*named == MatrixNorm::frobenius) return euclidean(x, axes);
    if (*named == MatrixNorm::nuclear) return sum(singular_values(), {.axis = axes, .keepdims = true});
    fail(ErrorKind::value, "{}: there is no norm number {}", operation, static_cast<int>(*named));
  }
  const double p = std::get<AnyReal>(ord);
  if (std::abs(p) == 2) return extreme(singular_values(), axes, p);
  if (std::abs(p) != 1 && !std::isinf(p)) {
    fail(ErrorKind::value, "{}: the order of a matrix norm is 1, 2 or infinity with either sign, not {}", operation, p);
  }
  return extreme(sum(abs(x), {.axis = axes[std::isinf(p) ? 1 : 0], .keepdims = true}), axes, p);
}

}  // namespace

Tensor norm(const Tensor& x, const NormOptions& options) {
  const Dims axes = checked_axes(norm_operation, options.axis, x.rank());
  if (options.ord && axes.size() != 1 && axes.size() != 2) {
    fail(ErrorKind::value, "{}: with an ord it takes one axis or two, not {} of {}", norm_operation, axes, x.shape());
  }
  const Tensor values = in_dtype(norm_operation, x, working_type(x.dtype()));
  const Tensor result = !options.ord       ? euclidean(values, axes)
                        : axes.size() == 1 ? vector_norm(values, axes, *options.ord)
                                           : matrix_norm(norm_operation, values, axes, *options.ord);
  return options.keepdims ? result : squeeze(result, axes);
}

Tensor cond(const Tensor& a, const CondOptions& options) {
  constexpr const char* operation = "linalg.cond";
  const auto* p = std::get_if<AnyReal>(&options.p);
  const bool is_spectral = p != nullptr && std::abs(*p) == 2;
  const Tensor x = is_spectral ? matrices(operation, a) : square_matrices(operation, a);
  if (rows_of(x) == 0 || columns_of(x) == 0) {
    fail(ErrorKind::shape, "{}: an empty matrix has no condition number: {}", operation, x.shape());
  }
  const auto ratio = [&] {
    if (is_spectral) {
      const Tensor s = svdvals(x);
      return *p > 0 ? s(ellipsis, 0) / s(ellipsis, -1) : s(ellipsis, -1) / s(ellipsis, 0);
    }
    const Dims axes{x.rank() - 2, x.rank() - 1};
    const Tensor size = matrix_norm(operation, x, axes, options.p);
    return squeeze(size * matrix_norm(operation, inverse(operation, x, Singular::passes), axes, options.p), axes);
  }();
  return where(isnan(ratio) & all(isfinite(x), {.axis = {-2, -1}}), infinity, ratio);
}

Tensor matrix_rank(const Tensor& a, const CutoffOptions& options) {
  constexpr std::string_view operation = "linalg.matrix_rank";
  require_untraced(operation);
  const LevelScope hidden(nullptr);
  const Tensor x = matrices(operation, a);
  const Tensor s = svdvals(x * headroom_for(x));
  const Tensor is_zero = negligible(operation, s, std::max(rows_of(a), columns_of(a)), options);
  if (!all(isfinite(s)).item<bool>()) fail(ErrorKind::linalg, "{}: a matrix is not finite", operation);
  return count_nonzero(logical_not(is_zero), {.axis = -1});
}

Tensor trace(const Tensor& a) {
  require_matrices("linalg.trace", a);
  return sum(diagonal(a), {.axis = -1});
}

}  // namespace numcore::linalg

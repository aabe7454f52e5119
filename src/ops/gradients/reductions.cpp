// The rules of reductions and scans. None divides by an element, so all hold at zeros, to any order.

#include "numcore/create.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/primitive_rules.hpp"
#include "ops/matrices.hpp"

namespace numcore {
namespace {

/// The product of the elements before each one.
Tensor products_before(const Tensor& x, int axis) {
  const Tensor one = ones_like(narrow(x, axis, 0, 1));
  return cumprod(concat({one, narrow(x, axis, 0, x.shape()[axis] - 1)}, {.axis = axis}), {.axis = axis});
}

Tensor products_of_others(const Tensor& x, const Dims& axes) {
  Dims last;
  for (int back = axes.size(); back > 0; --back) last.push_back(-back);
  const Tensor lines = moveaxis(x, axes, last);
  std::int64_t length = 1;
  for (const std::int64_t axis : axes) length *= x.shape()[axis];
  const Tensor rows = reshape(lines, {-1, length});
  const Tensor others = products_before(rows, 1) * flip(products_before(flip(rows, 1), 1), 1);
  return moveaxis(reshape(others, lines.shape()), last, axes);
}

/// Solves `s[i] = g[i] + x[i + 1] * s[i + 1]` by recursive doubling (Kogge and Stone, 1973).
Tensor weighted_sums_after(const Tensor& x, Tensor s, int axis) {
  const std::int64_t length = x.shape()[axis];
  Tensor links = narrow(x, axis, 1, length - 1);
  for (std::int64_t reach = 1; reach < length; reach *= 2) {
    const std::int64_t rest = length - reach;
    const Tensor head = fma(links, narrow(s, axis, reach, rest), narrow(s, axis, 0, rest));
    s = concat({head, narrow(s, axis, rest, reach)}, {.axis = axis});
    if (rest > reach) links = narrow(links, axis, 0, rest - reach) * narrow(links, axis, reach, rest - reach);
  }
  return s;
}

struct ReducePullback {
  Reducer reducer;
  DType compute;
  Dims axes;
  Shape kept;
  double divisor;
  bool square_root;
  Saved source;
  Saved result;

  void operator()(std::span<const Tensor> cotangents, Gradients& gradients) const {
    const Tensor g = reshape(cotangents[0], kept);
    const bool is_plain_sum = reducer == Reducer::sum && divisor == 1;
    gradients.set(0, is_plain_sum ? g : gradient(in_dtype("gradient", g, compute)));
  }

  [[nodiscard]] Tensor total(const Tensor& x) const { return sum(x, {.axis = axes, .keepdims = true}); }

  [[nodiscard]] Tensor gradient(const Tensor& g) const {
    if (reducer == Reducer::sum) return g / divisor;
    if (reducer == Reducer::max || reducer == Reducer::min) {
      const Tensor is_chosen = (*source == reshape(*result, kept)) | isnan(*source);
      return where(is_chosen, g / total(is_chosen), 0);
    }
    const Tensor x = in_dtype("gradient", *source, compute);
    if (reducer == Reducer::prod) return g * conjugated(products_of_others(x, axes));
    if (reducer == Reducer::logsumexp) {
      // The result's own rounding would be magnified, so the weights are normalised afresh.
      const Tensor growth = exp(x - max(unfollowed(x), {.axis = axes, .keepdims = true}));
      return growth * (g / total(growth));
    }
    const Tensor deviations = x - mean(x, {.axis = axes, .keepdims = true});
    if (!square_root) return deviations * (g * (2 / divisor));
    const Tensor spread = in_dtype("gradient", reshape(*result, kept), compute);
    const Tensor is_flat = spread == 0;
    return deviations * where(is_flat, 0, g / (where(is_flat, 1, spread) * divisor));
  }
};

}  // namespace

Pullback pullback_of(const Reduce& reduce, const Inputs& /*inputs*/) {
  const Reducer reducer = reduce.reducer;
  const bool reads_result = reducer == Reducer::max || reducer == Reducer::min || reduce.square_root;
  ReducePullback pull{reducer,
                      reduce.compute,
                      {},
                      reduce.source.shape(),
                      reduce.divisor,
                      reduce.square_root,
                      reducer == Reducer::sum ? Saved() : Saved(reduce.source),
                      reads_result ? Saved::result(reduce.out) : Saved()};
  for (int axis = 0; axis < pull.kept.size(); ++axis) {
    if (!contains(reduce.axes, axis)) continue;
    pull.axes.push_back(axis);
    pull.kept[axis] = 1;
  }
  return pull;
}

Pullback pullback_of(const Scan& scan, const Inputs& /*inputs*/) {
  const int axis = scan.axis;
  if (scan.reducer == Reducer::sum) {
    return [axis](std::span<const Tensor> g, Gradients& gradients) {
      gradients.set(0, flip(cumsum(flip(g[0], axis), {.axis = axis}), axis));
    };
  }
  return [axis, compute = scan.compute, source = Saved(scan.source)](std::span<const Tensor> g, Gradients& gradients) {
    const Tensor x = conjugated(in_dtype("gradient", *source, compute));
    gradients.set(0, products_before(x, axis) * weighted_sums_after(x, in_dtype("gradient", g[0], compute), axis));
  };
}

}  // namespace numcore

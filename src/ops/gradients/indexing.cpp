// The rules of the primitives that move elements.

#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

constexpr const char* operation = "gradient";

/// The gradients of a `Scatter`'s two operands.
struct Split {
  Tensor start;
  Tensor values;
};

class ScatterPullback {
 public:
  ScatterPullback(const Scatter& scatter, const Inputs& inputs)
      : combine_(scatter.combine),
        places_(scatter.values.shape()),
        start_slot_(inputs[scatter.out]),
        values_slot_(inputs[scatter.values]),
        indices_(scatter.indices) {
    if (combine_ == Combine::replace || combine_ == Combine::sum) return;
    start_ = scatter.out.clone();
    values_ = scatter.values;
  }

  void operator()(std::span<const Tensor> cotangents, Gradients& gradients) const {
    const Tensor& g = cotangents[0];
    const auto [start, values] = combine_ == Combine::sum       ? Split{g, gathered(g)}
                                 : combine_ == Combine::replace ? of_replacement(g)
                                 : combine_ == Combine::prod    ? of_product(g)
                                                                : of_extremum(g);
    gradients.set(start_slot_, start);
    gradients.set(values_slot_, values);
  }

 private:
  /// For each value, the element of `x` that it went to.
  [[nodiscard]] Tensor gathered(const Tensor& x) const {
    return take_along_axis_as(operation, x, broadcast_to(*indices_, places_), 1);
  }

  [[nodiscard]] Tensor combined(Combine combine, const Tensor& start, const Tensor& values) const {
    Tensor out = start.clone();
    scatter_into(operation, combine, out, *indices_, broadcast_to(in_dtype(operation, values, out.dtype()), places_),
                 1);
    return out;
  }

  [[nodiscard]] Split of_replacement(const Tensor& g) const {
    const Tensor order = reshape(arange(places_[1], {.device = g.device()}), {-1, 1});
    const Tensor last = combined(Combine::replace, full_like(g, -1, {.dtype = i64}), order);
    return {where(last < 0, g, 0), where(gathered(last) == order, gathered(g), 0)};
  }

  [[nodiscard]] Split of_extremum(const Tensor& g) const {
    const Tensor best = combined(combine_, unfollowed(*start_), unfollowed(*values_));
    const Tensor start_wins = (*start_ == best) | isnan(*start_);
    const Tensor value_wins = (*values_ == gathered(best)) | isnan(*values_);
    const Tensor share = g / combined(Combine::sum, astype(start_wins, i64), value_wins);
    return {where(start_wins, share, 0), where(value_wins, gathered(share), 0)};
  }

  /// A factor's gradient is the product of the others. Zeros are kept apart, which holds to second order.
  [[nodiscard]] Split of_product(const Tensor& g) const {
    const Tensor& start = *start_;
    const Tensor values = in_dtype(operation, *values_, start.dtype());
    const auto without_zeros = [](const Tensor& x) { return where(x == 0, 1, x); };
    const auto only_zeros = [](const Tensor& x) { return where(x == 0, x, 0); };
    const Tensor product = combined(Combine::prod, without_zeros(start), without_zeros(values));
    const Tensor zeros = combined(Combine::sum, astype(start == 0, i64), values == 0);
    const Tensor sum_of_zeros = combined(Combine::sum, only_zeros(start), only_zeros(values));
    const auto of_factor = [&](const Tensor& x, const auto& at_place) {
      const Tensor other_zeros = at_place(zeros) - astype(x == 0, i64);
      const Tensor zero_part =
          where(other_zeros == 0, 1, where(other_zeros == 1, at_place(sum_of_zeros) - only_zeros(x), 0));
      return at_place(g) * conj(at_place(product) / without_zeros(x) * zero_part);
    };
    return {of_factor(start, std::identity()), of_factor(values, [&](const Tensor& x) { return gathered(x); })};
  }

  Combine combine_;
  Shape places_;
  std::size_t start_slot_;
  std::size_t values_slot_;
  Saved indices_;
  Saved start_;
  Saved values_;
};

}  // namespace

Pullback pullback_of(const Gather& gather, const Inputs& /*inputs*/) {
  return [indices = Saved(gather.indices), axis = gather.axis, extent = gather.source.shape()[gather.axis]](
             std::span<const Tensor> g, Gradients& gradients) {
    Shape shape = g[0].shape();
    shape[axis] = extent;
    const Tensor totals = new_filled(operation, shape, 0, compute_type(g[0].dtype()), g[0].device());
    scatter_into(operation, Combine::sum, totals, *indices, g[0], axis);
    gradients.set(0, totals);
  };
}

Pullback pullback_of(const Scatter& scatter, const Inputs& inputs) { return ScatterPullback(scatter, inputs); }

Pullback pullback_of(const Sort& sort, const Inputs& /*inputs*/) {
  return [source = Saved(sort.source), descending = sort.descending](std::span<const Tensor> g, Gradients& gradients) {
    gradients.set(0, put_along_axis(zeros_like(g[0]), argsort(*source, {.descending = descending}), g[0], 1));
  };
}

Pullback pullback_of(const Compact& compact, const Inputs& inputs) {
  return [mask = Saved(compact.mask), ends = Saved(compact.ends), source = inputs[compact.source]](
             std::span<const Tensor> g, Gradients& gradients) {
    const Tensor positions = empty_like(g[0], {.dtype = i64});
    apply(Compact{*mask, *ends, nullptr, positions});
    gradients.set(source, put_along_axis(zeros_like(*mask, {.dtype = g[0].dtype()}), positions, g[0], 0));
  };
}

}  // namespace numcore

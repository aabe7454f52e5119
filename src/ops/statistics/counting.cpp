// Histograms and modes, which both count by scattering ones.

#include <algorithm>
#include <cmath>
#include <limits>

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/index.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "numcore/statistics.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gather.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/statistics/samples.hpp"

namespace numcore {
namespace {

/// How often each of `slots` numbers occurs along the last axis of `indices`.
Tensor occurrences(const char* operation, const Tensor& indices, std::int64_t slots) {
  Shape shape = indices.shape();
  shape[-1] = slots;
  Tensor counts = new_filled(operation, shape, 0, i64, indices.device());
  const Tensor units = broadcast_to(new_filled(operation, {}, 1, i64, indices.device()), indices.shape());
  scatter_into(operation, Combine::sum, counts, indices, units, indices.rank() - 1);
  return counts;
}

/// The edges alone decide where an element goes, so no rounding can make the two disagree.
HistogramResult count_between(const Tensor& x, const Tensor& edges) {
  const std::int64_t bins = edges.size() - 1;
  const Tensor values = reshape(x, {x.size()});
  // Slot 0 takes all that is in no bin.
  const Tensor slots = searchsorted(narrow(edges, 0, 0, bins), values, {.side = SearchSide::right});
  const Tensor counts = occurrences("histogram", where(less_equal(values, edges(-1)), slots, 0), bins + 1);
  return {narrow(counts, 0, 1, bins).clone(), edges};
}

/// The distance between the floats around `x`, which is infinite beyond their range.
template <class Real>
double spacing_at(double x) {
  using Limits = std::numeric_limits<Real>;
  if (x > Limits::max()) return Limits::infinity();
  return std::max<double>(std::ldexp(double{Limits::epsilon()}, std::ilogb(x)), Limits::denorm_min());
}

HistogramRange range_of(const Tensor& x) {
  if (x.size() == 0) return {0, 1};
  require_untraced("histogram");
  const auto ends = stack({min(x), max(x)}).to_vector<double>();
  return {ends[0], ends[1]};
}

}  // namespace

HistogramResult histogram(const Tensor& x, const HistogramOptions& options) {
  static_cast<void>(real_result("histogram", {&x}));
  const DType dtype = moment_type(x);
  if (options.bins < 1) fail(ErrorKind::value, "histogram: bins must be positive: {}", options.bins);
  const HistogramRange range = options.range ? *options.range : range_of(x);
  const double margin = range.low == range.high ? 0.5 : 0;
  const double low = range.low - margin;
  const double high = range.high + margin;
  if (!std::isfinite(high - low) || low > high) {
    fail(ErrorKind::value, "histogram: the range must be ascending, and of a finite width: {} to {}", low, high);
  }
  const double largest = std::max(-low, high);
  const double spacing = dtype == f32 ? spacing_at<float>(largest) : spacing_at<double>(largest);
  if ((high - low) / static_cast<double>(options.bins) < spacing) {
    fail(ErrorKind::value, "histogram: {} cannot tell the edges of {} bins from {} to {} apart", dtype, options.bins,
         low, high);
  }
  const std::int64_t edges = checked_sum("histogram", options.bins, 1);
  const auto make_edges = [&] { return Tensors{linspace(low, high, edges, {.dtype = dtype, .device = x.device()})}; };
  // A range that was read from `x` must not pass for a constant.
  return count_between(x,
                       (options.range ? make_edges() : without_gradient("histogram", std::span(&x, 1), make_edges))[0]);
}

HistogramResult histogram(const Tensor& x, const Tensor& edges) {
  static_cast<void>(real_result("histogram", {&x, &edges}));
  if (edges.rank() != 1 || edges.size() < 2) {
    fail(ErrorKind::shape, "histogram: the edges are a vector of two or more, and the shape is {}", edges.shape());
  }
  require_untraced("histogram");
  const std::int64_t bins = edges.size() - 1;
  if (!all(less_equal(narrow(edges, 0, 0, bins), narrow(edges, 0, 1, bins))).item<bool>()) {
    fail(ErrorKind::value, "histogram: the edges must not decrease, nor be NaN");
  }
  return count_between(x, edges);
}

stats::ModeResult stats::mode(const Tensor& x, const ModeOptions& options) {
  constexpr const char* operation = "stats.mode";
  static_cast<void>(real_result(operation, {&x}));
  const Samples samples(operation, x, options.axis, options.keepdims);
  const std::int64_t size = samples.size();
  if (size == 0) {
    fail(ErrorKind::value, "{}: there is no result for an empty axis, and the shape is {}", operation, x.shape());
  }
  const Tensor sorted = sort(samples.rows);
  const Tensor before = narrow(sorted, 1, 0, size - 1);
  // Only a NaN follows a NaN.
  const Tensor changes = logical_and(not_equal(before, narrow(sorted, 1, 1, size - 1)), equal(before, before));
  const Tensor runs = cumsum(pad(changes, {{0, 0}, {1, 0}}), {.axis = 1});
  const Tensor lengths = occurrences(operation, runs, size);
  const Tensor longest = argmax(lengths, {.axis = 1, .keepdims = true});
  const Tensor start = count_nonzero(less(runs, longest), {.axis = 1, .keepdims = true});
  return {reshape(take_along_axis(sorted, start, 1), samples.result_shape),
          reshape(take_along_axis(lengths, longest, 1), samples.result_shape)};
}

}  // namespace numcore

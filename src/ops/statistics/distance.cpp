// Every metric as totals of terms over pairs of points. None goes through a matrix product, whose cancellation would
// lose the distance between close points.

#include "numcore/distance.hpp"

#include <algorithm>
#include <cmath>

#include "backend/statistics_primitives.hpp"
#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/statistics/samples.hpp"

namespace numcore::distance {
namespace {

std::int64_t pairs_among(std::string_view operation, std::int64_t points) {
  return checked_product(operation, points, std::max<std::int64_t>(points - 1, 0)) / 2;
}

/// Each point of `a` with each of `b`, or if that is undefined with each later one of `a`.
struct Pairs {
  std::string_view operation;
  Tensor a;
  Tensor b;

  /// The same pairs, after a change to both sets of points.
  template <class Change>
  [[nodiscard]] Pairs with(const Change& change) const {
    return {operation, change(a), b.defined() ? change(b) : b};
  }

  [[nodiscard]] std::int64_t depth() const { return a.shape()[1]; }

  [[nodiscard]] Tensor totals(Term term, double exponent = 0, bool square_root = false) const {
    if (depth() > Distances::longest) {
      const auto part = [&](std::int64_t start, std::int64_t end) {
        return with([&](const Tensor& x) { return narrow(x, 1, start, end - start); }).totals(term, exponent);
      };
      const Tensor first = part(0, depth() / 2);
      const Tensor second = part(depth() / 2, depth());
      const Tensor whole = term == Term::greatest ? maximum(first, second) : first + second;
      return square_root ? sqrt(whole) : whole;
    }
    const Shape shape = b.defined() ? Shape{a.shape()[0], b.shape()[0]} : Shape{pairs_among(operation, a.shape()[0])};
    if (depth() == 0) return new_filled(operation, shape, 0, a.dtype(), a.device());
    const Pairs dense = with(contiguous);
    Tensor out = new_tensor(operation, shape, a.dtype(), a.device());
    apply(Distances{term, exponent, square_root, dense.a, b.defined() ? dense.b : dense.a, out});
    return out;
  }
};

Tensor minkowski(const Pairs& pairs, double p) {
  if (p == 1) return pairs.totals(Term::absolute);
  if (p == 2) return pairs.totals(Term::square, 0, true);
  if (std::isinf(p)) return pairs.totals(Term::greatest);
  // The 20th power of 0.01 is already out of the range of f32.
  const DType wide = supports(pairs.a.device(), f64) ? f64 : f32;
  const Pairs widened = pairs.with([&](const Tensor& x) { return in_dtype(pairs.operation, x, wide); });
  return pow(widened.totals(Term::power, p), 1 / p);
}

Tensor directions(const Tensor& points) {
  if (points.size() == 0) return points;
  const Tensor scaled = points / max(abs(points), {.axis = 1, .keepdims = true});
  return scaled / sqrt(sum(square(scaled), {.axis = 1, .keepdims = true}));
}

/// For unit vectors, 1 - cos is half the squared distance.
Tensor cosine(const Pairs& pairs) { return minimum(pairs.with(directions).totals(Term::square) * 0.5, 2); }

Tensor jaccard(const Pairs& pairs) {
  const Pairs present = pairs.with([](const Tensor& x) { return astype(not_equal(x, 0), x.dtype()); });
  // NaN equals nothing, so two of these coordinates are equal only where both points are zero.
  const Pairs absent = pairs.with([&](const Tensor& x) { return where(equal(x, 0), x, std::nan("")); });
  return present.totals(Term::unequal) / maximum(absent.totals(Term::unequal), 1);
}

/// Smaller integers that are equal where the coordinates are, for those that no float can tell apart.
Pairs ranked(const Pairs& pairs) {
  const Tensor all = pairs.b.defined() ? concat({pairs.a, pairs.b}) : pairs.a;
  const Tensor sorted = sort(reshape(all, {all.size()}));
  return pairs.with([&](const Tensor& x) { return searchsorted(sorted, x); });
}

Tensor measure(const Pairs& pairs, const DistanceOptions& options) {
  switch (options.metric) {
    case Metric::euclidean: return minkowski(pairs, 2);
    case Metric::sqeuclidean: return pairs.totals(Term::square);
    case Metric::cityblock: return pairs.totals(Term::absolute);
    case Metric::chebyshev: return pairs.totals(Term::greatest);
    case Metric::minkowski: return minkowski(pairs, options.p);
    case Metric::cosine: return cosine(pairs);
    case Metric::correlation:
      return cosine(pairs.with([&](const Tensor& x) { return centred_rows(pairs.operation, x); }));
    case Metric::hamming: return pairs.totals(Term::unequal) / static_cast<double>(pairs.depth());
    case Metric::jaccard: return jaccard(pairs);
  }
  fail(ErrorKind::value, "{}: there is no metric number {}", pairs.operation, static_cast<int>(options.metric));
}

Tensor distances(const Pairs& pairs, const DistanceOptions& options) {
  const std::string_view operation = pairs.operation;
  const Tensor& a = pairs.a;
  const Tensor& b = pairs.b.defined() ? pairs.b : a;
  const DType dtype = real_result(operation, {&a, &b});
  for (const Tensor* points : {&a, &b}) {
    if (points->rank() == 2) continue;
    fail(ErrorKind::shape, "{}: the points are the rows of a matrix, and the shape is {}", operation, points->shape());
  }
  if (a.shape()[1] != b.shape()[1]) {
    fail(ErrorKind::shape, "{}: the points need equally many coordinates: {} and {}", operation, a.shape(), b.shape());
  }
  if (options.metric == Metric::minkowski && !(options.p > 0)) {
    fail(ErrorKind::value, "{}: p must be positive: {}", operation, static_cast<double>(options.p));
  }
  const DType compute = promote_types(moment_type(a), moment_type(b));
  const auto run = [&] {
    const bool needs_ranks = options.metric == Metric::hamming && is_integer(a.dtype()) && size_of(a.dtype()) == 8;
    const Pairs converted =
        (needs_ranks ? ranked(pairs) : pairs).with([&](const Tensor& x) { return in_dtype(operation, x, compute); });
    return Tensors{in_dtype(operation, measure(converted, options), dtype)};
  };
  return without_gradient(operation, std::array{a, b}, run).front();
}

/// For each row of a square matrix, how many elements up to its end are on the diagonal or below.
Tensor left_out_through(const Tensor& rows) { return floor_divide((rows + 1) * (rows + 2), 2); }

Tensor square_from(const Tensor& condensed) {
  const auto size = static_cast<double>(condensed.size());
  const std::int64_t side = std::llround(std::sqrt(2 * size + 0.25) + 0.5);
  if (pairs_among("distance.squareform", side) != condensed.size()) {
    fail(ErrorKind::shape, "distance.squareform: no number of points has {} pairs", condensed.size());
  }
  // Each row is a window of the vector, which is right from the diagonal on.
  const Tensor rows = arange(side, {.device = condensed.device()});
  const Tensor windows = sliding_window(pad(condensed, {{1, 0}}), side);
  const Tensor upper = triu(take(windows, rows * side - left_out_through(rows) + 1, {.axis = 0}), 1);
  return where(less(expand_dims(rows, 1), rows), upper, transpose(upper));
}

Tensor condensed_from(const Tensor& square) {
  const std::int64_t side = square.shape()[0];
  const Tensor rows = arange(side, {.device = square.device()});
  const Tensor left_out = left_out_through(rows);
  const Tensor places = arange(pairs_among("distance.squareform", side), {.device = square.device()});
  const Tensor row_of_place = searchsorted((rows + 1) * side - left_out, places, {.side = SearchSide::right});
  return take(square, places + take(left_out, row_of_place));
}

}  // namespace

Tensor cdist(const Tensor& a, const Tensor& b, const DistanceOptions& options) {
  // Here an undefined tensor is an error, and not the mark of `pdist`.
  require_same_device("distance.cdist", a.device(), b.device());
  return distances({"distance.cdist", a, b}, options);
}

Tensor pdist(const Tensor& a, const DistanceOptions& options) { return distances({"distance.pdist", a, {}}, options); }

Tensor squareform(const Tensor& x) {
  if (x.rank() == 1) return square_from(x);
  if (x.rank() != 2 || x.shape()[0] != x.shape()[1]) {
    fail(ErrorKind::shape, "distance.squareform: takes a vector or a square matrix, and the shape is {}", x.shape());
  }
  return condensed_from(x);
}

}  // namespace numcore::distance

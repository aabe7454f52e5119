// Quantiles, from the elements of a few ranks.

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/statistics_primitives.hpp"
#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/index.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "numcore/statistics.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/program.hpp"
#include "ops/statistics/samples.hpp"

namespace numcore {
namespace {

/// A shorter row is sorted in registers, which is quicker than selecting from it.
constexpr std::int64_t least_row_for_selection = 256;

/// Where some quantiles lie: each at a fraction of the way from one rank to another.
struct Places {
  void add(double q, std::int64_t size, QuantileMethod method) {
    double place = q * static_cast<double>(size - 1);
    if (method == QuantileMethod::lower) place = std::floor(place);
    if (method == QuantileMethod::higher) place = std::ceil(place);
    if (method == QuantileMethod::nearest) place = std::nearbyint(place);
    below.push_back(static_cast<std::int64_t>(place));
    above.push_back(static_cast<std::int64_t>(std::ceil(place)));
    // A weight of zero would turn an infinity into NaN.
    const bool is_halfway = method == QuantileMethod::midpoint || below.back() == above.back();
    fractions.push_back(is_halfway ? 0.5 : place - std::floor(place));
  }

  std::vector<std::int64_t> below;
  std::vector<std::int64_t> above;
  std::vector<double> fractions;
};

/// The elements of the ranks that some places need, in each row. All are NaN in a row that has one.
class OrderStatistics {
 public:
  OrderStatistics(std::string_view operation, const Tensor& rows, const Places& places) : ranks_(places.below) {
    ranks_.insert(ranks_.end(), places.above.begin(), places.above.end());
    std::ranges::sort(ranks_);
    // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s ranges::unique
    ranks_.erase(std::unique(ranks_.begin(), ranks_.end()), ranks_.end());
    // A sort also has a gradient, since it knows where each element came from.
    if (rows.shape()[1] < least_row_for_selection || ranks_.size() > Select::most_ranks || is_followed(rows) ||
        !is_float(rows.dtype())) {
      const Tensor sorted = transpose(sort(rows));
      const Tensor last = sorted(-1);
      elements_ = where(isnan(last), last, pick(sorted, ranks_));
      return;
    }
    Select::Ranks ranks{};
    std::ranges::copy(ranks_, ranks.begin());
    elements_ = new_tensor(operation, {std::ssize(ranks_), rows.shape()[0]}, rows.dtype(), rows.device());
    apply(Select{contiguous(rows), ranks, elements_});
  }

  /// As [rank, row].
  [[nodiscard]] Tensor at(std::vector<std::int64_t> ranks) const {
    for (std::int64_t& rank : ranks) rank = std::ranges::lower_bound(ranks_, rank) - ranks_.begin();
    return pick(elements_, ranks);
  }

 private:
  /// Consecutive rows are a view.
  static Tensor pick(const Tensor& x, const std::vector<std::int64_t>& rows) {
    if (std::ranges::adjacent_find(rows, [](auto a, auto b) { return b != a + 1; }) == rows.end()) {
      return narrow(x, 0, rows.front(), std::ssize(rows));
    }
    return take(x, tensor(rows, {-1}, {.device = x.device()}), {.axis = 0});
  }

  std::vector<std::int64_t> ranks_;
  Tensor elements_;
};

/// A weighted mean cannot overflow as a difference could, and the clip keeps equal ends exact.
Tensor between(std::string_view operation, const Tensor& low, const Tensor& high, std::vector<double> fractions) {
  const DType compute = compute_type(low.dtype());
  Program program(operation, compute);
  const auto weighted = [&](Program::Value end) {
    const Program::Value weight =
        fractions.size() == 1 ? program.constant(fractions.front())
                              : program.input(tensor(fractions, {-1, 1}, {.dtype = compute, .device = low.device()}));
    return program.step(Function::multiply, {end, weight});
  };
  const Program::Value from = program.input(low);
  const Program::Value to = program.input(high);
  const Program::Value upper_part = weighted(to);
  for (double& fraction : fractions) fraction = 1 - fraction;
  const Program::Value blend = program.step(Function::add, {weighted(from), upper_part});
  return program.run(program.step(Function::clip, {blend, from, to}), low.dtype());
}

/// Each of `q` is a part of `whole`. They lie along the first axis of the result if `is_list`.
Tensor quantiles(std::string_view operation, const Tensor& x, std::span<const double> q, double whole, bool is_list,
                 const QuantileOptions& options) {
  const DType real = real_result(operation, {&x});
  const bool interpolates = options.method == QuantileMethod::linear || options.method == QuantileMethod::midpoint;
  const DType dtype = is_integer(x.dtype()) && !interpolates ? x.dtype() : real;
  const Samples samples(operation, x, options.axis, options.keepdims);
  Shape shape = is_list ? Shape{std::ssize(q)} : Shape{};
  for (const std::int64_t extent : samples.result_shape) shape.push_back(extent);
  Places places;
  for (const double part : q) {
    if (!(part >= 0 && part <= whole)) fail(ErrorKind::value, "{}: q must be from 0 to {}: {}", operation, whole, part);
    places.add(part / whole, samples.size(), options.method);
  }
  if (x.size() == 0 || q.empty()) {
    if (checked_size(operation, shape) == 0) return new_tensor(operation, shape, dtype, x.device());
    if (is_integer(dtype))
      fail(ErrorKind::value, "{}: there is no element to choose in the shape {}", operation, x.shape());
    return new_filled(operation, shape, std::numeric_limits<double>::quiet_NaN(), dtype, x.device());
  }
  const OrderStatistics elements(operation, in_dtype(operation, samples.rows, dtype), places);
  const Tensor low = elements.at(places.below);
  if (places.below == places.above) return contiguous(reshape(low, shape));
  return reshape(between(operation, low, elements.at(places.above), places.fractions), shape);
}

}  // namespace

Tensor median(const Tensor& x, const ReduceOptions& options) {
  return quantiles("median", x, std::array{0.5}, 1, false, {.axis = options.axis, .keepdims = options.keepdims});
}

Tensor quantile(const Tensor& x, double q, const QuantileOptions& options) {
  return quantiles("quantile", x, std::array{q}, 1, false, options);
}
Tensor quantile(const Tensor& x, const std::vector<double>& q, const QuantileOptions& options) {
  return quantiles("quantile", x, q, 1, true, options);
}

Tensor percentile(const Tensor& x, double q, const QuantileOptions& options) {
  return quantiles("percentile", x, std::array{q}, 100, false, options);
}
Tensor percentile(const Tensor& x, const std::vector<double>& q, const QuantileOptions& options) {
  return quantiles("percentile", x, q, 100, true, options);
}

}  // namespace numcore

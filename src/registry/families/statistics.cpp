// The names of statistics.hpp, distance.hpp and poly.hpp.

#include "numcore/statistics.hpp"

#include "core/dtype.hpp"
#include "core/scalar.hpp"
#include "numcore/create.hpp"
#include "numcore/distance.hpp"
#include "numcore/poly.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

template <>
QuantileOptions Arguments::next() {
  using enum QuantileMethod;
  const auto axis = next<Axes>();
  const auto method = next_choice<QuantileMethod>(
      {{"linear", linear}, {"lower", lower}, {"higher", higher}, {"nearest", nearest}, {"midpoint", midpoint}});
  return {.axis = axis, .keepdims = next<bool>(), .method = method};
}

template <>
CovOptions Arguments::next() {
  return {.rowvar = next<bool>(), .ddof = next<double>()};
}

template <>
CorrcoefOptions Arguments::next() {
  return {.rowvar = next<bool>()};
}

template <>
stats::MomentOptions Arguments::next() {
  const auto axis = next<Axes>();
  const auto bias = next<bool>();
  return {.axis = axis, .keepdims = next<bool>(), .bias = bias};
}

template <>
distance::DistanceOptions Arguments::next() {
  using enum distance::Metric;
  return {.metric = next_choice<distance::Metric>({{"euclidean", euclidean},
                                                   {"sqeuclidean", sqeuclidean},
                                                   {"cityblock", cityblock},
                                                   {"chebyshev", chebyshev},
                                                   {"minkowski", minkowski},
                                                   {"cosine", cosine},
                                                   {"correlation", correlation},
                                                   {"hamming", hamming},
                                                   {"jaccard", jaccard}}),
          .p = next<double>()};
}

namespace {

/// Takes a list of real numbers, with all their digits, or a tensor that is a vector.
std::vector<double> next_reals(Arguments& arguments) {
  const Value& value = arguments.take();
  if (const auto* x = value.get_if<Tensor>(); x != nullptr && x->rank() == 1) return x->to_vector<double>();
  const auto* items = value.get_if<List>();
  if (items == nullptr) arguments.refuse(value, "a vector of real numbers");
  std::vector<double> reals;
  for (const Value& item : *items) {
    const auto* number = item.get_if<Scalar>();
    if (number == nullptr || is_complex(number->dtype())) arguments.refuse(item, "real numbers");
    reals.push_back(as_complex(*number).real());
  }
  return reals;
}

Tensor median_of(Arguments& arguments) {
  const auto x = arguments.next<Tensor>();
  return median(x, {.axis = arguments.next<Axes>(), .keepdims = arguments.next<bool>()});
}

template <Tensor (*One)(const Tensor&, double, const QuantileOptions&),
          Tensor (*Several)(const Tensor&, const std::vector<double>&, const QuantileOptions&)>
Tensor quantiles_of(Arguments& arguments) {
  const auto x = arguments.next<Tensor>();
  const auto* given = arguments.peek().get_if<Tensor>();
  if (arguments.next_is_list() || (given != nullptr && given->rank() > 0)) {
    const std::vector<double> q = next_reals(arguments);
    return Several(x, q, arguments.next<QuantileOptions>());
  }
  const double q = given != nullptr ? arguments.next<Tensor>().item<double>() : arguments.next<double>();
  return One(x, q, arguments.next<QuantileOptions>());
}

HistogramResult histogram_from(Arguments& arguments) {
  const auto x = arguments.next<Tensor>();
  if (arguments.next_is_list()) {
    const DType dtype = compute_type(inexact_type(part_type(x.dtype())));
    return histogram(x, tensor(next_reals(arguments), {-1}, {.dtype = dtype, .device = x.device()}));
  }
  if (arguments.peek().get_if<Tensor>() != nullptr) return histogram(x, arguments.next<Tensor>());
  const Int bins = arguments.next<Int>();
  const Value& given = arguments.peek();
  if (given.is_none()) return histogram(x, {.bins = bins});
  const std::vector<double> ends = next_reals(arguments);
  if (ends.size() != 2) arguments.refuse(given, "two numbers");
  return histogram(x, {.bins = bins, .range = HistogramRange{ends[0], ends[1]}});
}

Tensors histogram_as_list(Arguments& arguments) {
  const auto [counts, edges] = histogram_from(arguments);
  return {counts, edges};
}

Tensors mode_as_list(const Tensor& x, const Axes& axis, bool keepdims) {
  const auto [values, counts] = stats::mode(x, {.axis = axis, .keepdims = keepdims});
  return {values, counts};
}

}  // namespace

void add_statistics(Family family) {
  family.add("median(x, axis=None, keepdims=False)", median_of);
  family.add("quantile(x, q, axis=None, method='linear', keepdims=False)", quantiles_of<quantile, quantile>);
  family.add("percentile(x, q, axis=None, method='linear', keepdims=False)", quantiles_of<percentile, percentile>);
  family.add("cov(x, rowvar=True, ddof=1)", cov);
  family.add("corrcoef(x, rowvar=True)", corrcoef);
  family.add("histogram(x, bins=10, range=None)", histogram_as_list);
  family.add("stats.skew(x, axis=0, bias=True, keepdims=False)", stats::skew);
  family.add("stats.kurtosis(x, axis=0, bias=True, keepdims=False)", stats::kurtosis);
  family.add("stats.mode(x, axis=0, keepdims=False)", mode_as_list);
  family.add("distance.cdist(a, b, metric='euclidean', p=2)", distance::cdist);
  family.add("distance.pdist(a, metric='euclidean', p=2)", distance::pdist);
  family.add("distance.squareform(x)", distance::squareform);
  family.add("poly.polyval(x, c)", poly::polyval);
  family.add("poly.polymul(a, b)", poly::polymul);
  family.add("poly.polyfromroots(r)", poly::polyfromroots);
  family.add("poly.polyroots(c)", poly::polyroots, "the eigenvalues of the companion matrix");
}

}  // namespace numcore::registry

// Statistics, distances and polynomials, against their definitions in long double.

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

using Values = std::vector<double>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

/// Multiples of 1/64 from `centre` on, skewed and with ties, which f32 holds exactly.
Values sample(std::size_t count, std::mt19937& engine, double centre = 0) {
  Values values(count);
  for (double& value : values) value = centre + static_cast<double>(engine() % 31 * (engine() % 37)) / 64;
  return values;
}

Tensor as_f32(const Values& values, const Shape& shape = {-1}) { return tensor(values, shape, {.dtype = f32}); }

void check_near(const Tensor& got, const Values& expected, double tolerance) {
  const Values values = got.to_vector<double>();
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) CHECK(std::abs(values[i] - expected[i]) <= tolerance);
}

/// The mean of the products of `a`'s deviations to a power and `b`'s deviations.
long double comoment(const Values& a, int power, const Values& b) {
  const auto count = static_cast<long double>(a.size());
  const long double mean_a = std::accumulate(a.begin(), a.end(), 0.0L) / count;
  const long double mean_b = std::accumulate(b.begin(), b.end(), 0.0L) / count;
  long double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += std::pow(a[i] - mean_a, power) * (b[i] - mean_b);
  return total / count;
}

TEST_CASE("quantiles of random samples interpolate their sorted elements") {
  std::mt19937 engine(6);
  for (const std::size_t size : {1, 2, 7, 255, 256, 1000, 40001}) {
    Values values = sample(size, engine, -5);
    const Tensor x = as_f32(values);
    std::ranges::sort(values);
    for (const std::size_t count : {1, 3, 9}) {
      Values q;
      Values expected;
      while (q.size() < count) {
        const double place = q.emplace_back(static_cast<double>(engine() % 101) / 100) * static_cast<double>(size - 1);
        expected.push_back(std::lerp(values[std::lrint(std::floor(place))], values[std::lrint(std::ceil(place))],
                                     place - std::floor(place)));
      }
      check_near(quantile(x, q), expected, 2e-6);
    }
    CHECK(median(x).item<double>() == (values[(size - 1) / 2] + values[size / 2]) / 2);
  }
}

TEST_CASE("each method of a quantile settles a place between two elements in its own way") {
  using enum QuantileMethod;
  const Tensor x = tensor({8, 1, 4, 2, 16.0});
  const auto by = [&](QuantileMethod method) {
    return percentile(x, {12.5, 37.5, 93.75, 100}, {.method = method}).to_vector<double>();
  };
  CHECK(by(linear) == Values{1.5, 3, 14, 16});
  CHECK(by(lower) == Values{1, 2, 8, 16});
  CHECK(by(higher) == Values{2, 4, 16, 16});
  CHECK(by(nearest) == Values{1, 4, 16, 16});
  CHECK(by(midpoint) == Values{1.5, 3, 12, 16});
}

TEST_CASE("quantiles keep axes, extremes and NaN") {
  const Tensor cube = counting({2, 3, 4}, i32);
  CHECK(content(median(cube, {.axis = {0, 2}, .keepdims = true})) == Content{f32, {1, 3, 1}, {7.5, 11.5, 15.5}});
  CHECK(content(quantile(cube, {1, 0}, {.axis = {1, 2}})) == Content{f32, {2, 2}, {11, 23, 0, 12}});
  CHECK(content(median(zeros({2, 0}), {.axis = 1})) == Content{f32, {2}, {nan, nan}});
  CHECK(content(median(tensor({{inf, inf}, {-inf, 1}, {nan, 1}, {0x1p127, 0x1p127}}), {.axis = 1})) ==
        Content{f32, {4}, {inf, -inf, nan, 0x1p127}});
  CHECK(content(quantile(tensor({1, inf}), {0.5, 1})) == Content{f32, {2}, {inf, inf}});
  const Tensor rows = counting({2, 301});
  rows(1, 7).assign(nan);
  CHECK(content(median(rows, {.axis = 1})) == Content{f32, {2}, {150, nan}});
  CHECK(content(median(full({}, 3.0))) == Content{f32, {}, {3}});
}

TEST_CASE("large integers keep their last digits") {
  if (!supports(current_device(), f64)) return;
  const Tensor times = tensor({1700000500, 1700000001, 1700000102}, {.dtype = i32});
  CHECK(content(quantile(times, 0.7, {.method = QuantileMethod::lower})) == Content{i32, {}, {1700000102}});
  CHECK_ERROR(value, "no element", quantile(times(slice(0, 0)), 0.7, {.method = QuantileMethod::lower}));
  const auto [counts, edges] = histogram(times, {.bins = 2});
  CHECK(content(counts) == Content{i64, {2}, {2, 1}});
  CHECK(content(edges) == Content{f64, {3}, {1700000001, 1700000250.5, 1700000500}});
  const Tensor hashes = tensor({{0, 1}, {1, 1}}) + (std::int64_t{1} << 60);
  check_near(distance::pdist(hashes, {.metric = distance::Metric::hamming}), {0.5}, 0);
}

TEST_CASE("a median's gradient goes to the middle elements") {
  const Tensor gradient = grad([](const Tensor& x) { return median(x); })(flip(counting({300})));
  CHECK(content(gradient(slice(148, 152))) == Content{f32, {4}, {0, 0.5, 0.5, 0}});
  CHECK(sum(abs(gradient)).item<double>() == 1);
}

TEST_CASE("moments are accurate far from zero") {
  std::mt19937 engine(7);
  for (const double centre : {0.0, 1e5}) {
    const Values a = sample(500, engine, centre);
    const Values b = sample(500, engine, -centre);
    const Tensor x = stack({as_f32(a), as_f32(b)});
    const auto aa = static_cast<double>(comoment(a, 1, a));
    const auto ab = static_cast<double>(comoment(a, 1, b));
    const auto bb = static_cast<double>(comoment(b, 1, b));
    check_near(cov(x, {.ddof = 0}), {aa, ab, ab, bb}, 1e-5);
    check_near(cov(x(0)), {aa * 500 / 499}, 1e-5);
    const double correlation = ab / std::sqrt(aa * bb);
    check_near(corrcoef(transpose(x), {.rowvar = false}), {1, correlation, correlation, 1}, 1e-6);
    check_near(stats::skew(x(0)), {static_cast<double>(comoment(a, 2, a)) / std::pow(aa, 1.5)}, 1e-5);
    check_near(stats::kurtosis(x(0) * 0x1p80), {static_cast<double>(comoment(a, 3, a)) / (aa * aa) - 3}, 1e-5);
  }
}

TEST_CASE("a variable's correlation with itself is exactly 1") {
  CHECK(content(corrcoef(tensor({{1, 2, 3.0}, {-2, -4, -6.0}}))) == Content{f32, {2, 2}, {1, -1, -1, 1}});
}

TEST_CASE("moments are corrected for small samples, and are NaN without spread") {
  // For three zeros and a one, both corrected estimates are whole numbers.
  check_near(stats::skew(tensor({0, 0, 0, 1.0}), {.bias = false}), {2}, 1e-5);
  check_near(stats::kurtosis(tensor({0, 0, 0, 1.0}), {.bias = false}), {4}, 1e-5);
  CHECK(content(stats::skew(full({1001}, 0.1))) == Content{f32, {}, {nan}});
  CHECK(content(corrcoef(full({1001}, 0.1))) == Content{f32, {}, {nan}});
  CHECK(content(stats::kurtosis(zeros({0, 2}))) == Content{f32, {2}, {nan, nan}});
  const Tensor z = tensor({{1, -1}, {std::complex(0.0, 1.0), std::complex(0.0, -1.0)}});
  CHECK(content(imag(cov(z))) == Content{f32, {2, 2}, {0, -2, 2, 0}});
}

TEST_CASE("a histogram counts by its edges") {
  const Tensor x = tensor({0, 0.5, 1, 1, 2, 4, 4.5, -1, nan, inf});
  const auto [counts, edges] = histogram(x, {.bins = 4, .range = HistogramRange{0, 4}});
  CHECK(content(counts) == Content{i64, {4}, {2, 2, 1, 1}});
  CHECK(content(edges) == Content{f32, {5}, {0, 1, 2, 3, 4}});
  CHECK(content(histogram(x, tensor({-inf, 1, 1, inf})).counts) == Content{i64, {3}, {3, 0, 6}});
  CHECK(content(histogram(full({3}, 2.0), {.bins = 2}).edges) == Content{f32, {3}, {1.5, 2, 2.5}});
  CHECK(content(histogram(full({3}, 1e6)).counts(5)) == Content{i64, {}, {3}});
  CHECK_ERROR(value, "cannot tell", histogram(x, {.range = HistogramRange{0, 1e39}}));
  CHECK_ERROR(unsupported, "histogram", grad([](const Tensor& v) { return sum(histogram(v).edges); })(counting({3})));
  std::mt19937 engine(8);
  for (int round = 1; round < 8; ++round) {
    CHECK(sum(histogram(as_f32(sample(999, engine)) / 7, {.bins = 3 * round}).counts).item<int>() == 999);
  }
}

TEST_CASE("the mode is the least of the commonest") {
  const auto [values, counts] =
      stats::mode(tensor({{3, 1, 3, 1, 0}, {nan, 2, nan, 5, 4}, {4, 3, 2, 1, 9}}), {.axis = 1});
  CHECK(content(values) == Content{f32, {3}, {1, nan, 1}});
  CHECK(content(counts) == Content{i64, {3}, {2, 2, 1}});
  CHECK(content(stats::mode(tensor({7}), {.keepdims = true}).values) == Content{i64, {1}, {7}});
}

TEST_CASE("each metric has its definition") {
  using enum distance::Metric;
  const auto apart = [](distance::Metric metric, double p = 2) {
    return distance::cdist(tensor({{3, 0, 4, 0.0}}), tensor({{0, 0, 4, 4.0}}), {.metric = metric, .p = p});
  };
  check_near(apart(euclidean), {5}, 1e-6);
  check_near(apart(sqeuclidean), {25}, 0);
  check_near(apart(cityblock), {7}, 0);
  check_near(apart(chebyshev), {4}, 0);
  check_near(apart(minkowski, 3), {std::cbrt(91.0)}, 2e-6);
  check_near(apart(minkowski, inf), {4}, 0);
  if (supports(current_device(), f64)) check_near(apart(minkowski, 200), {4}, 0);
  check_near(apart(cosine), {1 - 16 / (5 * std::sqrt(32.0))}, 2e-7);
  check_near(apart(correlation), {1 - 2 / std::sqrt(12.75 * 16)}, 3e-7);
  check_near(apart(hamming), {0.5}, 0);
  check_near(apart(jaccard), {2.0 / 3}, 2e-7);
  check_near(distance::pdist(zeros({2, 3}), {.metric = jaccard}), {0}, 0);
  check_near(distance::pdist(tensor({{1e7, 5}, {1e7 + 1, 5}, {1e7, 5}})), {1, 0, 1}, 0);
}

TEST_CASE("condensed distances are those above the diagonal") {
  std::mt19937 engine(9);
  for (const std::int64_t count : {1, 2, 3, 40}) {
    const Tensor points = as_f32(sample(3 * count, engine), {count, 3});
    const Tensor square = distance::cdist(points, points);
    CHECK(content(distance::squareform(square)) == content(distance::pdist(points)));
    CHECK(content(distance::squareform(distance::pdist(points))) == content(square));
  }
  CHECK(content(distance::squareform(tensor({1, 2, 3}))) == Content{i64, {3, 3}, {0, 1, 2, 1, 0, 3, 2, 3, 0}});
  CHECK(content(distance::cdist(zeros({1, 0}), zeros({2, 0}))) == Content{f32, {1, 2}, {0, 0}});
}

TEST_CASE("polynomials multiply, and vanish at their roots") {
  const Tensor c = poly::polyfromroots(tensor({1, 2, 3.0}));
  CHECK(content(c) == Content{f32, {4}, {-6, 11, -6, 1}});
  CHECK(content(poly::polyval(counting({2, 2}), c)) == Content{f32, {2, 2}, {-6, 0, 0, 0}});
  CHECK(content(poly::polymul(tensor({1, 1.0}), c)) == Content{f32, {5}, {-6, 5, 5, -5, 1}});
  for (const int terms : {1, 9, 10, 20}) {
    CHECK(poly::polyval(full({}, 2.0), ones({terms})).item<double>() == std::exp2(terms) - 1);
  }
  CHECK(grad([&](const Tensor& x) { return poly::polyval(x, c); })(full({}, 4.0)).item<double>() == 11);
}

TEST_CASE("statistics refuse what has no answer") {
  const Tensor x = counting({3, 4});
  CHECK_ERROR(value, "from 0 to 1: 1.5", quantile(x, {0.5, 1.5}));
  CHECK_ERROR(value, "from 0 to 100: nan", percentile(x, nan));
  CHECK_ERROR(dtype, "median", median(astype(x, c64)));
  CHECK_ERROR(shape, "cov", cov(x(newaxis)));
  CHECK_ERROR(value, "bins", histogram(x, {.bins = 0}));
  CHECK_ERROR(value, "finite", histogram(x * nan));
  CHECK_ERROR(value, "apart", histogram(x + 1e7, {.bins = 100}));
  CHECK_ERROR(value, "decrease", histogram(x, tensor({0, 2, 1.0})));
  CHECK_ERROR(value, "empty axis", stats::mode(zeros({0})));
  CHECK_ERROR(shape, "equally many", distance::cdist(x, transpose(x)));
  CHECK_ERROR(value, "positive", distance::pdist(x, {.metric = distance::Metric::minkowski, .p = 0}));
  CHECK_ERROR(shape, "4 pairs", distance::squareform(x(0)));
  CHECK_ERROR(shape, "poly.polyval", poly::polyval(x, x));
  CHECK_ERROR(unsupported, "distance.pdist", grad([](const Tensor& a) { return sum(distance::pdist(a)); })(x));
}

}  // namespace
}  // namespace numcore::test

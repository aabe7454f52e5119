// Any function of a matrix, by Davies and Higham's blocked form of Parlett's recurrence (2003). A block of close
// eigenvalues takes a Taylor series, whose coefficients come from values on a circle (Lyness and Moler, 1967).

#include <array>
#include <numbers>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "ops/schur/functions.hpp"
#include "ops/schur/triangle.hpp"

namespace numcore::schur {
namespace {

using Function = std::function<Complex(Complex)>;

constexpr int terms = 128;

/// The Taylor series in `(z - centre) / radius`.
struct Series {
  /// Gives nothing unless the terms have fallen to rounding errors, which they do not past a pole or a cut.
  [[nodiscard]] static std::optional<Series> of(const Function& f, Complex centre, double radius) {
    std::array<Complex, terms> circle;
    for (int k = 0; k < terms; ++k) circle[k] = std::polar(1.0, 2 * std::numbers::pi * k / terms);
    Series series{.radius = radius};
    double largest = 0;
    for (int point = 0; point < terms; ++point) {
      const Complex value = f(centre + radius * circle[point]);
      if (!is_finite(value)) return std::nullopt;
      largest = std::max(largest, std::abs(value));
      for (int k = 0; k < terms; ++k)
        series.coefficients[k] += times(value / double{terms}, std::conj(circle[point * k % terms]));
    }
    series.noise = epsilon * (largest + std::abs(series.coefficients[1]) * (std::abs(centre) / radius));
    const auto is_noise = [&](const Complex& c) { return std::abs(c) <= 16 * series.noise; };
    if (!std::ranges::all_of(std::span(series.coefficients).last(terms / 8), is_noise)) return std::nullopt;
    return series;
  }

  double radius;
  double noise = 0;  ///< Of each coefficient.
  std::array<Complex, terms> coefficients{};
};

/// The logarithms of the norms of the powers of `m`, from the zeroth on, for as long as they are not zero.
std::vector<double> growth_of(const Triangle& m) {
  std::vector<double> growth{0};
  for (Triangle power = m; growth.size() < terms;) {
    const double norm = norm_of(power);
    if (!(norm > tiny)) break;
    growth.push_back(growth.back() + std::log(norm));
    power = product(affine(power, 1 / norm, 0), m);
  }
  return growth;
}

std::optional<Triangle> function_of_cluster(const Triangle& t, const Function& f) {
  const Index order = t.rows();
  if (is_diagonal(t))
    return Triangle::tabulate(order, order, [&](Index i, Index j) { return i == j ? f(t(i, i)) : 0; });
  Complex centre = 0;
  for (Index i = 0; i < order; ++i) centre += t(i, i) / static_cast<double>(order);
  const Triangle m = affine(t, 1, -centre);
  double spread = 0;
  for (Index i = 0; i < order; ++i) spread = std::max(spread, std::abs(m(i, i)));

  // A wide circle has larger values, and a narrow one magnifies their errors.
  const std::vector<double> growth = growth_of(m);
  const double widest = std::max(4 * norm_of(m), std::abs(centre) / 2);
  std::optional<Series> best;
  double least_error = std::numeric_limits<double>::infinity();
  constexpr int most_circles = 200;
  for (int circle = 0; circle < most_circles; ++circle) {
    const double radius = widest * std::exp2(-circle / 3.0);
    if (radius <= spread) break;
    const std::optional<Series> series = Series::of(f, centre, radius);
    if (!series) continue;
    double gain = 0;
    for (Index k = 0; k < std::ssize(growth); ++k)
      gain += std::exp(growth[k] - static_cast<double>(k) * std::log(radius));
    if (series->noise * gain > 4 * least_error) break;
    if (!(series->noise * gain < least_error)) continue;
    least_error = series->noise * gain;
    best = series;
  }
  if (!best) return std::nullopt;

  const Triangle x = affine(m, 1 / best->radius, 0);
  Triangle sum(order, order);
  for (Index k = std::ssize(growth) - 1; k >= 0; --k) sum = affine(product(sum, x), 1, best->coefficients[k]);
  return sum;
}

/// Eigenvalues within `reach` of each other get the same number, and so do chains of such.
std::vector<Index> clusters_of(const Triangle& t, double reach) {
  std::vector<Index> clusters(t.rows());
  std::iota(clusters.begin(), clusters.end(), Index{0});
  for (Index j = 0; j < t.rows(); ++j) {
    for (Index i = 0; i < j; ++i) {
      if (clusters[i] == clusters[j] || std::abs(t(i, i) - t(j, j)) > reach) continue;
      std::ranges::replace(clusters, Index{clusters[j]}, Index{clusters[i]});
    }
  }
  return clusters;
}

std::optional<Triangle> function_by_clusters(TriangularForm& form, const Function& f, std::vector<Index> clusters) {
  form.sort_by(clusters);
  Triangle result(form.t.rows(), form.t.rows());
  for (Index begin = 0; begin < form.t.rows();) {
    const Index size = std::ranges::count(clusters, clusters[begin]);
    const std::optional<Triangle> block = function_of_cluster(form.t.block(begin, size), f);
    if (!block) return std::nullopt;
    for (Index j = begin; j < begin + size; ++j) {
      std::ranges::copy(block->column(j - begin), result.column(j, begin).begin());
      for (Index i = begin - 1; i >= 0; --i) result(i, j) = commuting_element(form.t, result, i, j);
    }
    begin += size;
  }
  return result;
}

}  // namespace

Matrix<Complex> function_of(const Matrix<Complex>& a, const Function& f, Field field) {
  TriangularForm form(a);
  double radius = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    if (!is_finite(f(form.t(i, i)))) throw Failure("has an eigenvalue at which the function is not finite");
    radius = std::max(radius, std::abs(form.t(i, i)));
  }
  const auto off_diagonal = [&](Index i, Index j) { return i < j ? form.t(i, j) : 0; };
  const double coupling = Triangle::tabulate(a.rows(), a.rows(), off_diagonal).largest_part();

  // Narrower clusters cost accuracy in the recurrence, and are for where `f` is not analytic across a wide one.
  const double narrowest = std::sqrt(epsilon) * radius;
  Index tried = 0;
  for (double reach = 0.4 * coupling; tried == 0 || reach > narrowest;) {
    reach /= 4;
    const std::vector<Index> clusters = clusters_of(form.t, reach);
    const Index count = std::ssize(std::set(clusters.begin(), clusters.end()));
    if (std::exchange(tried, count) == count) continue;
    const std::optional<Triangle> of_triangle = function_by_clusters(form, f, clusters);
    if (!of_triangle) continue;
    Matrix<Complex> result = form.restore(*of_triangle);
    const double noise = std::sqrt(field.epsilon) * result.largest_part();
    const auto is_complex = [&](Index i, Index j) { return std::abs(result(i, j).imag()) > noise; };
    if (field.is_real && !result.all_of(std::not_fn(is_complex))) fail_as_not_real();
    return result;
  }
  throw Failure("has close eigenvalues around which the function is not analytic");
}

}  // namespace numcore::schur

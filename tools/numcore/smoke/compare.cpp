#include "smoke/compare.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

/// Equal, with the zeros told apart and all NaNs alike.
bool identical(Real a, Real b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }
bool identical(Number a, Number b) { return identical(a.real(), b.real()) && identical(a.imag(), b.imag()); }

/// Measures the errors of float and complex elements, in epsilons; one that no tolerance would excuse is infinite.
class Gauge {
 public:
  Gauge(DType dtype, Tolerance tolerance)
      : dtype_(dtype),
        tolerance_(tolerance),
        format_(format_of(widened(dtype))),
        epsilon_(format_.epsilon()),
        smallest_normal_(format_.smallest_normal()) {}

  [[nodiscard]] Real error(Number got, Number want, Real scale) const {
    // What overflows f32 reaches a narrow format as an infinity, which even an f8 does not saturate.
    if (is_narrow(dtype_) && !is_finite(convert(want, f32)) && !is_finite(got)) want = convert(want, f32);
    const Number rounded = convert(want, dtype_);
    // Terms that overflow may or may not do so on the way, depending on their order and on fusing.
    if (identical(got, rounded) || scale > format_.largest) return 0;
    if (is_flushed(got, want)) return 0;
    if (tolerance_.epsilons == 0) return infinity;
    if (is_complex(dtype_) && !is_finite(rounded) && !is_finite(got)) return 0;
    if (!is_finite(want) || std::isnan(got.real()) || std::isnan(got.imag())) return infinity;
    // An exact zero has a definite sign, unless it comes from terms that cancel.
    if (!is_complex(dtype_) && want == Real{0} && scale == 0) return infinity;

    const Real unit = epsilon_ * std::max({finite_magnitude(want), scale, smallest_normal_});
    if (is_narrow(dtype_) || !is_finite(got)) return error_before_rounding(got, want, unit);
    return finite_magnitude(got - want) / unit;
  }

 private:
  [[nodiscard]] bool is_flushed(Number got, Number want) const {
    if (!tolerance_.flushes_subnormals || !is_finite(got) || !is_finite(want) || got == want) return false;
    return tolerance_.epsilons > 0 ? finite_magnitude(got - want) <= smallest_normal_
                                   : got == Real{0} && finite_magnitude(want) < smallest_normal_;
  }

  /// The least error, to within a factor of two, after which rounding could give `got`.
  [[nodiscard]] Real error_before_rounding(Number got, Number want, Real unit) const {
    for (int share = 64; share >= 1; share /= 2) {
      const Real error = tolerance_.epsilons / static_cast<Real>(share);
      const Number reach = Number(1, 1) * error * unit;
      const Number low = convert(want - reach, dtype_);
      const Number high = convert(want + reach, dtype_);
      if (low.real() <= got.real() && got.real() <= high.real() && low.imag() <= got.imag() &&
          got.imag() <= high.imag()) {
        return error;
      }
    }
    return infinity;
  }

  DType dtype_;
  Tolerance tolerance_;
  FloatFormat format_;
  Real epsilon_;
  Real smallest_normal_;
};

std::string number_text(Number value, DType dtype) {
  const auto digits = std::setprecision(!is_inexact(dtype) ? 20 : part_of(dtype) == f64 ? 17 : 9);
  return is_complex(dtype) ? text(digits, value) : text(digits, value.real());
}

Dims index_of(std::int64_t position, const Shape& shape) {
  Dims index = dense_strides(shape);
  for (int axis = 0; axis < shape.size(); ++axis) index[axis] = position / index[axis] % shape[axis];
  return index;
}

}  // namespace

Comparison compare(const Array& got, DType dtype, const Expected& expected, Tolerance tolerance) {
  if (got.shape != expected.array.shape)
    return {.fault = text("the shape is ", got.shape, ", not ", expected.array.shape)};
  const Gauge gauge(as_inexact(dtype), tolerance);
  Comparison comparison;
  std::int64_t wrong = 0;
  std::string first_wrong;
  for (std::int64_t i = 0; i < std::ssize(got.values); ++i) {
    const Number want = expected.array.values[i];
    const Real error = is_inexact(dtype)
                           ? gauge.error(got.values[i], want, expected.scales.empty() ? 0 : expected.scales[i])
                       : got.values[i] == want ? 0
                                               : infinity;
    if (error <= tolerance.epsilons) {
      comparison.worst_epsilons = std::max(comparison.worst_epsilons, static_cast<double>(error));
    } else if (wrong++ == 0) {
      first_wrong =
          text(index_of(i, got.shape), " is ", number_text(got.values[i], dtype), ", not ", number_text(want, dtype));
      if (std::isfinite(error))
        first_wrong += text(": ", std::setprecision(3), error, " epsilons off, of ", tolerance.epsilons, " allowed");
    }
  }
  if (wrong > 0) comparison.fault = text(wrong, " of ", got.values.size(), " elements are wrong; ", first_wrong);
  return comparison;
}

}  // namespace numcore::tool::smoke

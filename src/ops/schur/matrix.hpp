// Matrices on the host, for the algorithms of this folder, which are too sequential for a device.
// `T` is always `double` or `Complex`.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace numcore::schur {

using Index = std::int64_t;
using Complex = std::complex<double>;

template <class T>
inline constexpr bool is_real = std::is_same_v<T, double>;

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// Below this, rounding errors are no longer relative.
inline constexpr double tiny = std::numeric_limits<double>::min() / epsilon;

/// Why a matrix has no result. The text goes on from "the matrix".
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] inline double conjugate(double x) { return x; }
[[nodiscard]] inline Complex conjugate(Complex x) { return std::conj(x); }

/// A product that does not look for infinities, so that loops of it are vectorised.
[[nodiscard]] inline double times(double a, double b) { return a * b; }
[[nodiscard]] inline Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Within a factor of 1.42 of the absolute value, and quicker.
[[nodiscard]] inline double magnitude(double x) { return std::abs(x); }
[[nodiscard]] inline double magnitude(Complex x) { return std::abs(x.real()) + std::abs(x.imag()); }

[[nodiscard]] inline bool is_finite(Complex x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); }

[[nodiscard]] inline double scaled(double x, int exponent) { return std::ldexp(x, exponent); }
[[nodiscard]] inline Complex scaled(Complex x, int exponent) {
  return {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
}

/// `x / |x|`, or 1 for zero.
template <class T>
[[nodiscard]] T phase_of(T x) {
  if (x == T{}) return 1;
  if (magnitude(x) < tiny) x /= tiny;
  return x / std::abs(x);
}

/// The 2-norm, with no square that overflows or vanishes.
template <class T>
[[nodiscard]] double length_of(std::span<const T> x) {
  double largest = 0;
  for (const T& element : x) largest = std::max(largest, magnitude(element));
  if (largest == 0) return 0;
  double sum = 0;
  for (const T& element : x) sum += std::norm(element / largest);
  return largest * std::sqrt(sum);
}

/// `y += factor * x`, for as many elements as `x` has.
template <class T>
void add_multiple(std::span<T> y, T factor, std::span<const std::type_identity_t<T>> x) {
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += times(factor, x[i]);
}

/// It starts as zeros, and has dense columns.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  /// An odd pitch keeps a row from falling into few sets of the cache.
  Matrix(Index rows, Index columns) : rows_(rows), columns_(columns), pitch_(rows | 1), elements_(pitch_ * columns) {}

  template <class Element>
  [[nodiscard]] static Matrix tabulate(Index rows, Index columns, const Element& element) {
    Matrix result(rows, columns);
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) result(i, j) = element(i, j);
    }
    return result;
  }

  [[nodiscard]] static Matrix identity(Index order) {
    return tabulate(order, order, [](Index i, Index j) { return i == j ? 1.0 : 0.0; });
  }

  [[nodiscard]] Index rows() const noexcept { return rows_; }
  [[nodiscard]] Index columns() const noexcept { return columns_; }
  [[nodiscard]] Index pitch() const noexcept { return pitch_; }
  [[nodiscard]] bool empty() const noexcept { return rows_ == 0; }

  [[nodiscard]] T& operator()(Index i, Index j) { return elements_[j * pitch_ + i]; }
  [[nodiscard]] const T& operator()(Index i, Index j) const { return elements_[j * pitch_ + i]; }

  /// Column `j`, from row `first` down.
  [[nodiscard]] std::span<T> column(Index j, Index first = 0) {
    return std::span(elements_).subspan(j * pitch_ + first, rows_ - first);
  }
  [[nodiscard]] std::span<const T> column(Index j, Index first = 0) const {
    return std::span(elements_).subspan(j * pitch_ + first, rows_ - first);
  }

  /// A copy of the square block that starts at `first` on the diagonal.
  [[nodiscard]] Matrix block(Index first, Index order) const {
    return tabulate(order, order, [&](Index i, Index j) { return (*this)(first + i, first + j); });
  }

  template <class Test>
  [[nodiscard]] bool all_of(const Test& test) const {
    for (Index j = 0; j < columns_; ++j) {
      for (Index i = 0; i < rows_; ++i) {
        if (!test(i, j)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool is_upper_triangular() const {
    return all_of([&](Index i, Index j) { return i <= j || (*this)(i, j) == T{}; });
  }

  /// The greatest absolute value of a real or imaginary part.
  [[nodiscard]] double largest_part() const {
    double largest = 0;
    for (const T& x : elements_) largest = std::max({largest, std::abs(std::real(x)), std::abs(std::imag(x))});
    return largest;
  }

  /// Multiplies by `2^exponent`.
  void scale(int exponent) {
    if (exponent == 0) return;
    for (T& x : elements_) x = scaled(x, exponent);
  }

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  Index pitch_ = 0;
  std::vector<T> elements_;
};

template <class T>
[[nodiscard]] Matrix<Complex> as_complex(const Matrix<T>& a) {
  return Matrix<Complex>::tabulate(a.rows(), a.columns(), [&](Index i, Index j) { return a(i, j); });
}

/// Scales `a`, if need be, to where products of its elements are safe. Returns the exponent that scales it back.
template <class T>
[[nodiscard]] int bring_into_range(Matrix<T>& a) {
  constexpr int limit = 300;
  const double largest = a.largest_part();
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  const int excess = exponent - std::clamp(exponent, -limit, limit);
  a.scale(-excess);
  return excess;
}

}  // namespace numcore::schur

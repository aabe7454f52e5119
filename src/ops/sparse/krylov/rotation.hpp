// A Givens rotation, for the small problems that Krylov methods leave to the host.
#pragma once

#include <cmath>
#include <complex>

namespace numcore::sparse {

struct Rotation {
  double cosine = 1;
  std::complex<double> sine = 0;

  /// The one that makes `y` zero.
  [[nodiscard]] static Rotation clearing(std::complex<double> x, std::complex<double> y) {
    if (y == 0.0) return {};
    const double size = std::abs(x);
    const double length = std::hypot(size, std::abs(y));
    return {size / length, (size > 0 ? x / size : 1) * (std::conj(y) / length)};
  }

  /// For a pair of columns, where this is for a pair of rows.
  [[nodiscard]] Rotation conjugated() const { return {cosine, std::conj(sine)}; }

  void operator()(std::complex<double>& x, std::complex<double>& y) const {
    const std::complex<double> turned = cosine * x + sine * y;
    y = cosine * y - std::conj(sine) * x;
    x = turned;
  }
};

}  // namespace numcore::sparse

// Functions of a finite square matrix, through its triangular form.
#pragma once

#include <functional>

#include "ops/schur/matrix.hpp"

namespace numcore::schur {

/// The numbers that a matrix came as, and that its function will be stored as.
struct Field {
  bool is_real;
  double epsilon;
};

[[noreturn]] void fail_as_not_real();

[[nodiscard]] Matrix<Complex> logarithm(const Matrix<Complex>& a, Field field);
/// For an exponent between -1 and 1 that is not 0.
[[nodiscard]] Matrix<Complex> power(const Matrix<Complex>& a, double exponent, Field field);
[[nodiscard]] Matrix<Complex> sign(const Matrix<Complex>& a);
[[nodiscard]] Matrix<Complex> function_of(const Matrix<Complex>& a, const std::function<Complex(Complex)>& f,
                                          Field field);

}  // namespace numcore::schur

// Polynomials, as vectors of real or complex coefficients with the lowest power first.
//
// Integers become floats. Trailing zeros are kept, so a result's shape depends on shapes alone, but for
// `polyroots`.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::poly {

/// The polynomial `c` at each element of `x`, by Horner's rule.
[[nodiscard]] NUMCORE_API Tensor polyval(const Tensor& x, const Tensor& c);
/// The product of two polynomials.
[[nodiscard]] NUMCORE_API Tensor polymul(const Tensor& a, const Tensor& b);
/// The polynomial with these roots whose highest coefficient is 1.
[[nodiscard]] NUMCORE_API Tensor polyfromroots(const Tensor& roots);
/// The roots, as complex numbers in ascending order of their real and then their imaginary parts. Trailing zeros of
/// `c` are dropped first. They are the eigenvalues of the companion matrix, which the host computes.
[[nodiscard]] NUMCORE_API Tensor polyroots(const Tensor& c);

}  // namespace numcore::poly

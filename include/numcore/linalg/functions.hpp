// Functions of square matrices. They hold for defective and non-normal matrices too.
#pragma once

#include <complex>
#include <functional>

#include "numcore/tensor.hpp"

namespace numcore::linalg {

/// The product of `n` copies of `a`, or for a negative `n` of its inverse. Otherwise the dtype stays, whatever it is.
[[nodiscard]] NUMCORE_API Tensor matrix_power(const Tensor& a, Int n);

/// The exponential. It waits for the device once, to learn how many squarings the matrices need.
[[nodiscard]] NUMCORE_API Tensor expm(const Tensor& a);

// The rest compute on the host from the Schur form, in double precision, and have no gradient. A matrix that is not
// finite is a `linalg` error, and so is a real one whose result is not real.

/// The principal logarithm, of a matrix that is not singular.
[[nodiscard]] NUMCORE_API Tensor logm(const Tensor& a);
/// The principal square root.
[[nodiscard]] NUMCORE_API Tensor sqrtm(const Tensor& a);
/// The principal value of `a^t`. For a whole `t` it is `matrix_power`.
[[nodiscard]] NUMCORE_API Tensor fractional_matrix_power(const Tensor& a, double t);
/// The matrix that has 1 or -1 for each eigenvalue, as its real part is positive or negative. None may be zero.
[[nodiscard]] NUMCORE_API Tensor signm(const Tensor& a);

using ScalarFunction = std::function<std::complex<double>(std::complex<double>)>;

/// `f` of the matrix. It is called on this thread, at the eigenvalues and around those that lie close together, where
/// it must be analytic.
[[nodiscard]] NUMCORE_API Tensor funm(const Tensor& a, const ScalarFunction& f);

}  // namespace numcore::linalg

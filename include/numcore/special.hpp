// The special functions of `scipy.special`, element by element.
//
// Operands broadcast and promote as for `hypot`, so integers become floats and complex tensors are refused. Outside
// its domain a function gives NaN. docs/special.md has the error of each, and says which need a device with f64.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::special {

// The error function and the normal distribution.

/// The error function.
[[nodiscard]] NUMCORE_API Tensor erf(const Tensor& x);
/// `1 - erf(x)`, accurate where that is small.
[[nodiscard]] NUMCORE_API Tensor erfc(const Tensor& x);
/// The inverse of `erf`.
[[nodiscard]] NUMCORE_API Tensor erfinv(const Tensor& x);
/// The chance that a standard normal number is below `x`.
[[nodiscard]] NUMCORE_API Tensor ndtr(const Tensor& x);
/// The inverse of `ndtr`.
[[nodiscard]] NUMCORE_API Tensor ndtri(const Tensor& p);

// Gamma and beta functions.

/// The gamma function, which is `(x - 1)!` at a positive integer.
[[nodiscard]] NUMCORE_API Tensor gamma(const Tensor& x);
/// `log(abs(gamma(x)))`.
[[nodiscard]] NUMCORE_API Tensor gammaln(const Tensor& x);
/// The derivative of `gammaln`.
[[nodiscard]] NUMCORE_API Tensor digamma(const Tensor& x);
/// `gamma(a) * gamma(b) / gamma(a + b)`.
[[nodiscard]] NUMCORE_API Tensor beta(const Operand& a, const Operand& b);
/// The regularised incomplete beta function: the chance that a beta(a, b) number is below `x`.
[[nodiscard]] NUMCORE_API Tensor betainc(const Operand& a, const Operand& b, const Operand& x);
/// The `x` at which `betainc(a, b, x)` is `p`.
[[nodiscard]] NUMCORE_API Tensor betaincinv(const Operand& a, const Operand& b, const Operand& p);
/// The regularised lower incomplete gamma function: the chance that a gamma(a) number is below `x`.
[[nodiscard]] NUMCORE_API Tensor gammainc(const Operand& a, const Operand& x);
/// `1 - gammainc(a, x)`, accurate where that is small.
[[nodiscard]] NUMCORE_API Tensor gammaincc(const Operand& a, const Operand& x);
/// The `x` at which `gammainc(a, x)` is `p`.
[[nodiscard]] NUMCORE_API Tensor gammaincinv(const Operand& a, const Operand& p);

// Bessel functions, of the order in their name.

/// Of the first kind.
[[nodiscard]] NUMCORE_API Tensor j0(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor j1(const Tensor& x);
/// Of the second kind.
[[nodiscard]] NUMCORE_API Tensor y0(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor y1(const Tensor& x);
/// Modified, of the first kind.
[[nodiscard]] NUMCORE_API Tensor i0(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor i1(const Tensor& x);
/// Modified, of the second kind.
[[nodiscard]] NUMCORE_API Tensor k0(const Tensor& x);
[[nodiscard]] NUMCORE_API Tensor k1(const Tensor& x);

// Integrals.

/// The complete elliptic integral of the first kind, for the parameter `m`, which is the square of the modulus.
[[nodiscard]] NUMCORE_API Tensor ellipk(const Tensor& m);
/// The same of the second kind.
[[nodiscard]] NUMCORE_API Tensor ellipe(const Tensor& m);
/// The Airy function Ai.
[[nodiscard]] NUMCORE_API Tensor airy_ai(const Tensor& x);
/// The Airy function Bi.
[[nodiscard]] NUMCORE_API Tensor airy_bi(const Tensor& x);

struct FresnelResult {
  Tensor s;
  Tensor c;
};

/// The integrals of `sin(pi t^2 / 2)` and `cos(pi t^2 / 2)` from 0 to `x`.
[[nodiscard]] NUMCORE_API FresnelResult fresnel(const Tensor& x);

// Hypergeometric functions. Where cancellation would leave fewer than about eight digits, they give NaN.

/// Kummer's confluent function.
[[nodiscard]] NUMCORE_API Tensor hyp1f1(const Operand& a, const Operand& b, const Operand& x);
/// Gauss's function. Beyond `x = 1` it is infinite, unless it is a polynomial times a whole power of `1 - x`.
[[nodiscard]] NUMCORE_API Tensor hyp2f1(const Operand& a, const Operand& b, const Operand& c, const Operand& x);

// Legendre functions. The degree `n` and the order `m` are integers; a degree above 50,000 gives NaN.

/// The Legendre polynomial.
[[nodiscard]] NUMCORE_API Tensor eval_legendre(const Operand& n, const Operand& x);
/// The associated Legendre function, with the Condon-Shortley phase.
[[nodiscard]] NUMCORE_API Tensor lpmv(const Operand& m, const Operand& n, const Operand& x);
/// The spherical harmonic, which is complex, at the polar angle `theta` and the azimuth `phi`.
[[nodiscard]] NUMCORE_API Tensor sph_harm_y(const Operand& n, const Operand& m, const Operand& theta,
                                            const Operand& phi);

}  // namespace numcore::special

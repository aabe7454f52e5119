// The special functions, against the C library where it has them, and otherwise at parameters with closed forms.

#include <cmath>
#include <numbers>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

constexpr Real pi = std::numbers::pi_v<Real>;

struct Special {
  const char* call;
  Real low;
  Real high;
  Real (*value)(Real);
  double epsilons;
  Real scale = 0;  ///< What errors are relative to near a zero.
};

/// Over [0, pi], by the midpoint rule, which converges geometrically for a smooth, even, periodic integrand.
template <class Integrand>
Real mean_of(Integrand integrand) {
  constexpr int steps = 96;
  Real sum = 0;
  for (int i = 0; i < steps; ++i) sum += integrand(pi * (i + 0.5L) / steps);
  return sum / steps;
}

template <int Order>
Real bessel_i(Real x) {
  return mean_of([=](Real t) { return std::exp(x * std::cos(t)) * std::cos(Order * t); });
}

template <int Order>
Real bessel_k(Real x) {
  constexpr Real end = 8;
  return end *
         mean_of([=](Real t) { return std::exp(-x * std::cosh(t * end / pi)) * std::cosh(Order * t * end / pi); });
}

Real elliptic(Real m, Real power) {
  return pi / 2 * mean_of([=](Real t) { return std::pow(1 - m * std::sin(t / 2) * std::sin(t / 2), power); });
}

Real ndtr(Real x) { return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }

Real ndtri(Real chance) {
  Real x = 0;
  for (int i = 0; i < 24; ++i) x -= (ndtr(x) - chance) * std::sqrt(2 * pi) * std::exp(x * x / 2);
  return x;
}

Real digamma(Real x) {
  Real sum = 0;
  for (int i = 0; i < 100; ++i) sum -= 1 / (x + i);
  const Real u = 1 / (x + 100);
  return sum - std::log(u) - u / 2 - u * u * (1 / 12.0L - u * u * (1 / 120.0L - u * u / 252));
}

/// The solution of y'' = x y with this value and slope at zero.
Real airy(Real x, Real value, Real slope) {
  Real sum = 0;
  for (int k = 3; k < 150; k += 3) {
    sum += value + slope * x;
    value *= x * x * x / (k * (k - 1));
    slope *= x * x * x / (k * (k + 1));
  }
  return sum;
}

Real airy_value() { return 1 / (std::cbrt(9.0L) * std::tgamma(2 / 3.0L)); }
Real airy_slope() { return 1 / (std::cbrt(3.0L) * std::tgamma(1 / 3.0L)); }

constexpr auto specials = std::to_array<Special>({
    {"erf(a)", -5, 5, [](Real x) { return std::erf(x); }, 4},
    {"erfc(a)", -3, 9, [](Real x) { return std::erfc(x); }, 8},
    {"erfinv(a)", -0.999L, 0.999L, [](Real x) { return ndtri((1 + x) / 2) / std::numbers::sqrt2_v<Real>; }, 8, 0.1L},
    {"ndtr(a)", -12, 5, ndtr, 8},
    {"ndtri(a)", 0.0005L, 0.999L, ndtri, 8, 0.1L},
    {"gamma(a)", -20, 30, [](Real x) { return std::tgamma(x); }, 12},
    {"gammaln(a)", -10, 20, [](Real x) { return std::log(std::abs(std::tgamma(x))); }, 8, 4},
    {"digamma(a)", 0.01L, 20, digamma, 8, 1},
    {"j0(a)", -30, 30, [](Real x) { return mean_of([=](Real t) { return std::cos(x * std::sin(t)); }); }, 8, 0.5L},
    {"j1(a)", -30, 30, [](Real x) { return mean_of([=](Real t) { return std::cos(t - x * std::sin(t)); }); }, 8, 0.5L},
    {"y0(a)", 0.01L, 30, [](Real x) { return Real{::y0(static_cast<double>(x))}; }, 12, 0.5L},
    {"y1(a)", 0.01L, 30, [](Real x) { return Real{::y1(static_cast<double>(x))}; }, 12, 0.5L},
    {"i0(a)", -20, 20, bessel_i<0>, 12},
    {"i1(a)", -20, 20, bessel_i<1>, 12, 0.1L},
    {"k0(a)", 0.1L, 20, bessel_k<0>, 8},
    {"k1(a)", 0.1L, 20, bessel_k<1>, 8},
    {"ellipk(a)", -3, 0.9L, [](Real m) { return elliptic(m, -0.5L); }, 8},
    {"ellipe(a)", -3, 0.9L, [](Real m) { return elliptic(m, 0.5L); }, 8},
    {"airy_ai(a)", -5, 4, [](Real x) { return airy(x, airy_value(), -airy_slope()); }, 32, 0.5L},
    {"airy_bi(a)", -5, 11, [](Real x) { return std::sqrt(3.0L) * airy(x, airy_value(), airy_slope()); }, 32, 0.5L},
    {"beta(a, 2)", 0.1L, 20, [](Real x) { return 1 / (x * (x + 1)); }, 64},
    {"betainc(0.5, 0.5, a)", 0, 1, [](Real x) { return 2 / pi * std::asin(std::sqrt(x)); }, 64},
    {"betaincinv(3, 1, a)", 0.001L, 1, [](Real x) { return std::cbrt(x); }, 64},
    {"gammainc(0.5, a)", 0, 9, [](Real x) { return std::erf(std::sqrt(x)); }, 64},
    {"gammaincc(2, a)", 0, 20, [](Real x) { return (1 + x) * std::exp(-x); }, 64},
    {"gammaincinv(1, a)", 0.001L, 0.999L, [](Real x) { return -std::log1p(-x); }, 64},
    {"hyp1f1(1, 2, a)", -30, 30, [](Real x) { return std::expm1(x) / x; }, 8},
    {"hyp2f1(1, 1, 2, a)", -9, 0.99L, [](Real x) { return -std::log1p(-x) / x; }, 64},
    {"eval_legendre(3, a)", -2, 2, [](Real x) { return (5 * x * x - 3) * x / 2; }, 8, 1},
    {"lpmv(1, 2, a)", -1, 1, [](Real x) { return -3 * x * std::sqrt((1 - x) * (1 + x)); }, 8, 1},
});

Case special_case(const Special& special, DType dtype, View view) {
  return {text("special.", special.call),
          {{dtype, {3, 87}, view, uniform(special.low, special.high)}},
          dtype,
          [&](Arrays x) {
            return Expected{tabulate(x[0].shape, [&](std::int64_t i) { return special.value(x[0].values[i].real()); }),
                            std::vector(x[0].values.size(), special.scale)};
          },
          special.epsilons};
}

/// The sine integral, by its Taylor series.
Case fresnel_case(DType dtype) {
  const auto integral = [](Real x) {
    Number term = x;
    Number sum = 0;
    for (int k = 0; k < 70; ++k) {
      sum += term / Real(2 * k + 1);
      term *= Number(0, pi / 2 * x * x / (k + 1));
    }
    return sum.imag();
  };
  return {"special.fresnel(a)[0]",
          {{dtype, {259}, View::dense, uniform(-2.25L, 2.25L)}},
          dtype,
          [=](Arrays x) {
            return Expected{tabulate(x[0].shape, [&](std::int64_t i) { return integral(x[0].values[i].real()); })};
          },
          12};
}

Case harmonic_case(DType dtype) {
  return {"special.sph_harm_y(2, 1, a, b)",
          {{dtype, {9, 1}, View::dense, uniform(0, 3)}, {dtype, {31}, View::strided, uniform(-6, 6)}},
          dtype == f64 ? c128 : c64,
          [](Arrays x) {
            return Expected{tabulate({9, 31}, [&](std::int64_t i) {
              const Real size = -std::sqrt(15 / (32 * pi)) * std::sin(2 * x[0].values[i / 31].real());
              return size * std::polar(1.0L, x[1].values[i % 31].real());
            })};
          },
          12};
}

}  // namespace

void add_special_cases(Cases& cases) {
  for (const Special& special : specials) {
    cases.add(special_case(special, f32, View::dense), std::string_view(special.call) == "gammaln(a)");
    cases.add(special_case(special, f64, View::strided), std::string_view(special.call) == "j0(a)");
  }
  for (const DType dtype : {f16, bf16}) cases.add(special_case(specials.front(), dtype, View::transposed));
  for (const DType dtype : {f32, f64}) {
    cases.add(fresnel_case(dtype));
    cases.add(harmonic_case(dtype));
  }
}

}  // namespace numcore::tool::smoke

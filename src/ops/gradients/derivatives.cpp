// A line for each function of kernels/math/functions.def that has a derivative. At kinks they follow PyTorch.

#include "ops/gradients/derivatives.hpp"

#include <numbers>

#include "ops/gradients/rule.hpp"

namespace numcore::symbolic {
namespace {

using F = Function;
using Gradient = std::optional<Symbol>;

constexpr std::complex<double> i{0, 1};
constexpr double inverse_sqrt_two_pi = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

Symbol exp(const Symbol& x) { return call<F::exp>(x); }
Symbol sign(const Symbol& x) { return call<F::sign>(x); }
Symbol rsqrt(const Symbol& x) { return call<F::rsqrt>(x); }
Symbol sigmoid(const Symbol& x) { return call<F::sigmoid>(x); }
Symbol normal_density(const Symbol& x) { return exp(-0.5 * x * x) * inverse_sqrt_two_pi; }

/// `x / divisor`, but 0 where the divisor is, and so are all its derivatives.
Symbol over(const Symbol& x, const Symbol& divisor) {
  const Symbol is_zero = divisor == 0;
  return where(is_zero, 0, x / where(is_zero, 1, divisor));
}

/// The slope of `x * sigmoid(u)`, where that of `u` is `rise`.
Symbol gate_slope(const Symbol& x, const Symbol& u, const Symbol& rise) {
  const Symbol gate = sigmoid(u);
  const Symbol bend = gate * (1 - gate);
  return gate + bend * where(bend == 0, 0, x * rise);
}

Symbol gelu_tanh_slope(const Symbol& x) {
  constexpr double scale = 4 * inverse_sqrt_two_pi;
  constexpr double cubic = 0.044715 * scale;
  return gate_slope(x, x * (scale + cubic * x * x), scale + 3 * cubic * x * x);
}

/// `j1(x) / x` for a `sign` of -1, or `i1(x) / x` for 1. Near 0 it is a series, whose derivatives do not cancel.
Symbol bessel_over_argument(const Symbol& x, const Symbol& value, double sign) {
  const Symbol is_small = call<F::abs>(x) < 0.0625;
  const Symbol u = sign * x * x;
  const Symbol series = 0.5 + u * (1.0 / 16 + u * (1.0 / 384 + u * (1.0 / 18432 + u / 1474560)));
  return where(is_small, series, value / where(is_small, 1, x));
}

/// A tie shares the gradient.
Symbol unless_beaten(const Symbol& is_beaten, const Symbol& is_tied, const Symbol& g) {
  return where(is_beaten, 0, where(is_tied, g * 0.5, g));
}

Gradient of_base(const Symbol& a, const Symbol& b, const Symbol& g) {
  if (b.is(0)) return std::nullopt;
  if (b.is(1)) return g;
  if (b.is(3)) return g * conj(3 * a * a);
  return g * conj(b * call<F::pow>(a, where((b == 0) & (a == 0), 0, b - 1)));
}

Symbol of_exponent(const Symbol& a, const Symbol& b, const Symbol& y, const Symbol& g) {
  const Symbol is_flat = a.is_complex() ? a == 0 : (a == 0) & (0 <= b);
  return g * conj(y * call<F::log>(where(is_flat, 1, a)));
}

Gradient of_unary(const Call& one) {
  const auto& [function, a, b, c, y, g] = one;
  switch (function) {
    case F::identity: return g;
    case F::negative: return -g;
    case F::conj: return conj(g);
    case F::abs: return g * sign(a);
    case F::sign: return a.is_complex() ? Gradient(over(g - y * y * conj(g), 2 * call<F::abs>(a))) : std::nullopt;
    case F::angle: return a.is_complex() ? Gradient(over(g, conj(a)) * i) : std::nullopt;
    case F::square: return g * conj(2 * a);
    case F::reciprocal: return -g * conj(y * y);
    case F::sqrt: return g / conj(2 * y);
    case F::rsqrt: return -0.5 * g * y * y * y;
    case F::cbrt: return g / (3 * y * y);
    case F::exp: return g * conj(y);
    case F::exp2: return g * y * std::numbers::ln2;
    case F::expm1: return g * exp(a);
    case F::log: return g / conj(a);
    case F::log2: return g / a * std::numbers::log2e;
    case F::log10: return g / a * std::numbers::log10e;
    case F::log1p: return g / (1 + a);
    case F::sin: return g * conj(call<F::cos>(a));
    case F::cos: return -g * conj(call<F::sin>(a));
    case F::tan: return g * (1 + y * y);
    case F::asin: return g * rsqrt((1 - a) * (1 + a));
    case F::acos: return -g * rsqrt((1 - a) * (1 + a));
    case F::atan: return g / (1 + a * a);
    case F::sinh: return g * call<F::cosh>(a);
    case F::cosh: return g * call<F::sinh>(a);
    case F::tanh: return g * conj((1 - y) * (1 + y));
    case F::asinh: return g / call<F::hypot>(a, 1);
    case F::acosh: return g * rsqrt(a - 1) * rsqrt(a + 1);
    case F::atanh: return g / ((1 - a) * (1 + a));
    case F::floor:
    case F::ceil:
    case F::trunc:
    case F::round: return std::nullopt;
    case F::relu: return where(y <= 0, 0, g);
    case F::sigmoid: return g * y * (1 - y);
    case F::softplus: return g * sigmoid(a);
    case F::silu: return g * gate_slope(a, a, 1);
    case F::gelu: return g * (call<F::ndtr>(a) + call<F::clip>(a, -40, 40) * normal_density(a));
    case F::gelu_tanh: return g * gelu_tanh_slope(a);
    case F::erf: return g * exp(-a * a) * (2 * std::numbers::inv_sqrtpi);
    case F::erfc: return g * exp(-a * a) * (-2 * std::numbers::inv_sqrtpi);
    case F::erfinv: return g * exp(y * y) / (2 * std::numbers::inv_sqrtpi);
    case F::ndtr: return g * normal_density(a);
    case F::ndtri: return g / normal_density(y);
    case F::gamma: return g * y * call<F::digamma>(a);
    case F::gammaln: return g * call<F::digamma>(a);
    case F::digamma: return g * call<F::polygamma>(1, a);
    case F::j0: return -g * call<F::j1>(a);
    case F::j1: return g * (call<F::j0>(a) - bessel_over_argument(a, y, -1));
    case F::y0: return -g * call<F::y1>(a);
    case F::y1: return g * (call<F::y0>(a) - y / a);
    case F::i0: return g * call<F::i1>(a);
    case F::i1: return g * (call<F::i0>(a) - bessel_over_argument(a, y, 1));
    case F::k0: return -g * call<F::k1>(a);
    case F::k1: return -g * (call<F::k0>(a) + y / a);
    case F::fresnel_s: return g * call<F::sin>(std::numbers::pi / 2 * a * a);
    case F::fresnel_c: return g * call<F::cos>(std::numbers::pi / 2 * a * a);
    default: fail_without_rule();
  }
}

Gradient of_binary(const Call& one, bool is_first) {
  const auto& [function, a, b, c, y, g] = one;
  const Symbol& own = is_first ? a : b;
  const Symbol& other = is_first ? b : a;
  switch (function) {
    case F::add: return g;
    case F::subtract: return is_first ? g : -g;
    case F::multiply: return g * conj(other);
    case F::divide: return is_first ? g / conj(b) : -g * conj(a / b / b);
    case F::floor_divide: return std::nullopt;
    case F::remainder: return is_first ? g : -g * call<F::floor_divide>(a, b);
    case F::pow: return is_first ? of_base(a, b, g) : of_exponent(a, b, y, g);
    case F::maximum: return unless_beaten(own < other, a == b, g);
    case F::minimum: return unless_beaten(own > other, a == b, g);
    case F::atan2: return g * over(over(is_first ? b : -a, call<F::hypot>(a, b)), call<F::hypot>(a, b));
    case F::hypot: return g * over(own, y);
    case F::copysign: return is_first ? Gradient(g * sign(a) * sign(y)) : std::nullopt;
    case F::logaddexp: return g * sigmoid(own - other);
    case F::complex: return real(is_first ? g : g * -i);
    case F::leaky_relu: return is_first ? where(a > 0, g, g * b) : where(a > 0, 0, g * a);
    case F::polygamma: return g * call<F::polygamma>(a + 1, b);  // Its order is always a constant.
    case F::elu:
      if (!is_first) fail_without_rule();
      return where(a > 0, g, g * b * exp(where(a > 0, 0, a)));
    default: fail_without_rule();
  }
}

Gradient of_ternary(const Call& one, std::size_t position) {
  const auto& [function, a, b, c, y, g] = one;
  switch (function) {
    case F::fma:
    case F::progression: return position == 2 ? g : g * conj(position == 0 ? b : a);
    case F::where:
      if (position == 0) return std::nullopt;
      return position == 1 ? where(a, g, 0) : where(a, 0, g);
    case F::clip:
      if (position == 0) return where((b <= a) & (a <= c), g, 0);
      return where(position == 1 ? (a < b) & (b <= c) : (c < a) | (c < b), g, 0);
    default: fail_without_rule();
  }
}

}  // namespace

std::optional<Symbol> gradient_of(const Call& call, std::size_t position) {
  const int arity = row_of(call.function).arity;
  if (arity == 1) return of_unary(call);
  return arity == 2 ? of_binary(call, position == 0) : of_ternary(call, position);
}

}  // namespace numcore::symbolic

#include "smoke/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace numcore::tool::smoke {
namespace {

Real times(Real a, Real b) { return a * b; }
Number times(Number a, Number b) { return a * b; }
using smoke::times;

/// The low 128 bits of the sum: a product of two u64 leaves no room in a `Wide`.
Wide plus(Wide a, Wide b) {
  Wide sum = 0;
  __builtin_add_overflow(a, b, &sum);
  return sum;
}

bool truth(Wide a) { return a != 0; }
bool truth(Real a) { return a != 0; }
bool truth(Number a) { return a != Real{0}; }

Number as_number(Wide a) { return static_cast<Real>(a); }
Number as_number(Real a) { return a; }
Number as_number(Number a) { return a; }

bool has_nan(Number a) { return std::isnan(a.real()) || std::isnan(a.imag()); }
bool has_infinity(Number a) { return std::isinf(a.real()) || std::isinf(a.imag()); }

Number direction(Number a) {
  if (a.imag() != 0 || has_nan(a)) return a / std::abs(a);
  return {static_cast<Real>((a.real() > 0) - (a.real() < 0)), a.imag()};
}

Wide larger(Wide a, Wide b) { return std::max(a, b); }
/// NaN wins, and +0 over -0.
Real larger(Real a, Real b) { return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b; }
template <class T>
T smaller(T a, T b) {
  return -larger(-a, -b);
}

Wide floor_quotient(Wide a, Wide b) { return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
Wide floor_remainder(Wide a, Wide b) { return b == 0 ? 0 : a - floor_quotient(a, b) * b; }

Real floor_remainder(Real a, Real b) {
  const Real rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(Real{0}, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

Real floor_quotient(Real a, Real b) {
  if (b == 0) return a / b;
  const Real rest = std::fmod(a, b);
  const Real quotient = std::rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  return quotient == 0 ? std::copysign(Real{0}, a / b) : quotient;
}

Real power(Real a, Real b) { return std::pow(a, b); }

Wide power(Wide a, Wide b) {
  if (b < 0) return a == 1 || a == -1 ? power(a, -b) : 0;
  return b == 0 ? 1 : times(power(times(a, a), b / 2), b % 2 == 1 ? a : 1);
}

Number power(Number a, Number b) {
  if (!truth(b)) return 1;
  if (!truth(a)) return b.real() > 0 ? 0 : not_a_number;
  return std::exp(b * std::log(a));
}

Real log_add_exp(Real a, Real b) {
  if (a == b) return a + std::log(Real{2});
  return larger(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

bool shifts_out(Wide count) { return count < 0 || count >= 64; }

Real unit_scale(Number, Number, Number) { return 1; }
Real product_scale(Number a, Number b, Number c) { return finite_magnitude(a * b) + finite_magnitude(c); }
/// The rounding of a complex logarithm is multiplied by the exponent.
Real power_scale(Number a, Number b, Number) {
  return a.imag() == 0 && b.imag() == 0 ? 0 : finite_magnitude(power(a, b)) * finite_magnitude(b);
}

constexpr Accuracy exact{0, 0};
constexpr Accuracy addition{1, 1};
constexpr Accuracy product{1, 4};
constexpr Accuracy division{1, 8, 3};
constexpr Accuracy elementary{4, 8};
constexpr Accuracy exact_if_real{0, 4};

constexpr Bodies operator|(Bodies a, Bodies b) {
  return {a.integer ? a.integer : b.integer, a.real ? a.real : b.real, a.complex ? a.complex : b.complex};
}

// Each makes an expression in a, b and c the body for some kinds of number, named as in kernels/math/functions.def.
#define BODY(Operand, Result, ...)                                                                   \
  []([[maybe_unused]] Operand a, [[maybe_unused]] Operand b, [[maybe_unused]] Operand c) -> Result { \
    return __VA_ARGS__;                                                                              \
  }
#define INTEGER(...) \
  Bodies { .integer = BODY(Wide, Wide, __VA_ARGS__) }
#define REAL(...) \
  Bodies { .real = BODY(Real, Number, __VA_ARGS__) }
#define COMPLEX(...) \
  Bodies { .complex = BODY(Number, Number, __VA_ARGS__) }
#define ORDERED(...) (INTEGER(__VA_ARGS__) | REAL(__VA_ARGS__))
#define INEXACT(...) (REAL(__VA_ARGS__) | COMPLEX(__VA_ARGS__))
#define ALL(...) (INTEGER(__VA_ARGS__) | INEXACT(__VA_ARGS__))

using enum Gives;

const auto table = std::to_array<Function>({
    {"negative", 1, no_bool, exact, ALL(-a)},
    {"abs", 1, part, exact_if_real, INTEGER(a < 0 ? -a : a) | INEXACT(std::abs(a))},
    {"sign", 1, no_bool, exact_if_real, INTEGER((a > 0) - (a < 0)) | INEXACT(direction(a))},
    {"square", 1, no_bool, product, ALL(times(a, a))},
    {"reciprocal", 1, same, division, INEXACT(Real{1} / a)},
    {"sqrt", 1, same, division, INEXACT(std::sqrt(a))},
    {"rsqrt", 1, same, elementary, REAL(1 / std::sqrt(a))},
    {"cbrt", 1, same, elementary, REAL(std::cbrt(a))},
    {"exp", 1, same, elementary, INEXACT(std::exp(a))},
    {"exp2", 1, same, elementary, REAL(std::exp2(a))},
    {"expm1", 1, same, elementary, REAL(std::expm1(a))},
    {"log", 1, same, elementary, INEXACT(std::log(a))},
    {"log2", 1, same, elementary, REAL(std::log2(a))},
    {"log10", 1, same, elementary, REAL(std::log10(a))},
    {"log1p", 1, same, elementary, REAL(std::log1p(a))},
    {"sin", 1, same, elementary, INEXACT(std::sin(a))},
    {"cos", 1, same, elementary, INEXACT(std::cos(a))},
    {"tan", 1, same, elementary, REAL(std::tan(a))},
    {"asin", 1, same, elementary, REAL(std::asin(a))},
    {"acos", 1, same, elementary, REAL(std::acos(a))},
    {"atan", 1, same, elementary, REAL(std::atan(a))},
    {"sinh", 1, same, elementary, REAL(std::sinh(a))},
    {"cosh", 1, same, elementary, REAL(std::cosh(a))},
    {"tanh", 1, same, elementary, INEXACT(std::tanh(a))},
    {"asinh", 1, same, elementary, REAL(std::asinh(a))},
    {"acosh", 1, same, elementary, REAL(std::acosh(a))},
    {"atanh", 1, same, elementary, REAL(std::atanh(a))},
    {"floor", 1, same, exact, INTEGER(a) | REAL(std::floor(a))},
    {"ceil", 1, same, exact, INTEGER(a) | REAL(std::ceil(a))},
    {"trunc", 1, same, exact, INTEGER(a) | REAL(std::trunc(a))},
    {"round", 1, same, exact, INTEGER(a) | REAL(std::rint(a))},
    {"isnan", 1, boolean, exact, ALL(has_nan(as_number(a)))},
    {"isinf", 1, boolean, exact, ALL(has_infinity(as_number(a)))},
    {"isfinite", 1, boolean, exact, ALL(is_finite(as_number(a)))},
    {"signbit", 1, boolean, exact, INTEGER(a < 0) | REAL(std::signbit(a))},
    {"logical_not", 1, boolean, exact, ALL(!truth(a))},
    {"bitwise_invert", 1, no_bool, exact, INTEGER(~a)},
    {"real", 1, part, exact, ORDERED(a) | COMPLEX(a.real())},
    {"imag", 1, part, exact, ORDERED(0) | COMPLEX(a.imag())},
    {"conj", 1, same, exact, ORDERED(a) | COMPLEX(std::conj(a))},
    {"angle", 1, part, elementary, INEXACT(std::arg(as_number(a)))},

    {"add", 2, same, addition, ALL(a + b)},
    {"subtract", 2, no_bool, addition, ALL(a - b)},
    {"multiply", 2, same, product, ALL(times(a, b))},
    {"divide", 2, same, division, INEXACT(a / b)},
    {"floor_divide", 2, no_bool, elementary, ORDERED(floor_quotient(a, b))},
    {"remainder", 2, no_bool, addition, ORDERED(floor_remainder(a, b))},
    {"pow", 2, no_bool, elementary, ALL(power(a, b)), power_scale},
    {"maximum", 2, same, exact, ORDERED(larger(a, b))},
    {"minimum", 2, same, exact, ORDERED(smaller(a, b))},
    {"atan2", 2, same, elementary, REAL(std::atan2(a, b))},
    {"hypot", 2, same, elementary, REAL(std::hypot(a, b))},
    {"copysign", 2, same, exact, REAL(std::copysign(a, b))},
    {"logaddexp", 2, same, elementary, REAL(log_add_exp(a, b)), unit_scale},
    {"equal", 2, boolean, exact, ALL(a == b)},
    {"not_equal", 2, boolean, exact, ALL(a != b)},
    {"less", 2, boolean, exact, ORDERED(a < b)},
    {"less_equal", 2, boolean, exact, ORDERED(a <= b)},
    {"greater", 2, boolean, exact, ORDERED(a > b)},
    {"greater_equal", 2, boolean, exact, ORDERED(a >= b)},
    {"logical_and", 2, boolean, exact, ALL(truth(a) && truth(b))},
    {"logical_or", 2, boolean, exact, ALL(truth(a) || truth(b))},
    {"logical_xor", 2, boolean, exact, ALL(truth(a) != truth(b))},
    {"bitwise_and", 2, same, exact, INTEGER(a& b)},
    {"bitwise_or", 2, same, exact, INTEGER(a | b)},
    {"bitwise_xor", 2, same, exact, INTEGER(a ^ b)},
    {"left_shift", 2, no_bool, exact, INTEGER(shifts_out(b) ? 0 : a << b)},
    {"right_shift", 2, no_bool, exact, INTEGER(a >> (shifts_out(b) ? 64 : b))},
    {"complex", 2, pair, exact, REAL(Number(a, b))},

    {"where", 3, same, exact, ALL(truth(a) ? b : c)},
    {"clip", 3, same, exact, ORDERED(smaller(larger(a, b), c))},
    {"fma", 3, same, product, INTEGER(plus(times(a, b), c)) | INEXACT(times(a, b) + c), product_scale},
});

}  // namespace

std::span<const Function> functions() { return table; }

}  // namespace numcore::tool::smoke

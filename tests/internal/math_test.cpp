// kernels/math/ against the C library's long double functions, over each function's whole range.
//
// This file is compiled without fused multiply-add, as Vulkan and the baseline CPU loops are, so calling the bodies
// directly tests that arithmetic. The public functions test whichever loops this CPU runs.

#include "core/math.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numcore/numcore.hpp>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace numcore::math {
#include "math/random.h"
}  // namespace numcore::math

namespace {

namespace nc = numcore;
namespace math = numcore::math;
using Exact = long double;
using ExactComplex = std::complex<Exact>;

/// Values of every kind: special ones first, and then random ones in an order that `seed` picks.
template <class Real>
std::vector<Real> samples(unsigned seed) {
  using Limits = std::numeric_limits<Real>;
  const std::vector<Real> edges{0,   Limits::denorm_min(), Limits::min(),      Real(0.5),          1, 2, 3, 100,
                                1e4, Limits::max(),        Limits::infinity(), Limits::quiet_NaN()};
  std::vector<Real> values;
  // An odd seed meets each special value of an even one with each of its own.
  for (std::size_t i = 0; i < 4 * edges.size() * edges.size(); ++i) {
    const std::size_t which = seed % 2 == 0 ? i % (2 * edges.size()) : i / (2 * edges.size());
    values.push_back(which % 2 == 0 ? edges[which / 2] : -edges[which / 2]);
  }
  std::mt19937_64 engine(seed);
  const auto between = [&](Exact low, Exact high) { return std::uniform_real_distribution<Exact>(low, high)(engine); };
  const Exact overflow = std::log(Exact{Limits::max()});
  for (int i = 0; i < 40000; ++i) {
    const Exact kinds[]{
        std::exp2(between(Limits::min_exponent - Limits::digits, Limits::max_exponent)),
        std::exp2(between(-30, 45)),
        between(0, 2),
        between(0, 12),
        between(0, Exact(1.6) * overflow),
        1 + between(-1, 1) * std::exp2(between(-Limits::digits, 0)),
        std::round(std::exp2(between(0, 44))) * std::numbers::pi_v<Exact> / 2,
        std::round(between(0, 40)),
    };
    values.push_back(static_cast<Real>(kinds[engine() % std::size(kinds)] * (engine() % 2 == 0 ? 1 : -1)));
  }
  return values;
}

/// In epsilons of `scale`. A NaN, an infinity or the sign of a zero that disagrees is an infinite error.
template <class Real>
Exact error_of(Real got, Exact want, Exact scale) {
  using Limits = std::numeric_limits<Real>;
  constexpr Exact wrong = std::numeric_limits<Exact>::infinity();
  if (std::isnan(got) || std::isnan(want)) return std::isnan(got) && std::isnan(want) ? 0 : wrong;
  if (got == static_cast<Real>(want)) return want != 0 || std::signbit(got) == std::signbit(want) ? 0 : wrong;
  if (std::isinf(want) || std::isinf(got)) return wrong;
  return std::abs(got - want) / (std::clamp<Exact>(scale, Limits::min(), Limits::max()) * Limits::epsilon());
}

/// Holds both the body and the public function of two arguments to `allowed` epsilons of what `judge` measures.
template <class T, class Body, class Public, class Judge>
void check_both_routes(const std::string& name, double allowed, const std::vector<T>& a, const std::vector<T>& b,
                       Body body, Public function, Judge judge) {
  const nc::DeviceScope on("cpu");
  const std::vector<T> results = function(nc::tensor(a), nc::tensor(b)).template to_vector<T>();
  Exact worst = 0;
  std::size_t where = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Exact error = judge(a[i], b[i], body(a[i], b[i]), results[i]);
    if (error > worst) std::tie(worst, where) = std::pair(error, i);
  }
  INFO(name, " ", nc::to_string(nc::dtype_of<T>), " at ", a[where], ", ", b[where], " gave ", body(a[where], b[where]),
       " and ", results[where]);
  CHECK(worst <= allowed);
}

/// Errors are relative to the result, or to `least_scale` if that is more.
template <class Real, class Body, class Public, class Reference>
void check_real(const char* name, double allowed, Body body, Public function, Reference reference,
                Exact least_scale = 0) {
  static const std::vector<Real> a = samples<Real>(0);
  static const std::vector<Real> b = samples<Real>(1);
  check_both_routes(name, allowed, a, b, body, function, [&](Real x, Real y, Real first, Real second) {
    const Exact want = reference(Exact{x}, Exact{y});
    const Exact scale = std::max(std::abs(want), least_scale);
    return std::max(error_of(first, want, scale), error_of(second, want, scale));
  });
}

template <class Real>
std::vector<std::complex<Real>> complex_samples(unsigned seed) {
  const std::vector<Real> re = samples<Real>(seed);
  const std::vector<Real> im = samples<Real>(seed + 1);
  std::vector<std::complex<Real>> values;
  for (std::size_t i = 0; i < re.size() / 4; ++i) values.emplace_back(re[i], im[i]);
  return values;
}

/// Errors are relative to the result's magnitude, times `condition`, which is NaN where nothing is promised.
template <class Real, class Body, class Public, class Reference, class Condition>
void check_complex(const char* name, double allowed, Body body, Public function, Reference reference,
                   Condition condition) {
  using Complex = std::complex<Real>;
  const auto on_parts = [&](Complex x, Complex y) {
    const auto z = body(math::make_complex(x.real(), x.imag()), math::make_complex(y.real(), y.imag()));
    return Complex(z.re, z.im);
  };
  const auto judge = [&](ExactComplex x, ExactComplex y, Complex first, Complex second) {
    const ExactComplex want = reference(x, y);
    const Exact factor = condition(x, y, want);
    const Exact scale = std::isnan(std::abs(want)) ? 0 : std::abs(want);
    // C leaves many signs of zeros and infinities open, where an argument is not finite or a part cancels.
    const bool signs_open = !std::isfinite(std::abs(x)) || factor != 1;
    Exact worst = 0;
    for (const auto& [got, part] : {std::pair(first.real(), want.real()), std::pair(first.imag(), want.imag()),
                                    std::pair(second.real(), want.real()), std::pair(second.imag(), want.imag())}) {
      const bool either_sign = signs_open && (part == 0 || std::isnan(scale * 0 + want.imag() + want.real()));
      worst =
          std::max(worst, either_sign ? error_of(std::abs(got), std::abs(part), scale) : error_of(got, part, scale));
    }
    return std::isnan(factor) ? 0 : worst / factor;
  };
  check_both_routes(name, allowed, complex_samples<Real>(2), complex_samples<Real>(4), on_parts, function, judge);
}

// The body and the public function of one name, as functions of two arguments.
#define UNARY(name) \
  [](auto x, auto) { return math::nc_##name(x); }, [](const nc::Tensor& x, const nc::Tensor&) { return nc::name(x); }
#define BINARY(name)                                    \
  [](auto x, auto y) { return math::nc_##name(x, y); }, \
      [](const nc::Tensor& x, const nc::Tensor& y) { return nc::name(x, y); }
#define OF(expression) []([[maybe_unused]] auto x, [[maybe_unused]] auto y) { return expression; }
#define CHECK_ONE_ARGUMENT(name, allowed) check_real<Real>(#name, allowed, UNARY(name), OF(std::name(x)))
#define CHECK_TWO_ARGUMENTS(name, allowed) check_real<Real>(#name, allowed, BINARY(name), OF(std::name(x, y)))

Exact floored_remainder(Exact a, Exact b) {
  const Exact rest = std::fmod(a, b);
  return std::copysign(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
}

Exact floored_quotient(Exact a, Exact b) {
  if (b == 0) return a / b;
  const Exact rest = std::fmod(a, b);
  return std::copysign(std::round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0), a / b);
}

Exact greater_of(Exact a, Exact b) { return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b; }

Exact log_of_sum(Exact a, Exact b) { return greater_of(a, b) + std::log1p(a == b ? 1 : std::exp(-std::abs(a - b))); }

}  // namespace

TEST_CASE_TEMPLATE("math: real functions hold their error bounds", Real, float, double) {
  CHECK_ONE_ARGUMENT(abs, 0);
  CHECK_ONE_ARGUMENT(floor, 0);
  CHECK_ONE_ARGUMENT(ceil, 0);
  CHECK_ONE_ARGUMENT(trunc, 0);
  CHECK_ONE_ARGUMENT(sqrt, 0.5);
  CHECK_ONE_ARGUMENT(cbrt, 1);
  CHECK_ONE_ARGUMENT(exp, 2);
  CHECK_ONE_ARGUMENT(exp2, 2);
  CHECK_ONE_ARGUMENT(expm1, 2);
  CHECK_ONE_ARGUMENT(log, 2);
  CHECK_ONE_ARGUMENT(log2, 2);
  CHECK_ONE_ARGUMENT(log10, 2);
  CHECK_ONE_ARGUMENT(log1p, 2);
  CHECK_ONE_ARGUMENT(sin, 2);
  CHECK_ONE_ARGUMENT(cos, 2);
  CHECK_ONE_ARGUMENT(tan, 3);
  CHECK_ONE_ARGUMENT(asin, 2.5);
  CHECK_ONE_ARGUMENT(acos, 2);
  CHECK_ONE_ARGUMENT(atan, 2);
  CHECK_ONE_ARGUMENT(sinh, 2);
  CHECK_ONE_ARGUMENT(cosh, 2);
  CHECK_ONE_ARGUMENT(tanh, 2);
  CHECK_ONE_ARGUMENT(asinh, 2.5);
  CHECK_ONE_ARGUMENT(acosh, 2.5);
  CHECK_ONE_ARGUMENT(atanh, 2.5);
  CHECK_TWO_ARGUMENTS(copysign, 0);
  CHECK_TWO_ARGUMENTS(pow, 2);
  CHECK_TWO_ARGUMENTS(atan2, 2);
  CHECK_TWO_ARGUMENTS(hypot, 2);
  check_real<Real>("round", 0, UNARY(round), OF(std::rint(x)));
  check_real<Real>("sign", 0, UNARY(sign), OF(x == 0 ? 0 : std::isnan(x) ? x : std::copysign(Exact{1}, x)));
  check_real<Real>("rsqrt", 1, UNARY(rsqrt), OF(1 / std::sqrt(x)));
  check_real<Real>("angle", 0, UNARY(angle), OF(std::atan2(Exact{0}, x)));
  check_real<Real>("maximum", 0, BINARY(maximum), greater_of);
  check_real<Real>("minimum", 0, BINARY(minimum), OF(-greater_of(-x, -y)));
  check_real<Real>("remainder", 0.5, BINARY(remainder), floored_remainder);
  check_real<Real>("floor_divide", 2, BINARY(floor_divide), floored_quotient);
  check_real<Real>("logaddexp", 2, BINARY(logaddexp), log_of_sum, 1);
}

TEST_CASE_TEMPLATE("math: complex functions hold their error bounds", Real, float, double) {
  constexpr Exact unpromised = std::numeric_limits<Exact>::quiet_NaN();
  const auto always = [](auto, auto, auto) { return Exact{1}; };
  check_complex<Real>("sqrt", 2, UNARY(sqrt), OF(std::sqrt(x)), always);
  check_complex<Real>("exp", 3, UNARY(exp), OF(std::exp(x)), always);
  check_complex<Real>("log", 3, UNARY(log), OF(std::log(x)), always);
  check_complex<Real>("sin", 3, UNARY(sin), OF(std::sin(x)), always);
  check_complex<Real>("cos", 3, UNARY(cos), OF(std::cos(x)), always);
  check_complex<Real>("tanh", 4, UNARY(tanh), OF(std::tanh(x)), always);

  // At zeros and infinities these two follow NumPy, not C.
  const auto ordinary = [](auto... z) {
    return ((std::abs(z) > 0 && std::abs(z) < std::numeric_limits<Real>::max()) && ...);
  };
  check_complex<Real>("divide", 2, BINARY(divide), OF(x / y),
                      [&](auto x, auto y, auto want) { return ordinary(x, y, want) ? Exact(1.5) : unpromised; });
  check_complex<Real>("pow", 4, BINARY(pow), OF(std::exp(y * std::log(x))), [&](auto x, auto y, auto want) {
    return ordinary(x, y, want) && std::abs(y) < 1000 ? 1 + std::abs(y) : unpromised;
  });
}

TEST_CASE_TEMPLATE("math: results that a float can hold are exact", Real, float, double) {
  constexpr std::int64_t limit = std::int64_t{1} << std::numeric_limits<Real>::digits;
  for (int whole = 2; whole < 250; ++whole) {
    const auto base = static_cast<Real>(whole);
    CHECK(math::nc_cbrt(base * base * base) == base);
    CHECK(math::nc_pow(base * base, Real(0.5)) == base);
    Real exponent = 1;
    for (std::int64_t power = whole; power <= limit; power *= whole) {
      REQUIRE(math::nc_pow(base, exponent++) == static_cast<Real>(power));
    }
  }
  Real exponent = 0;
  for (std::int64_t power = 1; power <= limit; power *= 10) {
    CHECK(math::nc_log10(static_cast<Real>(power)) == exponent++);
  }
  for (int k = -140; k < 128; ++k) {
    CHECK(math::nc_exp2(static_cast<Real>(k)) == std::ldexp(Real{1}, k));
    CHECK(math::nc_log2(std::ldexp(Real{1}, k)) == static_cast<Real>(k));
  }
}

TEST_CASE("math: the angle closest to a multiple of a quarter turn keeps its digits") {
  const double angle = std::ldexp(6381956970095103.0, 797);
  const Exact want = std::cos(Exact{angle});
  CHECK(error_of(math::nc_cos(angle), want, std::abs(want)) <= 2);
}

TEST_CASE_TEMPLATE("math: integer division floors, wraps and survives zero", Integer, std::int32_t, std::int64_t) {
  constexpr Integer lowest = std::numeric_limits<Integer>::min();
  for (Integer a = -20; a <= 20; ++a) {
    for (Integer b = -7; b <= 7; ++b) {
      CHECK(math::nc_floor_divide(a, b) == (b == 0 ? 0 : floored_quotient(a, b)));
      CHECK(math::nc_remainder(a, b) == (b == 0 ? 0 : floored_remainder(a, b)));
    }
  }
  CHECK(math::nc_floor_divide(lowest, Integer{-1}) == lowest);
  CHECK(math::nc_remainder(lowest, Integer{-1}) == 0);
}

TEST_CASE("math: Philox gives the known answers of Random123") {
  using Block = std::vector<std::uint32_t>;
  const auto block = [](const math::Words& words) { return Block(std::begin(words.word), std::end(words.word)); };
  CHECK(block(math::philox(0, 0, 0)) == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(block(math::philox(~0ul, ~0ul, ~0ul)) == Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(block(math::philox(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e)) ==
        Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("math: draws follow their formulas, at the extreme words too") {
  __extension__ using Wide = unsigned __int128;
  std::vector<math::Words> blocks{{{0, 0, 0, 0}}, {{~0u, ~0u, ~0u, ~0u}}};
  for (std::uint64_t i = 0; i < 1000; ++i) blocks.push_back(math::philox(7, i, 0));
  for (const math::Words& words : blocks) {
    const std::uint64_t low = math::join_words(words.word[0], words.word[1]);
    const std::uint64_t high = math::join_words(words.word[2], words.word[3]);
    CHECK(math::uniform_f32(words.word[0], 0, 1, 1) == std::ldexp(Exact(words.word[0] >> 8), -24));
    CHECK(math::uniform_f64(words.word[0], words.word[1], 0, 1, 1) == std::ldexp(Exact(low >> 11), -53));
    CHECK(math::uniform_f32(words.word[0], 1, 1, 1.5) <= 1.5);
    CHECK(math::bounded_integer(words, 5, 0) == 5 + high);
    const std::uint64_t count = 0xDEADBEEFDEADBEEF;
    CHECK(math::bounded_integer(words, 0, count) == (Wide{high} * count + (Wide{low} * count >> 64)) >> 64);

    const auto box_muller = [](Exact unit, Exact turns) {
      return std::polar(std::sqrt(-2 * std::log(unit)), 2 * std::numbers::pi_v<Exact> * turns);
    };
    float x = 0, y = 0;
    math::normal_pair_f32(words.word[0], words.word[1], 0, 1, x, y);
    const float unit = std::ldexp(static_cast<float>(words.word[0] >> 1) + 0.5f, -31);
    CHECK(std::abs(ExactComplex(x, y) - box_muller(unit, std::ldexp(Exact(words.word[1]), -32))) < 2e-6);
    double u = 0, v = 0;
    math::normal_pair_f64(words, 0, 1, u, v);
    const ExactComplex want = box_muller(std::ldexp(Exact((low >> 11) + 1), -53), std::ldexp(Exact(high), -64));
    CHECK(std::abs(ExactComplex(u, v) - want) < 4e-15);
  }
}

#include "expression/number.hpp"

#include <charconv>
#include <cmath>
#include <compare>
#include <complex>
#include <cstdlib>
#include <limits>
#include <string>

#include "text.hpp"

namespace numcore::tool {
namespace {

__extension__ using Wide = __int128;
using Complex = std::complex<double>;

[[noreturn]] void fail_overflow() {
  fail(ErrorKind::value, "an integer does not fit in 64 bits; write it as a real, such as 1e20");
}

/// The value of a bool or an integer.
std::optional<Wide> to_wide(const Scalar& number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number.value())) return *integer;
  if (const auto* integer = std::get_if<std::uint64_t>(&number.value())) return *integer;
  if (const auto* flag = std::get_if<bool>(&number.value())) return *flag ? 1 : 0;
  return std::nullopt;
}

Scalar from_wide(Wide value) {
  if (value < std::numeric_limits<std::int64_t>::min() || value > std::numeric_limits<std::uint64_t>::max()) {
    fail_overflow();
  }
  return value < 0 ? Scalar(static_cast<std::int64_t>(value)) : Scalar(static_cast<std::uint64_t>(value));
}

Complex to_complex(const Scalar& number) {
  if (const auto* value = std::get_if<Complex>(&number.value())) return *value;
  if (const auto* value = std::get_if<double>(&number.value())) return *value;
  return static_cast<double>(*to_wide(number));
}

Wide checked_product(Wide a, Wide b) {
  Wide product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail_overflow();
  return product;
}

template <class T, class Multiply>
T power_by_squaring(T base, Wide exponent, Multiply multiply) {
  T result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = multiply(result, base);
    if (exponent > 1) base = multiply(base, base);
  }
  return result;
}

Scalar power(const Scalar& a, const Scalar& b) {
  const std::optional<Wide> whole_base = to_wide(a);
  const std::optional<Wide> whole_exponent = to_wide(b);
  const bool repeated_product = whole_exponent && *whole_exponent >= 0;
  if (whole_base && repeated_product)
    return from_wide(power_by_squaring(*whole_base, *whole_exponent, checked_product));
  const Complex base = to_complex(a);
  const Complex exponent = to_complex(b);
  if (base == 0.0 && exponent.real() < 0) fail(ErrorKind::value, "zero cannot be raised to a negative power");
  if (is_complex(a.dtype()) && repeated_product) return power_by_squaring(base, *whole_exponent, std::multiplies<>());
  const bool root_of_negative =
      base.real() < 0 && std::isfinite(base.real()) && std::floor(exponent.real()) < exponent.real();
  if (is_complex(a.dtype()) || is_complex(b.dtype()) || root_of_negative) return std::pow(base, exponent);
  return std::pow(base.real(), exponent.real());
}

/// Exact, even between a 64-bit integer and a real. Unequal complex numbers are unordered.
std::partial_ordering order(const Scalar& a, const Scalar& b) {
  if (to_complex(a).imag() != to_complex(b).imag()) return std::partial_ordering::unordered;
  const auto exact = [](const Scalar& number) {
    const std::optional<Wide> whole = to_wide(number);
    return whole ? static_cast<long double>(*whole) : to_complex(number).real();
  };
  return exact(a) <=> exact(b);
}

std::partial_ordering real_order(const Scalar& a, const Scalar& b) {
  if (is_complex(a.dtype()) || is_complex(b.dtype())) fail(ErrorKind::value, "complex numbers have no order");
  return order(a, b);
}

template <class Function>
Scalar inexact(const Scalar& a, const Scalar& b, Function function) {
  if (is_complex(a.dtype()) || is_complex(b.dtype())) return function(to_complex(a), to_complex(b));
  return function(to_complex(a).real(), to_complex(b).real());
}

}  // namespace

std::optional<Scalar> parse_number(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  const bool imaginary = digits.ends_with('j');
  if (imaginary) digits.pop_back();
  const char* end = digits.data() + digits.size();
  if (!imaginary && digits.find_first_not_of("0123456789") == std::string::npos) {
    std::uint64_t integer = 0;
    if (std::from_chars(digits.data(), end, integer).ec != std::errc()) fail_overflow();
    return integer;
  }
  double real = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, real);
  if (stop != end) return std::nullopt;
  // from_chars gives no value out of range, where Python gives zero or infinity.
  if (error != std::errc()) real = std::strtod(digits.c_str(), nullptr);
  return imaginary ? Scalar(Complex(0, real)) : Scalar(real);
}

Scalar negate(const Scalar& number) {
  if (const std::optional<Wide> whole = to_wide(number)) return from_wide(-*whole);
  return is_complex(number.dtype()) ? Scalar(-to_complex(number)) : Scalar(-to_complex(number).real());
}

Scalar combine(Operator operation, const Scalar& a, const Scalar& b) {
  const std::optional<Wide> left = to_wide(a);
  const std::optional<Wide> right = to_wide(b);
  const bool whole = left && right;
  switch (operation) {
    case Operator::add: return whole ? from_wide(*left + *right) : inexact(a, b, std::plus<>());
    case Operator::subtract: return whole ? from_wide(*left - *right) : inexact(a, b, std::minus<>());
    case Operator::multiply:
      return whole ? from_wide(checked_product(*left, *right)) : inexact(a, b, std::multiplies<>());
    case Operator::divide:
      if (to_complex(b) == 0.0) fail(ErrorKind::value, "the plain number ", to_string(a), " is divided by zero");
      return inexact(a, b, std::divides<>());
    case Operator::pow: return power(a, b);
    case Operator::equal: return std::is_eq(order(a, b));
    case Operator::not_equal: return std::is_neq(order(a, b));
    case Operator::less: return std::is_lt(real_order(a, b));
    case Operator::less_equal: return std::is_lteq(real_order(a, b));
    case Operator::greater: return std::is_gt(real_order(a, b));
    case Operator::greater_equal: return std::is_gteq(real_order(a, b));
    case Operator::matmul: break;
  }
  fail(ErrorKind::value, "@ takes tensors, not the plain numbers ", to_string(a), " and ", to_string(b));
}

}  // namespace numcore::tool

#include "io/decimal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/format.hpp"
#include "core/scalar.hpp"

namespace numcore::io {
namespace {

Decimal split(const std::string& text) {
  const std::size_t mark = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), mark);
  return {.whole = text.substr(0, point),
          .fraction = point < mark ? text.substr(point + 1, mark - point - 1) : "",
          .exponent = mark < text.size() ? std::stoi(text.substr(mark + 1)) : 0};
}

Decimal without_trailing_zeros(Decimal decimal) {
  decimal.fraction.erase(decimal.fraction.find_last_not_of('0') + 1);
  return decimal;
}

template <class Float>
Decimal shortest_native(Float value) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific).ptr;
  return split({text.data(), end});
}

double parse(const std::string& text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// A narrow float needs five digits at most, so trying each length is quick.
Decimal shortest_narrow(double value, DType dtype) {
  const auto reads_back = [&](double candidate) { return as_complex(round_to("print", candidate, dtype)) == value; };
  for (int digits = 0;; ++digits) {
    const std::string text = format("{:.{}e}", value, digits);
    if (reads_back(parse(text))) return split(text);
    // Above a power of two the gaps are twice as wide, so the next decimal out may do where the nearest does not.
    const double step = std::copysign(std::pow(10.0, split(text).exponent - digits), value);
    const std::string farther = format("{:.{}e}", parse(text) + step, digits);
    // The largest f8 takes every number beyond it, and must not be shown as one of those.
    if (reads_back(parse(farther)) && !reads_back(2 * value)) return split(farther);
  }
}

Decimal shortest(double value, DType dtype) {
  if (dtype == f64) return shortest_native(value);
  return dtype == f32 ? shortest_native(static_cast<float>(value)) : shortest_narrow(value, dtype);
}

}  // namespace

Decimal fixed_scientific(double value, DType dtype, int digits) {
  const Decimal decimal = shortest(value, dtype);
  return std::ssize(decimal.fraction) == digits ? decimal : split(format("{:.{}e}", value, digits));
}

Decimal shortest_scientific(double value, DType dtype, int most_digits) {
  Decimal decimal = shortest(value, dtype);
  if (std::ssize(decimal.fraction) <= most_digits) return decimal;
  return without_trailing_zeros(fixed_scientific(value, dtype, most_digits));
}

Decimal shortest_positional(double value, DType dtype, int most_digits) {
  const Decimal decimal = shortest(std::abs(value), dtype);
  if (std::ssize(decimal.fraction) - decimal.exponent > most_digits) {
    return without_trailing_zeros(split(format("{:.{}f}", value, most_digits)));
  }
  const auto leading_zeros = static_cast<std::size_t>(std::max(-decimal.exponent, 0));
  const auto point = static_cast<std::size_t>(std::max(decimal.exponent, 0)) + 1;
  std::string digits = std::string(leading_zeros, '0') + decimal.whole + decimal.fraction;
  digits.resize(std::max(digits.size(), point), '0');
  return {.whole = (std::signbit(value) ? "-" : "") + digits.substr(0, point), .fraction = digits.substr(point)};
}

}  // namespace numcore::io

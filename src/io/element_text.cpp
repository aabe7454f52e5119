#include "io/element_text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/scalar.hpp"
#include "io/decimal.hpp"

namespace numcore::io {
namespace {

constexpr double smallest_positional = 1e-4;
constexpr int any_digits = std::numeric_limits<int>::max();

/// From here on, positional notation would show digits that the dtype does not have.
double positional_limit(DType dtype) {
  if (dtype == f64) return 1e16;
  return dtype == f32 ? 1e6 : 1e3;
}

std::string special_text(double value) {
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

std::string with_sign(const std::string& text) { return text.starts_with('-') ? text : '+' + text; }

std::string exponent_text(int exponent, std::size_t digits) { return format("e{:+0{}}", exponent, digits + 1); }

/// `no_fraction` is what follows a whole number in positional notation.
std::string lone_real(double value, DType dtype, std::string_view no_fraction) {
  if (!std::isfinite(value)) return special_text(value);
  const double magnitude = std::abs(value);
  if (magnitude == 0 || (magnitude >= smallest_positional && magnitude < positional_limit(dtype))) {
    const Decimal decimal = shortest_positional(value, dtype, any_digits);
    return decimal.whole + (decimal.fraction.empty() ? std::string(no_fraction) : '.' + decimal.fraction);
  }
  const Decimal decimal = shortest_scientific(value, dtype, any_digits);
  return decimal.whole + (decimal.fraction.empty() ? "" : ".") + decimal.fraction + exponent_text(decimal.exponent, 2);
}

bool needs_exponents(std::span<const double> values, DType dtype) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    smallest = std::min(smallest, std::abs(value));
    largest = std::max(largest, std::abs(value));
  }
  // NumPy makes these comparisons in the array's own dtype.
  const auto rounded = [&](double x) {
    return size_of(dtype) > 1 ? as_complex(round_to("print", x, dtype)).real() : x;
  };
  return largest >= std::min(positional_limit(dtype), 1e8) || smallest < rounded(smallest_positional) ||
         rounded(largest / smallest) > 1000;
}

/// One notation and one set of widths for a group of reals.
class RealColumn {
 public:
  RealColumn(std::span<const double> values, DType dtype, int precision, bool always_signed)
      : dtype_(dtype),
        precision_(precision),
        always_signed_(always_signed),
        scientific_(needs_exponents(values, dtype)) {
    std::size_t special_width = 0;
    for (const double value : values) {
      if (!std::isfinite(value)) {
        special_width = std::max(special_width, sign(special_text(value)).size());
        continue;
      }
      const Decimal decimal =
          scientific_ ? shortest_scientific(value, dtype, precision) : shortest_positional(value, dtype, precision);
      whole_width_ = std::max(whole_width_, sign(decimal.whole).size());
      fraction_width_ = std::max(fraction_width_, decimal.fraction.size());
      if (std::abs(decimal.exponent) >= 100) exponent_width_ = 3;
    }
    if (special_width > width()) whole_width_ += special_width - width();
  }

  [[nodiscard]] std::string text(double value) const {
    if (!std::isfinite(value)) return format("{:>{}}", sign(special_text(value)), width());
    const Decimal decimal = scientific_ ? fixed_scientific(value, dtype_, static_cast<int>(fraction_width_))
                                        : shortest_positional(value, dtype_, precision_);
    return format("{:>{}}.{:<{}}{}", sign(decimal.whole), whole_width_, decimal.fraction, fraction_width_,
                  scientific_ ? exponent_text(decimal.exponent, exponent_width_) : "");
  }

 private:
  [[nodiscard]] std::string sign(const std::string& digits) const {
    return always_signed_ ? with_sign(digits) : digits;
  }
  [[nodiscard]] std::size_t width() const {
    return whole_width_ + 1 + fraction_width_ + (scientific_ ? 2 + exponent_width_ : 0);
  }

  DType dtype_;
  int precision_;
  bool always_signed_;
  bool scientific_;
  std::size_t whole_width_ = 0;
  std::size_t fraction_width_ = 0;
  std::size_t exponent_width_ = 2;
};

std::vector<std::string> aligned_integers(std::span<const Scalar> elements, DType dtype) {
  std::vector<std::string> texts;
  std::size_t width = dtype == bool_ ? std::string_view("False").size() : 0;
  for (const Scalar& element : elements) width = std::max(width, texts.emplace_back(to_string(element)).size());
  for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
  return texts;
}

}  // namespace

std::string lone_text(const Scalar& element, DType dtype) {
  if (kind_of(dtype) < NumberKind::real) return to_string(element);
  const std::complex<double> number = as_complex(element);
  if (!is_complex(dtype)) return lone_real(number.real(), dtype, ".0");
  std::string imaginary = lone_real(number.imag(), part_type(dtype), "") + 'j';
  if (number.real() == 0 && !std::signbit(number.real())) return imaginary;
  return format("({}{})", lone_real(number.real(), part_type(dtype), ""), with_sign(imaginary));
}

std::vector<std::string> aligned_texts(std::span<const Scalar> elements, DType dtype, int precision) {
  if (kind_of(dtype) < NumberKind::real) return aligned_integers(elements, dtype);
  std::vector<double> reals;
  std::vector<double> imaginaries;
  for (const Scalar& element : elements) {
    reals.push_back(as_complex(element).real());
    if (is_complex(dtype)) imaginaries.push_back(as_complex(element).imag());
  }
  const RealColumn real_column(reals, part_type(dtype), precision, false);
  const RealColumn imaginary_column(imaginaries, part_type(dtype), precision, true);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    std::string& text = texts.emplace_back(real_column.text(reals[i]));
    if (!is_complex(dtype)) continue;
    text += imaginary_column.text(imaginaries[i]);
    text.insert(text.find_last_not_of(' ') + 1, "j");
  }
  return texts;
}

}  // namespace numcore::io

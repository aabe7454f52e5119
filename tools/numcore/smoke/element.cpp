#include "smoke/element.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace numcore::tool::smoke {
namespace {

int width_of(DType dtype) { return static_cast<int>(8 * size_of(dtype)); }

/// The exponent of a float of this magnitude; all subnormals share the lowest.
int exponent_of(Real magnitude, const FloatFormat& format) {
  return magnitude == 0 ? format.lowest_exponent : std::max(std::ilogb(magnitude), format.lowest_exponent);
}

Real round_float(Real value, DType dtype) {
  if (dtype == f32) return static_cast<float>(value);
  if (dtype == f64) return static_cast<double>(value);
  if (!std::isfinite(value)) return dtype == f8e4m3 ? not_a_number : value;
  const FloatFormat format = format_of(dtype);
  const int last_digit = exponent_of(std::abs(value), format) - format.digits + 1;
  const Real rounded = std::ldexp(std::rint(std::ldexp(value, -last_digit)), last_digit);
  if (std::abs(rounded) <= format.largest) return rounded;
  return std::copysign(size_of(dtype) == 1 ? format.largest : infinity, value);
}

/// Narrow floats count up from zero in their bits, through the subnormals and then each exponent in turn.
std::uint64_t encode_narrow(Real value, DType dtype) {
  const FloatFormat format = format_of(dtype);
  const std::uint64_t sign_bit = std::uint64_t{1} << (width_of(dtype) - 1);
  const std::uint64_t sign = std::signbit(value) ? sign_bit : 0;
  if (std::isnan(value)) return sign | (sign_bit - 1);
  if (std::isinf(value)) return sign | (encode_narrow(format.largest, dtype) + 1);
  const int exponent = exponent_of(std::abs(value), format);
  const auto significand = static_cast<std::uint64_t>(std::ldexp(std::abs(value), format.digits - 1 - exponent));
  return sign | ((static_cast<std::uint64_t>(exponent - format.lowest_exponent) << (format.digits - 1)) + significand);
}

Real decode_narrow(std::uint64_t bits, DType dtype) {
  const FloatFormat format = format_of(dtype);
  const std::uint64_t sign_bit = std::uint64_t{1} << (width_of(dtype) - 1);
  const std::uint64_t implicit_one = std::uint64_t{1} << (format.digits - 1);
  const std::uint64_t fraction = bits % implicit_one;
  const auto field = static_cast<int>(bits % sign_bit / implicit_one);
  Real magnitude = std::ldexp(static_cast<Real>(field == 0 ? fraction : implicit_one + fraction),
                              std::max(field, 1) + format.lowest_exponent - format.digits);
  if (magnitude > format.largest) magnitude = fraction == 0 ? infinity : not_a_number;
  return bits >= sign_bit ? -magnitude : magnitude;
}

std::uint64_t encode_part(Real value, DType dtype) {
  if (dtype == f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (dtype == f64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  return is_float(dtype) ? encode_narrow(value, dtype) : static_cast<std::uint64_t>(whole(value));
}

Real decode_part(std::uint64_t bits, DType dtype) {
  if (dtype == f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (dtype == f64) return std::bit_cast<double>(bits);
  if (is_float(dtype)) return decode_narrow(bits, dtype);
  // A bool is read as the byte that it is, so that anything but 0 or 1 shows.
  return wrap(bits, dtype == bool_ ? u8 : dtype);
}

}  // namespace

Real FloatFormat::epsilon() const { return std::ldexp(Real{1}, 1 - digits); }
Real FloatFormat::smallest_normal() const { return std::ldexp(Real{1}, lowest_exponent); }

FloatFormat format_of(DType dtype) {
  switch (part_of(dtype)) {
    case f8e4m3: return {4, -6, 448};
    case f8e5m2: return {3, -14, 57344};
    case f16: return {11, -14, 65504};
    case bf16: return {8, -126, 0x1.FEp127L};
    case f32: return {24, -126, std::numeric_limits<float>::max()};
    default: return {53, -1022, std::numeric_limits<double>::max()};
  }
}

Wide highest_of(DType dtype) {
  return dtype == bool_ ? 1 : (Wide{1} << (width_of(dtype) - (is_signed_integer(dtype) ? 1 : 0))) - 1;
}

Wide lowest_of(DType dtype) { return is_signed_integer(dtype) ? -highest_of(dtype) - 1 : 0; }

Number convert(Number value, DType dtype) {
  if (is_complex(dtype)) return {round_float(value.real(), part_of(dtype)), round_float(value.imag(), part_of(dtype))};
  if (is_float(dtype)) return round_float(value.real(), dtype);
  if (dtype == bool_) return value != Real{0} ? 1 : 0;
  if (std::isnan(value.real())) return 0;
  const Real inside =
      std::clamp(value.real(), static_cast<Real>(lowest_of(dtype)), static_cast<Real>(highest_of(dtype)));
  return wrap(whole(inside), dtype);
}

Real wrap(Wide value, DType dtype) {
  if (dtype == bool_) return value != 0 ? 1 : 0;
  const int unused = 64 - width_of(dtype);
  const std::uint64_t at_top = static_cast<std::uint64_t>(value) << unused;
  if (is_signed_integer(dtype)) return static_cast<std::int64_t>(at_top) >> unused;
  return at_top >> unused;
}

Wide times(Wide a, Wide b) {
  Wide product = 0;
  __builtin_mul_overflow(a, b, &product);
  return product;
}

bool is_finite(Number value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

Real finite_magnitude(Number value) {
  if (!is_finite(value)) return 0;
  return value.imag() == 0 ? std::abs(value.real()) : std::abs(value);
}

std::vector<std::byte> encode(std::span<const Number> values, DType dtype) {
  const DType part = part_of(dtype);
  std::vector<std::byte> bytes(values.size() * size_of(dtype));
  std::byte* next = bytes.data();
  const auto write = [&](Real value) {
    const std::uint64_t bits = encode_part(value, part);
    for (int shift = 0; shift < width_of(part); shift += 8) *next++ = static_cast<std::byte>(bits >> shift);
  };
  for (const Number& value : values) {
    write(value.real());
    if (is_complex(dtype)) write(value.imag());
  }
  return bytes;
}

std::vector<Number> decode(std::span<const std::byte> bytes, DType dtype) {
  const DType part = part_of(dtype);
  std::vector<Number> values(bytes.size() / size_of(dtype));
  const std::byte* next = bytes.data();
  const auto read = [&] {
    std::uint64_t bits = 0;
    for (int shift = 0; shift < width_of(part); shift += 8) bits |= static_cast<std::uint64_t>(*next++) << shift;
    return decode_part(bits, part);
  };
  for (Number& value : values) {
    value.real(read());
    if (is_complex(dtype)) value.imag(read());
  }
  return values;
}

}  // namespace numcore::tool::smoke

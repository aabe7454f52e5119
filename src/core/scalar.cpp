#include "core/scalar.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/math.hpp"

namespace numcore {
namespace {

static_assert(std::endian::native == std::endian::little, "ElementBits keeps an element in the low bytes of a word");

template <class T>
ElementBits bits_from(T value) {
  ElementBits bits;
  std::memcpy(bits.words.data(), &value, sizeof value);
  return bits;
}

template <class T>
T value_from(const ElementBits& bits) {
  std::array<std::byte, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), bits.words.data(), sizeof(T));
  return std::bit_cast<T>(bytes);
}

std::uint64_t highest(DType dtype) {
  return std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * size_of(dtype) + (is_signed_integer(dtype) ? 1 : 0));
}

std::int64_t lowest(DType dtype) {
  return is_signed_integer(dtype) ? -static_cast<std::int64_t>(highest(dtype)) - 1 : 0;
}

ElementBits encode_integer(const Scalar& value, DType dtype) {
  std::uint64_t bits = integer_bits(value);
  if (const auto* real = std::get_if<double>(&value.value())) {
    bits = *real < 0 ? static_cast<std::uint64_t>(std::max(math::saturate_i64(*real), lowest(dtype)))
                     : std::min(math::saturate_u64(*real), highest(dtype));
  }
  return bits_from(bits & (std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * size_of(dtype))));
}

/// Calls `convert` on the number in its own type, so that a wide integer is rounded only once.
template <class Convert>
float to_f32(const Scalar& value, Convert convert) {
  if (const auto* integer = std::get_if<std::int64_t>(&value.value())) return convert(*integer);
  if (const auto* integer = std::get_if<std::uint64_t>(&value.value())) return convert(*integer);
  return convert(as_complex(value).real());
}

std::string real_to_string(double value) {
  const std::string text = format("{}", value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

}  // namespace

ElementBits encode(std::string_view operation, const Scalar& value, DType dtype) {
  if (dtype == bool_) return bits_from(as_complex(value) != 0.0);
  if (is_complex(value.dtype()) && !is_complex(dtype)) {
    fail(ErrorKind::dtype, "{}: the complex number {} cannot be stored as {}", operation, value, dtype);
  }
  if (!in_range(value, dtype)) {
    fail(ErrorKind::value, "{}: {} is outside the range of {}, {} to {}", operation, value, dtype, lowest(dtype),
         highest(dtype));
  }
  const auto narrowing = [&] { return to_f32(value, [](auto x) { return math::before_narrowing(x); }); };
  const auto nearest = [&] { return to_f32(value, [](auto x) { return static_cast<float>(x); }); };
  switch (dtype) {
    case f8e4m3: return bits_from(math::encode_f8e4m3(narrowing()));
    case f8e5m2: return bits_from(math::encode_f8e5m2(narrowing()));
    case f16: return bits_from(math::encode_f16(narrowing()));
    case bf16: return bits_from(math::encode_bf16(narrowing()));
    case f32: return bits_from(nearest());
    case f64: return bits_from(as_complex(value).real());
    case c64: return bits_from(std::complex<float>(nearest(), static_cast<float>(as_complex(value).imag())));
    case c128: return bits_from(as_complex(value));
    default: return encode_integer(value, dtype);
  }
}

Scalar decode(const ElementBits& bits, DType dtype) noexcept {
  const auto word = static_cast<std::uint32_t>(bits.words[0]);
  switch (dtype) {
    case bool_: return word != 0;
    case i8: return value_from<std::int8_t>(bits);
    case i16: return value_from<std::int16_t>(bits);
    case i32: return value_from<std::int32_t>(bits);
    case i64: return value_from<std::int64_t>(bits);
    case f8e4m3: return math::decode_f8e4m3(word);
    case f8e5m2: return math::decode_f8e5m2(word);
    case f16: return math::decode_f16(word);
    case bf16: return math::decode_bf16(word);
    case f32: return value_from<float>(bits);
    case f64: return value_from<double>(bits);
    case c64: return value_from<std::complex<float>>(bits);
    case c128: return value_from<std::complex<double>>(bits);
    default: return bits.words[0];
  }
}

bool saturates(const Scalar& value, DType dtype) noexcept {
  const double magnitude = std::abs(as_complex(value).real());
  return std::isfinite(magnitude) && ((dtype == f8e4m3 && magnitude > 448) || (dtype == f8e5m2 && magnitude > 57344));
}

bool in_range(const Scalar& value, DType dtype) noexcept {
  if (!is_integer(value.dtype()) || !is_integer(dtype)) return true;
  const auto* integer = std::get_if<std::int64_t>(&value.value());
  return integer != nullptr && *integer < 0 ? *integer >= lowest(dtype) : integer_bits(value) <= highest(dtype);
}

std::complex<double> as_complex(const Scalar& value) noexcept {
  if (const auto* number = std::get_if<std::complex<double>>(&value.value())) return *number;
  if (const auto* number = std::get_if<double>(&value.value())) return *number;
  if (const auto* number = std::get_if<std::int64_t>(&value.value())) return static_cast<double>(*number);
  return static_cast<double>(integer_bits(value));
}

std::uint64_t integer_bits(const Scalar& value) noexcept {
  if (const auto* number = std::get_if<std::int64_t>(&value.value())) return static_cast<std::uint64_t>(*number);
  if (const auto* number = std::get_if<std::uint64_t>(&value.value())) return *number;
  const auto* flag = std::get_if<bool>(&value.value());
  return flag != nullptr && *flag ? 1 : 0;
}

bool integer_less(const Scalar& a, const Scalar& b) noexcept {
  const bool a_negative = as_complex(a).real() < 0;
  const bool b_negative = as_complex(b).real() < 0;
  return a_negative != b_negative ? a_negative : integer_bits(a) < integer_bits(b);
}

std::string to_string(const Scalar& scalar) {
  const std::complex<double> number = as_complex(scalar);
  switch (scalar.dtype()) {
    case bool_: return integer_bits(scalar) != 0 ? "True" : "False";
    case i64: return format("{}", static_cast<std::int64_t>(integer_bits(scalar)));
    case u64: return format("{}", integer_bits(scalar));
    case f32: return real_to_string(number.real());
    default: return format("({}{:+}j)", number.real(), number.imag());
  }
}

}  // namespace numcore

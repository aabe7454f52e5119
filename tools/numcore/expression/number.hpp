// Plain numbers, as Python reads and combines them. An integer result must fit in 64 bits, signed or not.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "numcore/scalar.hpp"

namespace numcore::tool {

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  pow,
  matmul,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal
};

/// From "12", "1_000", "2.5e-3" or "2j"; nothing if the text is no such number.
[[nodiscard]] std::optional<Scalar> parse_number(std::string_view text);

[[nodiscard]] Scalar negate(const Scalar& number);

/// Where Python would raise an exception, as for `1 / 0`, this is a `value` error.
[[nodiscard]] Scalar combine(Operator operation, const Scalar& a, const Scalar& b);

}  // namespace numcore::tool

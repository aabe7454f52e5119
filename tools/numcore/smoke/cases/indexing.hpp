// What the cases that follow indices or sort have in common.
#pragma once

#include <cstdint>

#include "smoke/catalogue.hpp"

namespace numcore::tool::smoke {

/// Indices into an axis of this extent. Negative ones count from the end; an unsigned dtype takes them as zero.
[[nodiscard]] Values indices_into(std::int64_t extent);
/// The same, but with `index`, which is out of range, here and there.
[[nodiscard]] Values with_bad_index(std::int64_t extent, Real index);
[[nodiscard]] std::int64_t position_meant(Number index, std::int64_t extent);

/// The row-major position in `shape` of element number `number` of `from`, with its coordinate on `axis` replaced.
[[nodiscard]] std::int64_t moved_along(const Shape& from, std::int64_t number, int axis, std::int64_t coordinate,
                                       const Shape& shape);

/// The order of a sort: NaN last, and the zeros equal.
[[nodiscard]] bool sorts_before(Number a, Number b);

[[nodiscard]] Case failing(Case test, ErrorKind kind);

}  // namespace numcore::tool::smoke

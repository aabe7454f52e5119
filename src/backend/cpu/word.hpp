// Elements as plain bits, for moving them by their size alone.
#pragma once

#include <cstdint>

#include "numcore/dtype.hpp"

namespace numcore::cpu {

/// Calls `body` with a value of a trivial type that has the size of `dtype`.
template <class Body>
void with_word_of(DType dtype, const Body& body) {
  struct Pair {
    std::uint64_t low, high;
  };
  switch (size_of(dtype)) {
    case 1: return body(std::uint8_t{});
    case 2: return body(std::uint16_t{});
    case 4: return body(std::uint32_t{});
    case 8: return body(std::uint64_t{});
    default: return body(Pair{});
  }
}

}  // namespace numcore::cpu

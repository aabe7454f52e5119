// The inner loop for a chain of plain arithmetic, which keeps what passes from step to step in registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

/// One action on the running value of each element, with the bits of the scalar function of its name.
struct Link {
  enum class Action : std::uint8_t {
    // These have an operand.
    load,
    store,
    add,
    subtract,
    subtract_from,
    multiply,
    divide,
    divide_into,
    // These have none.
    square,
    negative,
    abs,
  };

  Action action;
  std::uint32_t operand = 0;
};

struct ChainLoops {
  /// Carries out `length` links for each of `count` elements. `operands` point to dense rows, any two of which are the
  /// same or apart.
  using Loop = void (*)(const Link* links, std::size_t length, std::byte* const* operands, Index count);

  ByDType<Loop> run;  ///< For f32 and f64.
};

}  // namespace numcore::cpu

// Reductions over any loops: the `Reduce` primitive, and a matrix's product with a vector.
#pragma once

#include <cstddef>
#include <optional>

#include "backend/cpu/matrix.hpp"
#include "backend/loop_nest.hpp"

namespace numcore::cpu {

struct Reduction {
  /// The operands of the two nests. A term's position is also the offset of its weight, if it has one.
  enum Operand : std::size_t { source_operand, position_operand, out_operand };

  const ReduceLoops& loops;
  DType compute;
  Elements source;
  std::optional<Elements> weights;
  Elements out;
  LoopNest<3> kept;     ///< A step for each result.
  LoopNest<3> reduced;  ///< A step for each term of a result.
  double divisor = 1;
  bool square_root = false;
};

/// Whether a block's terms formed its rows or its columns.
enum class ReducedAlong : std::uint8_t { rows, columns };

ReducedAlong run_reduction(const Reduction& reduction);

}  // namespace numcore::cpu

// Reductions over any loops: the `Reduce` primitive, and a matrix's product with a vector.
#pragma once

#include <cstddef>
#include <optional>

#include "backend/cpu/matrix.hpp"
#include "backend/loop_nest.hpp"
#include "core/function_ref.hpp"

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

/// The reduction of `axes` of a tensor with this layout, into the row-major `out`.
[[nodiscard]] Reduction reduction_of(Reducer reducer, DType compute, Elements source, const Shape& shape,
                                     const Strides& strides, AxisSet axes, const Tensor& out);

/// Stands in for the memory of a reduction's source.
struct TermSource {
  Index space_bytes;  ///< The working space that `fill` is lent.
  /// Writes the `count` elements that would lie from `offset` on.
  FunctionRef<void(Index offset, Index count, Elements target, std::byte* space)> fill;
};

/// Whether the terms of each block lie in runs that are long enough for a `TermSource`.
[[nodiscard]] bool reads_long_runs(const Reduction& reduction);
/// Given that, it gives the bits that `run_reduction` would if the source were in memory.
void run_reduction(const Reduction& reduction, const TermSource& source);

}  // namespace numcore::cpu

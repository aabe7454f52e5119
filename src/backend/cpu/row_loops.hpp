// The CPU's kernels and inner loops for row_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/row_primitives.hpp"

namespace numcore::cpu {

inline constexpr std::array row_kernels{Kernel{"normalize", Primitive::normalize}};

/// Rows of the compute type, into a dense `out` that is apart from them.
struct NormalizeBlock {
  Normalizer normalizer;
  const void* source;
  Index stride;
  void* out;
  Index rows;
  int length;
  const void* weight;  ///< Either may be null.
  const void* bias;
  double epsilon;
};

using NormalizeLoop = void (*)(const NormalizeBlock& block);

struct RowLoops {
  ByDType<NormalizeLoop> normalize;
};

}  // namespace numcore::cpu

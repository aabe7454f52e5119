// The CPU's kernels and inner loops for row_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/row_primitives.hpp"

namespace numcore::cpu {

inline constexpr std::array row_kernels{
    Kernel{"normalize", Primitive::normalize},
    Kernel{"normalize_gradient", Primitive::normalize},
    Kernel{"score_gradient", Primitive::attention},
    Kernel{"gated_gradient", Primitive::map},
};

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

/// Some rows of a `NormalizeGradient`: dense, and in the compute type.
struct NormalizeGradientBlock {
  Normalizer normalizer;
  const void* source;
  const void* cotangent;
  void* out;
  Index rows;
  int length;
  const void* weight;  ///< A norm always has one.
  double epsilon;
  const void* added;  ///< May be null,
  void* of_vectors;   ///< and so may this, to which the rows' terms are added.
};

/// One query of a `ScoreGradient`, in the compute type, with only the keys that causality leaves it.
struct ScoreRow {
  const void* products;
  const void* cotangent;
  const void* mask;  ///< Or null.
  bool mask_hides;   ///< Whether it hides where it is 0, or is added.
  int keys;
  double scale;
  void* weights;
  void* out;
};

/// Some elements of a `GatedGradient`: dense, and in the compute type.
struct GatedRun {
  const void* gate;
  const void* value;
  const void* cotangent;
  void* of_gate;
  void* of_value;
  Index count;
};

struct RowGradientLoops {
  void (*normalize)(const NormalizeGradientBlock& block);
  void (*scores)(const ScoreRow& row);
  std::array<void (*)(const GatedRun& run), activations.size()> gated;
};

struct RowLoops {
  ByDType<NormalizeLoop> normalize;
  const ByDType<RowGradientLoops>& gradient;
};

}  // namespace numcore::cpu

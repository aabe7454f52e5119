// The CPU's kernel and inner loops for fourier_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"
#include "backend/fourier_primitives.hpp"

namespace numcore::cpu {

inline constexpr std::array fourier_kernels{Kernel{"fourier", Primitive::fourier}};

/// Where the numbers of a few pieces lie, one piece for each SIMD lane. Distances in memory count reals.
struct FourierStrip {
  void* data;  ///< Null for a table that the pass does not have.
  Index first;
  Index lane_stride;
  Index stride;        ///< From a number of a piece to the next.
  Index gap;           ///< From a real part to its imaginary part,
  bool has_imaginary;  ///< if there is one.
  /// Number j of a lane is there if `lane * lane_step + j * step < room`.
  Index lane_step;
  Index step;
  Index room;
};

/// What all the pieces of a pass share.
struct FourierPlan {
  static constexpr int most_stages = 5;

  int length;  ///< Of a piece.
  int stages;
  int radices[most_stages];
  /// In the working space, this many slots are left free after each part that the first stage cuts a piece into.
  int padding;
  /// The slot of each number of a piece, and of each term of its transform. Both have one more, for a fold.
  const std::uint16_t* number_slots;
  const std::uint16_t* term_slots;
  const void* roots;
  const void* twiddles;
  int fine_bits;
  const void* source_folds;
  const void* out_folds;
  bool conjugates_source;
  bool conjugates_out;
  double scale;
};

struct FourierTile {
  int pieces;  ///< At most one for each lane.
  FourierStrip source;
  FourierStrip before;
  FourierStrip filter;
  FourierStrip after;
  FourierStrip out;
  /// Term k of a lane takes the twiddle to the power of `k * (exponent + lane * exponent_step)`.
  Index exponent;
  Index exponent_step;
};

struct FourierLoop {
  /// `space` has two aligned vectors for each slot.
  void (*transform)(const FourierPlan& plan, const FourierTile& tile, void* space);
  Index lanes;
};

struct FourierLoops {
  ByDType<FourierLoop> by_part;  ///< f32 and f64.
};

}  // namespace numcore::cpu

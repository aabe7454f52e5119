// The CPU's kernels and inner loops for layer_primitives.hpp.
#pragma once

#include "backend/cpu/loops.hpp"

namespace numcore::cpu {

inline constexpr std::array layer_kernels{
    Kernel{"convolution", Primitive::convolution},     Kernel{"depthwise", Primitive::convolution},
    Kernel{"filter_gradient", Primitive::convolution}, Kernel{"filter_gradient_dots", Primitive::convolution},
    Kernel{"attention", Primitive::attention},         Kernel{"attention_single", Primitive::attention},
};

/// One axis of an ordinary convolution: tap k of output o reads position `o * stride + k * dilation - padding`.
struct WindowAxis {
  Index extent;
  Index source_stride;
  Index outputs;
  Index taps;
  Index stride;
  Index dilation;
  Index padding;
};

/// A block of the matrix that has a row for each channel and, faster, tap, and a column for each pixel of the output.
struct WindowBlock {
  const void* source;  ///< The first channel.
  Index channel_stride;
  WindowAxis down;
  WindowAxis across;
  Index first_row;
  Index rows;
  Index first_column;
  Index columns;
  Index panel_width;
};

/// `out[i] = bias + the sum of weights[t] * source[offsets[t] + i]`, for `count` results, a multiple of `tap_run`.
struct TapSums {
  const void* source;
  const Index* offsets;
  const void* weights;
  Index taps;
  const void* bias;
  void* out;
  Index count;
};

inline constexpr Index tap_run = 64;

/// The sum of the products of two matrices' elements, of which the first has dense rows.
struct PlaneDot {
  const void* a;
  Index a_stride;
  const void* b;
  Index b_stride;
  Index b_step;  ///< From column to column.
  int rows;
  int columns;
};

inline constexpr int widest_plane_dot = 512;

struct ConvolutionLoops {
  /// Lays the block out as `ProductBlock::b`, but leaves alone the whole vectors past its last column.
  void (*pack_windows)(const WindowBlock& block, void* panels);
  void (*sum_taps)(const TapSums& sums);
  void (*dot_planes)(const PlaneDot& dot, void* sum);
};

/// What some queries have made of some keys. It is a matrix with a column for each query, whose rows are the sums of
/// weighted values, then the score that the weights are relative to, and then the sum of the weights.
struct PartialAttention {
  void* data;
  Index stride;
  Index value_width;
  Index queries;
};

/// The products of the next keys with the queries of a `PartialAttention`: a row for each key.
struct ScoreBlock {
  void* scores;
  const void* mask;  ///< Laid out alike, or null.
  bool mask_hides;   ///< Whether it hides where it is 0, or is added.
  Index stride;
  Index keys;
  Index diagonal;  ///< Query i sees the keys up to diagonal + i.
  double scale;
};

/// The most queries that go through the keys together: a multiple of every panel's width.
inline constexpr Index query_block = 48;

/// Rows that are `stride` apart.
struct DenseRows {
  const void* data;
  Index stride;
  Index rows;
  Index columns;
};

struct AttentionLoops {
  /// Makes it that of no keys.
  void (*start)(const PartialAttention& partial);
  /// Turns the scores into weights, and brings the partial result to their base. Their values are still to be added.
  void (*weigh)(const ScoreBlock& block, const PartialAttention& partial);
  void (*merge)(const PartialAttention& partial, const void* later);
  /// Divides the sums by that of the weights.
  void (*finish)(const PartialAttention& partial);
  /// For a single query: `scores = keys @ query`, and `sums += weights @ values`, by way of room for as many terms.
  void (*score)(const DenseRows& keys, const void* query, void* scores);
  void (*add_values)(const DenseRows& values, const void* weights, void* terms, void* sums);
};

/// By compute type.
struct LayerLoops {
  ByDType<ConvolutionLoops> convolution;
  ByDType<AttentionLoops> attention;
  Index vector_bytes;
};

}  // namespace numcore::cpu

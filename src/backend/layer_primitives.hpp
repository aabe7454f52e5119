// The primitives of neural networks that are built on products. What primitives.hpp says of all holds for these.
//
// Their tensors have one dtype, unless stated: f16, bf16, f32 or f64. They compute in its compute type.
#pragma once

#include <array>
#include <cstdint>

#include "backend/primitives.hpp"

namespace numcore {

/// How a filter slides along one axis: its tap k joins step i to position `i * stride + k * dilation - padding`.
struct Sliding {
  std::int64_t stride = 1;    ///< At least 1,
  std::int64_t dilation = 1;  ///< and so is this.
  std::int64_t padding = 0;   ///< Of either sign.
};

/// Each output is its filter's bias, plus the sum over channels and taps of a weight times an element of `source`.
///
/// The steps of `sliding` are those of the output and the positions those of the source, outside which lie zeros; if
/// `transposed`, it is the other way round. No input is empty.
struct Convolution {
  static constexpr Primitive kind = Primitive::convolution;
  const Tensor& source;            ///< [image, group, channel, y, x]
  const Tensor& weights;           ///< [group, filter, channel, tap down, tap across]
  const Tensor* bias;              ///< [group, filter, 1, 1] and row-major, or null.
  std::array<Sliding, 2> sliding;  ///< Down, and across.
  bool transposed;
  const Tensor& out;  ///< [image, group, filter, y, x], row-major.

  [[nodiscard]] Convolution through(Visitor& v) const {
    return {v.reads(source), v.reads(weights), v.reads(bias), v.setting(sliding), v.setting(transposed), v.writes(out)};
  }
};

/// The gradient of a `Convolution`'s weights: for each tap, the sum over images and steps of an element of `at_steps`
/// times the element of `at_positions` that the tap joins it to. No input is empty.
struct FilterGradient {
  static constexpr Primitive kind = Primitive::convolution;
  const Tensor& at_positions;      ///< [image, group, channel, y, x], with zeros outside.
  const Tensor& at_steps;          ///< [image, group, filter, y, x]
  std::array<Sliding, 2> sliding;  ///< Down, and across.
  const Tensor& out;               ///< [group, filter, channel, tap down, tap across], row-major.

  [[nodiscard]] FilterGradient through(Visitor& v) const {
    return {v.reads(at_positions), v.reads(at_steps), v.setting(sliding), v.writes(out)};
  }
};

/// `out = softmax(scale * q @ transpose(k) + mask) @ v`, with at least one key, and widths from 1 to `widest`.
///
/// All the tensors have the same leading extents; a broadcast one has stride 0. A query that sees no key gives zeros.
/// The memory that it takes does not grow with the product of the numbers of queries and keys.
struct Attention {
  static constexpr Primitive kind = Primitive::attention;
  static constexpr std::int64_t widest = 65536;
  const Tensor& q;  ///< [..., query, width]
  const Tensor& k;  ///< [..., key, width]
  const Tensor& v;  ///< [..., key, value width]
  /// [..., query, key], or null. A bool hides a key where it is false; else it has the dtype or the compute type.
  const Tensor* mask;
  bool causal;  ///< Whether query i sees only the keys up to i, too.
  double scale;
  const Tensor& out;  ///< [..., query, value width], row-major.

  [[nodiscard]] Attention through(Visitor& visitor) const {
    return {visitor.reads(q),        visitor.reads(k),       visitor.reads(v),   visitor.reads(mask),
            visitor.setting(causal), visitor.setting(scale), visitor.writes(out)};
  }
};

}  // namespace numcore

#define NUMCORE_LAYER_PRIMITIVES(X) X(Convolution) X(FilterGradient) X(Attention)

// The primitives of neural networks that memory bandwidth bounds. What primitives.hpp says of all holds for these.
#pragma once

#include <algorithm>
#include <array>

#include "backend/primitives.hpp"

namespace numcore {

/// kernels/portable/normalize_parameters.h has the same numbers.
enum class Normalizer : std::uint8_t {
  softmax,
  log_softmax,
  softmax_terms,  ///< For each row its maximum m, and log(sum(exp(x - m))), in the compute type.
  layer,
  rms,
};

/// Normalises each row of `source`, reading it from memory once.
///
/// The matrices have one real float dtype, dense rows, and at most `longest_row` columns; `out` and `sum` are
/// row-major. The vectors are dense, and share a real dtype. Only `layer` and `rms` take the optional members.
struct Normalize {
  static constexpr Primitive kind = Primitive::normalize;
  /// A row has one workgroup or one thread, so a longer one is better shared out by reductions.
  static constexpr std::int64_t longest_row = std::int64_t{1} << 18;

  Normalizer normalizer;
  const Tensor& source;
  const Tensor& out;
  const Tensor* weight = nullptr;
  const Tensor* bias = nullptr;
  double epsilon = 0;
  const Tensor* residual = nullptr;  ///< Is added to `source` first, and the result rounded
  const Tensor* sum = nullptr;       ///< and stored here.

  [[nodiscard]] Normalize through(Visitor& v) const {
    return {v.setting(normalizer), v.reads(source),    v.writes(out),     v.reads(weight),
            v.reads(bias),         v.setting(epsilon), v.reads(residual), v.writes(sum)};
  }
};

/// The gradients of what a `Normalize` read, for any normalizer but `softmax_terms`, in one pass.
///
/// The matrices are as there. Only `layer` and `rms` take the optional members.
struct NormalizeGradient {
  static constexpr Primitive kind = Primitive::normalize;
  /// With `of_vectors`, since a GPU keeps the sums down the columns in a workgroup's registers.
  static constexpr std::int64_t longest_summed_row = 8192;

  Normalizer normalizer;
  const Tensor& rows;       ///< What a softmax gave, or what a norm was applied to.
  const Tensor& cotangent;  ///< Of what either gave.
  const Tensor& out;
  const Tensor* weight = nullptr;  ///< Dense, with the dtype of the rows or their compute type.
  double epsilon = 0;
  const Tensor* added = nullptr;  ///< A further gradient of the rows, which is added to `out`.
  /// A row for the weight's gradient and, for `layer`, one for the bias's: row-major and in the compute type.
  const Tensor* of_vectors = nullptr;

  [[nodiscard]] NormalizeGradient through(Visitor& v) const {
    return {v.setting(normalizer), v.reads(rows),      v.reads(cotangent), v.writes(out),
            v.reads(weight),       v.setting(epsilon), v.reads(added),     v.writes(of_vectors)};
  }
};

/// The step between the products of attention's backward pass. It finds `weights = softmax(scale * products + mask)`
/// again, and takes their cotangent back to that of the softmax's argument.
///
/// The tensors have one shape, [..., query, key], and all but the mask are row-major. They are f32 or f64, but on a GPU
/// the outputs may be f16 or bf16 in place of f32. A query that sees no key gives zeros.
struct ScoreGradient {
  static constexpr Primitive kind = Primitive::attention;
  static constexpr std::int64_t most_keys = std::int64_t{1} << 21;

  const Tensor& products;
  const Tensor& cotangent;
  const Tensor* mask;     ///< As that of an `Attention`.
  std::int64_t diagonal;  ///< Query i sees the keys up to `diagonal + i`. It is not negative.
  double scale;
  const Tensor& weights;
  const Tensor& out;

  [[nodiscard]] ScoreGradient through(Visitor& v) const {
    return {v.reads(products), v.reads(cotangent), v.reads(mask), v.setting(diagonal),
            v.setting(scale),  v.writes(weights),  v.writes(out)};
  }
};

/// The activations, as `activate` in kernels/math numbers them, and `nn::Activation` too.
inline constexpr std::array activations{Function::identity, Function::relu,    Function::gelu, Function::gelu_tanh,
                                        Function::silu,     Function::sigmoid, Function::tanh};

[[nodiscard]] inline int activation_number(Function activation) {
  return static_cast<int>(std::ranges::find(activations, activation) - activations.begin());
}

/// Both gradients of `activation(gate) * value`, in one pass.
///
/// The matrices have one shape, one real float dtype and dense rows, and the outputs are row-major.
struct GatedGradient {
  static constexpr Primitive kind = Primitive::map;
  Function activation;
  const Tensor& gate;
  const Tensor& value;
  const Tensor& cotangent;
  const Tensor& out;  ///< The gate's.
  const Tensor& of_value;

  [[nodiscard]] GatedGradient through(Visitor& v) const {
    return {v.setting(activation), v.reads(gate), v.reads(value),
            v.reads(cotangent),    v.writes(out), v.writes(of_value)};
  }
};

}  // namespace numcore

#define NUMCORE_ROW_PRIMITIVES(X) X(Normalize) X(NormalizeGradient) X(ScoreGradient) X(GatedGradient)

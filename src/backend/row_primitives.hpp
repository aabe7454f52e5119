// The primitives of neural networks that memory bandwidth bounds. What primitives.hpp says of all holds for these.
#pragma once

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

}  // namespace numcore

#define NUMCORE_ROW_PRIMITIVES(X) X(Normalize)

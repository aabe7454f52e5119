// A complex or real transform along one axis, with its gradient.
#pragma once

#include <cstdint>
#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore::fft {

enum class Kind : std::uint8_t { forward, inverse, real_forward, real_inverse };

/// One whose members have been checked.
struct Transform {
  std::string_view operation;
  Kind kind;
  int axis;
  std::int64_t length;
  double scale;

  /// `x` is `f32`, `f64` or complex: real for `real_forward`, and complex for `real_inverse`.
  [[nodiscard]] Tensor operator()(const Tensor& x) const;
};

}  // namespace numcore::fft

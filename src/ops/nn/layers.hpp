// How linear layers, convolutions and attention prepare their operands.
#pragma once

#include <optional>
#include <string_view>

#include "backend/layer_primitives.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"

namespace numcore::layers {

/// The dtype in which a layer's primitive runs. There are none for the f8 dtypes.
[[nodiscard]] inline DType working_type(DType result) { return size_of(result) == 1 ? f32 : result; }

/// `x` itself if it is row-major and has this dtype, else a copy.
[[nodiscard]] inline Tensor row_major(std::string_view operation, const Tensor& x, DType dtype) {
  return x.dtype() == dtype && x.is_contiguous() ? x : converted(operation, x, dtype);
}

inline void require_bias(std::string_view operation, const std::optional<Tensor>& bias, std::int64_t outputs) {
  if (bias && bias->shape() != Shape{outputs}) {
    fail(ErrorKind::shape, "{}: the bias needs one number for each of {} outputs, but is {}", operation, outputs,
         bias->shape());
  }
}

}  // namespace numcore::layers

// The checks that products with weights share.
#pragma once

#include "ops/apply.hpp"
#include "ops/dtypes.hpp"

namespace numcore::lowbit {

using Index = std::int64_t;

/// Kernels count rows, outputs and inputs in 32 bits.
inline void require_extents(std::string_view operation, const Shape& shape) {
  for (const Index extent : shape) {
    if (extent > Index{1} << 30) fail(ErrorKind::unsupported, "{}: takes extents up to 2^30: {}", operation, shape);
  }
}

/// The dtype in which elements of this one are multiplied with weights: f16, bf16, f32 or f64.
[[nodiscard]] inline DType product_type(std::string_view operation, DType dtype) {
  require_real(operation, dtype);
  return dtype == f8e4m3 || dtype == f8e5m2 ? f32 : inexact_type(dtype);
}

inline void require_weights(std::string_view operation, const Tensor& w) {
  if (w.rank() != 2) fail(ErrorKind::shape, "{}: takes a matrix of [outputs, inputs], not {}", operation, w.shape());
  require_extents(operation, w.shape());
}

}  // namespace numcore::lowbit

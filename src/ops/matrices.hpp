// A tensor of two axes or more as a batch of matrices.
#pragma once

#include <cstdint>
#include <span>

#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"

namespace numcore {

/// The axes before the last two.
[[nodiscard]] inline Shape batch_of(const Tensor& x) { return std::span(x.shape().begin(), x.shape().end() - 2); }

[[nodiscard]] inline Shape with_matrix(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

[[nodiscard]] inline Tensor transposed(const Tensor& x) { return swapaxes(x, -2, -1); }
/// Unlike `conj`, it does not copy a real tensor.
[[nodiscard]] inline Tensor conjugated(const Tensor& x) { return is_complex(x.dtype()) ? conj(x) : x; }
[[nodiscard]] inline Tensor adjoint(const Tensor& x) { return transposed(conjugated(x)); }

}  // namespace numcore

// Tensors in working space, which the tensors' statistics do not count.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::cpu {

/// Row-major, with no defined values.
[[nodiscard]] Tensor new_temporary(const Shape& shape, DType dtype);

/// `x` itself if it is row-major and has this dtype, else such a copy.
[[nodiscard]] Tensor dense_in(const Tensor& x, DType dtype);

}  // namespace numcore::cpu

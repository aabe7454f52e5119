// Operations on integer labels. A negative one counts from the end, and one out of range is an `index` error.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::nn {

/// The rows of the matrix `table` at `indices`, along a new last axis.
[[nodiscard]] NUMCORE_API Tensor embedding(const Tensor& indices, const Tensor& table);

/// The mean of `-log_softmax(logits)` at the labels. `logits` is [classes] or [batch, classes, ...], and `labels` has
/// its other axes. No label is ignored.
[[nodiscard]] NUMCORE_API Tensor cross_entropy(const Tensor& logits, const Tensor& labels);

}  // namespace numcore::nn

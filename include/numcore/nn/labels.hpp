// Operations on integer labels. A negative one counts from the end, and one out of range is an `index` error.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::nn {

/// The rows of the matrix `table` at `indices`, along a new last axis.
[[nodiscard]] NUMCORE_API Tensor embedding(const Tensor& indices, const Tensor& table);

struct CrossEntropyOptions {
  ByName by_name = {};
  std::optional<Int> ignore_index = -100;  ///< A label that counts for nothing, as padding does.
};

/// The mean of `-log_softmax(logits)` at the labels. `logits` is [classes] or [batch, classes, ...], and `labels` has
/// its other axes. With no label that counts, it is NaN.
[[nodiscard]] NUMCORE_API Tensor cross_entropy(const Tensor& logits, const Tensor& labels,
                                               const CrossEntropyOptions& options = {});

}  // namespace numcore::nn

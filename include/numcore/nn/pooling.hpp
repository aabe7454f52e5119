// Pooling over the last two axes. A size, stride or padding is one number for both, or a pair.
#pragma once

#include "numcore/tensor.hpp"

namespace numcore::nn {

struct PoolOptions {
  ByName by_name = {};
  Dims stride = {};  ///< By default the window's size.
  Dims padding = 0;  ///< On each side; at most half of the window.
};

/// The largest element of each window. NaN wins, and padding never does.
[[nodiscard]] NUMCORE_API Tensor max_pool2d(const Tensor& x, const Dims& size, const PoolOptions& options = {});
/// The mean of each window, in which padding counts as zeros.
[[nodiscard]] NUMCORE_API Tensor avg_pool2d(const Tensor& x, const Dims& size, const PoolOptions& options = {});

}  // namespace numcore::nn

// Softmax and the norms. The result has the dtype of `x`, or a float one for integers, whatever that of the weights.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::nn {

struct SoftmaxOptions {
  ByName by_name = {};
  Int axis = -1;
};

/// `exp(x) / sum(exp(x))` along an axis, with no overflow. A line that has a NaN or +inf, or only -inf, gives NaN.
[[nodiscard]] NUMCORE_API Tensor softmax(const Tensor& x, const SoftmaxOptions& options = {});
/// Its logarithm, which stays finite where `softmax` underflows.
[[nodiscard]] NUMCORE_API Tensor log_softmax(const Tensor& x, const SoftmaxOptions& options = {});

/// The result is `(x - mean) / sqrt(variance + eps) * weight + bias`. The variance is the biased one.
struct NormOptions {
  ByName by_name = {};
  std::optional<Tensor> weight = {};
  std::optional<Tensor> bias = {};
  AnyReal eps = 1e-5;
};

/// The result is `x / sqrt(mean(x * x) + eps) * weight`.
struct RmsNormOptions {
  ByName by_name = {};
  std::optional<Tensor> weight = {};
  AnyReal eps = 1e-5;
};

/// Over the last axis, for which `weight` and `bias` are vectors.
[[nodiscard]] NUMCORE_API Tensor layer_norm(const Tensor& x, const NormOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor rms_norm(const Tensor& x, const RmsNormOptions& options = {});

struct AddNormResult {
  Tensor normalized;
  Tensor sum;
};

/// The same for `x + residual`, which is returned too, in one pass.
[[nodiscard]] NUMCORE_API AddNormResult add_layer_norm(const Tensor& x, const Tensor& residual,
                                                       const NormOptions& options = {});
[[nodiscard]] NUMCORE_API AddNormResult add_rms_norm(const Tensor& x, const Tensor& residual,
                                                     const RmsNormOptions& options = {});

// In the rest `x` is [batch, channels, ...], and the vectors have an element for each channel.

/// Over each of `groups` runs of channels of each member of the batch.
[[nodiscard]] NUMCORE_API Tensor group_norm(const Tensor& x, Int groups, const NormOptions& options = {});
/// Over each channel of each member of the batch.
[[nodiscard]] NUMCORE_API Tensor instance_norm(const Tensor& x, const NormOptions& options = {});

struct BatchNormOptions {
  ByName by_name = {};
  std::optional<Tensor> mean = {};  ///< Give both of these or neither, which means the batch's own.
  std::optional<Tensor> var = {};
  std::optional<Tensor> weight = {};
  std::optional<Tensor> bias = {};
  AnyReal eps = 1e-5;
};

/// Over each channel of the whole batch.
[[nodiscard]] NUMCORE_API Tensor batch_norm(const Tensor& x, const BatchNormOptions& options = {});

}  // namespace numcore::nn

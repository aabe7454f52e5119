// Scaled dot-product attention.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::nn {

struct AttentionOptions {
  ByName by_name = {};
  /// It broadcasts to [..., queries, keys]. A bool one keeps the keys where it is true; a float one is added.
  std::optional<Tensor> mask = {};
  bool causal = false;                ///< Whether query i sees only the keys 0 to i, besides any mask.
  std::optional<AnyReal> scale = {};  ///< By default `1 / sqrt(width)`.
};

/// `softmax(scale * q @ transpose(k) + mask) @ v`, for `q` of [..., queries, width], `k` of [..., keys, width] and `v`
/// of [..., keys, value width], whose leading axes broadcast. A query that sees no key gives zeros.
/// Values that are masked must be finite all the same: their weight of zero would turn any other into NaN.
/// The scores are never stored, so memory grows with the length of a sequence and not with its square.
[[nodiscard]] NUMCORE_API Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v,
                                           const AttentionOptions& options = {});

}  // namespace numcore::nn

// The rule of attention.

#include <limits>

#include "numcore/create.hpp"
#include "numcore/matmul.hpp"
#include "numcore/nn/normalization.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

constexpr double hidden = -std::numeric_limits<double>::infinity();

Tensor transposed(const Tensor& x) { return swapaxes(x, -1, -2); }

/// The softmax of the scores, with zeros for a query that sees no key.
Tensor weights_of(const Tensor& q, const Tensor& k, const Saved& mask, bool causal, double scale) {
  Tensor scores = matmul(q, transposed(k)) * scale;
  if (mask) scores = mask->dtype() == bool_ ? where(*mask, scores, hidden) : scores + *mask;
  if (causal)
    scores = where(tril(ones({q.shape()[-2], k.shape()[-2]}, {.dtype = bool_, .device = q.device()})), scores, hidden);
  const Tensor is_blind = all(scores == hidden, {.axis = -1, .keepdims = true});
  return where(is_blind, 0, nn::softmax(where(is_blind, 0, scores)));
}

}  // namespace

Pullback pullback_of(const Attention& attention, const Inputs& inputs) {
  return [queries = Saved(attention.q), keys = Saved(attention.k), values = Saved(attention.v),
          mask = Saved(attention.mask), mask_slot = inputs[attention.mask], causal = attention.causal,
          scale = attention.scale](std::span<const Tensor> cotangents, Gradients& gradients) {
    const auto wide = [](const Tensor& x) { return in_dtype("gradient", x, compute_type(x.dtype())); };
    const Tensor q = wide(*queries);
    const Tensor k = wide(*keys);
    const Tensor g = wide(cotangents[0]);
    const Tensor weights = weights_of(q, k, mask, causal, scale);
    const Tensor weighted = weights * matmul(g, transposed(wide(*values)));
    const Tensor of_scores = weighted - weights * sum(weighted, {.axis = -1, .keepdims = true});
    if (gradients.wants(0)) gradients.set(0, matmul(of_scores, k) * scale);
    if (gradients.wants(1)) gradients.set(1, matmul(transposed(of_scores), q) * scale);
    if (gradients.wants(2)) gradients.set(2, matmul(transposed(weights), g));
    gradients.set(mask_slot, of_scores);
  };
}

}  // namespace numcore

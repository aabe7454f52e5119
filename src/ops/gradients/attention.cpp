// The rule of attention. It finds the scores again, a block of queries of a few heads at a time, so its memory grows
// with the length of the sequences and not with its square. The products are ordinary ones, on the matrix units.

#include <algorithm>
#include <limits>

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/matmul.hpp"
#include "numcore/nn/normalization.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/gradients/fused_backward.hpp"
#include "ops/gradients/primitive_rules.hpp"
#include "ops/matrices.hpp"

namespace numcore {
namespace {

constexpr const char* operation = "gradient";
constexpr double hidden = -std::numeric_limits<double>::infinity();

/// The bounds of a block. Each block adds to the gradients of all its keys, which more queries repay better; but under
/// a causal mask half of its last square is wasted. Its scores should stay in a CPU's last cache, or keep a GPU busy
/// for far longer than a launch takes.
struct BlockLimits {
  std::int64_t fewest_queries;
  std::int64_t most_queries;
  std::int64_t most_scores;
};

constexpr BlockLimits on_cpu{32, 256, std::int64_t{1} << 19};
constexpr BlockLimits on_gpu{32, 512, std::int64_t{1} << 25};

Tensor some_rows(const Tensor& x, std::int64_t first, std::int64_t count) {
  return narrow(x, x.rank() - 2, first, count);
}

/// In the compute type, whatever that of the factors, which have the same leading extents.
Tensor product(const Tensor& a, const Tensor& b) {
  Shape shape = a.shape();
  shape[-1] = b.shape()[-1];
  Tensor out = new_tensor(operation, shape, compute_type(a.dtype()), a.device());
  apply(Matmul{out.dtype(), Precision::exact, a, b, out});
  return out;
}

Tensor joined(const Tensors& parts, int axis) { return parts.size() == 1 ? parts[0] : concat(parts, {.axis = axis}); }

/// The gradients of the scores are rounded to the inputs' dtype for their products, and f16 has little range. This is a
/// power of two for each head's cotangent that brings a bound on them just below the top of that range.
Tensor gain_for_f16(const Tensor& cotangent, const Tensor& values) {
  const auto largest = [](const Tensor& x) { return widened(max(abs(x), {.axis = {-2, -1}, .keepdims = true})); };
  const Tensor bound = largest(cotangent) * maximum(largest(values) * values.shape()[-1], 1);
  return exp2(clip(floor(14 - log2(bound)), -60, 60));
}

/// A function from the inputs of an `Attention` and its cotangent to the gradients that are wanted of the first four.
struct AttentionGradient {
  enum Input : std::size_t { q, k, v, mask, g };

  bool causal;
  double scale;
  std::array<bool, 4> wanted;

  [[nodiscard]] Tensors operator()(const Tensors& x) const {
    // A mask's gradient is as large as the scores.
    if (wanted[mask] || x[k].shape()[-2] > ScoreGradient::most_keys) return composite(x);
    return fused_backward(
        x, [&] { return fused(x); }, [*this](const Tensors& inputs) { return composite(inputs); });
  }

  [[nodiscard]] Tensors fused(Tensors x) const {
    if (x[q].device().kind() == DeviceKind::cpu) {
      for (const Input input : {q, k, v, g}) x[input] = widened(x[input]);
    }
    const Tensor gain = x[g].dtype() == f16 ? gain_for_f16(x[g], x[v]) : Tensor();
    if (gain.defined()) x[g] = astype(x[g] * gain, f16);
    Tensors found = of_heads(x, 0);
    for (const Input input : {q, k, v}) {
      if (wanted[input] && gain.defined()) found[input] /= gain;
      if (wanted[input] && input != v) found[input] *= scale;
    }
    return found;
  }

  /// Cuts the leading axes from `axis` on until a block's scores are few enough.
  [[nodiscard]] Tensors of_heads(const Tensors& x, int axis) const {
    const Shape& shape = x[q].shape();
    const std::int64_t keys = causal ? std::min(x[k].shape()[-2], shape[-2]) : x[k].shape()[-2];
    const auto [fewest_queries, most_queries, most_scores] = x[q].device().kind() == DeviceKind::cpu ? on_cpu : on_gpu;
    const std::int64_t room = most_scores / keys;
    const std::int64_t queries = std::min(shape[-2], std::clamp(room, fewest_queries, most_queries));
    const std::int64_t heads = x[q].size() / (shape[-2] * shape[-1]);
    if (heads == 1 || heads * queries <= room) return of_blocks(x, queries);

    const std::int64_t step = std::max<std::int64_t>(room / (heads / shape[axis] * queries), 1);
    std::array<Tensors, 3> parts;
    for (std::int64_t first = 0; first < shape[axis]; first += step) {
      Tensors some;
      for (const Tensor& one : x)
        some.push_back(one.defined() ? narrow(one, axis, first, std::min(step, shape[axis] - first)) : one);
      const Tensors found = of_heads(some, axis + 1);
      for (const Input input : {q, k, v}) parts[input].push_back(found[input]);
    }
    Tensors found(wanted.size());
    for (const Input input : {q, k, v}) {
      if (wanted[input]) found[input] = joined(parts[input], axis);
    }
    return found;
  }

  [[nodiscard]] Tensors of_blocks(const Tensors& x, std::int64_t block) const {
    const std::int64_t queries = x[q].shape()[-2];
    const std::int64_t keys = x[k].shape()[-2];
    Tensors found(wanted.size());
    const auto add_to_first_keys = [&](Input input, const Tensor& part) {
      Tensor& total = found[input];
      if (!total.defined() && part.shape()[-2] == keys) {
        total = part;
        return;
      }
      if (!total.defined()) total = new_filled(operation, x[input].shape(), 0, part.dtype(), part.device());
      some_rows(total, 0, part.shape()[-2]) += part;
    };

    Tensors of_queries;
    // The last block sees the most keys.
    for (std::int64_t first = (queries - 1) / block * block; first >= 0; first -= block) {
      const std::int64_t count = std::min(block, queries - first);
      const std::int64_t seen = causal ? std::min(keys, first + count) : keys;
      const Tensor asking = some_rows(x[q], first, count);
      const Tensor answering = some_rows(x[k], 0, seen);
      const Tensor pulled = some_rows(x[g], first, count);
      const Tensor masking =
          x[mask].defined() ? narrow(some_rows(x[mask], first, count), x[mask].rank() - 1, 0, seen) : Tensor();

      const Tensor products = product(asking, transposed(answering));
      const Tensor weights = new_tensor(operation, products.shape(), asking.dtype(), asking.device());
      const Tensor of_scores = new_tensor(operation, products.shape(), asking.dtype(), asking.device());
      apply(ScoreGradient{products, product(pulled, transposed(some_rows(x[v], 0, seen))), or_null(masking),
                          causal ? first : keys, scale, weights, of_scores});
      if (wanted[q]) of_queries.push_back(product(of_scores, answering));
      if (wanted[k]) add_to_first_keys(k, product(transposed(of_scores), asking));
      if (wanted[v]) add_to_first_keys(v, product(transposed(weights), pulled));
    }
    std::ranges::reverse(of_queries);
    if (wanted[q]) found[q] = joined(of_queries, -2);
    return found;
  }

  [[nodiscard]] Tensors composite(const Tensors& x) const {
    const Tensor queries = widened(x[q]);
    const Tensor keys = widened(x[k]);
    const Tensor pulled = widened(x[g]);
    const Tensor weights = weights_of(matmul(queries, transposed(keys)) * scale, x[mask]);
    const Tensor weighted = weights * matmul(pulled, transposed(widened(x[v])));
    const Tensor of_scores = weighted - weights * sum(weighted, {.axis = -1, .keepdims = true});
    Tensors found(wanted.size());
    if (wanted[q]) found[q] = matmul(of_scores, keys) * scale;
    if (wanted[k]) found[k] = matmul(transposed(of_scores), queries) * scale;
    if (wanted[v]) found[v] = matmul(transposed(weights), pulled);
    if (wanted[mask]) found[mask] = of_scores;
    return found;
  }

  /// The softmax of the scores, with zeros for a query that sees no key.
  [[nodiscard]] Tensor weights_of(Tensor scores, const Tensor& masking) const {
    if (masking.defined()) scores = masking.dtype() == bool_ ? where(masking, scores, hidden) : scores + masking;
    if (causal) {
      const Shape square{scores.shape()[-2], scores.shape()[-1]};
      scores = where(tril(ones(square, {.dtype = bool_, .device = scores.device()})), scores, hidden);
    }
    const Tensor is_blind = all(scores == hidden, {.axis = -1, .keepdims = true});
    return where(is_blind, 0, nn::softmax(where(is_blind, 0, scores)));
  }
};

}  // namespace

Pullback pullback_of(const Attention& attention, const Inputs& inputs) {
  return [q = Saved(attention.q), k = Saved(attention.k), v = Saved(attention.v), mask = Saved(attention.mask),
          slots = std::array{inputs[attention.q], inputs[attention.k], inputs[attention.v], inputs[attention.mask]},
          causal = attention.causal, scale = attention.scale](std::span<const Tensor> g, Gradients& gradients) {
    AttentionGradient gradient{causal, scale, {}};
    for (std::size_t i = 0; i < slots.size(); ++i) gradient.wanted[i] = gradients.wants(slots[i]);
    const Tensors found = gradient({*q, *k, *v, mask ? *mask : Tensor(), g[0]});
    for (std::size_t i = 0; i < slots.size(); ++i) gradients.set(slots[i], found[i]);
  };
}

}  // namespace numcore

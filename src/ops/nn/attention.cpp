#include "numcore/nn/attention.hpp"

#include <algorithm>
#include <cmath>

#include "numcore/shape.hpp"
#include "ops/matrices.hpp"
#include "ops/nn/layers.hpp"

namespace numcore::nn {
namespace {

using namespace layers;

constexpr std::string_view operation = "nn.attention";

void require_shapes(const Tensor& q, const Tensor& k, const Tensor& v) {
  if (std::min({q.rank(), k.rank(), v.rank()}) < 2 || q.shape()[-1] != k.shape()[-1] ||
      k.shape()[-2] != v.shape()[-2]) {
    fail(ErrorKind::shape,
         "nn.attention: takes q of [..., queries, width], k of [..., keys, width] and v of [..., keys, value width], "
         "not {}, {} and {}",
         q.shape(), k.shape(), v.shape());
  }
  if (std::max(q.shape()[-1], v.shape()[-1]) > Attention::widest) {
    fail(ErrorKind::unsupported, "nn.attention: a head is at most {} wide, not {} and {}; use matmul and softmax",
         Attention::widest, q.shape()[-1], v.shape()[-1]);
  }
}

void require_mask(const Tensor& mask, const Shape& scores, Device device) {
  require_same_device(operation, device, mask.device());
  if (mask.dtype() != bool_ && !is_float(mask.dtype())) {
    fail(ErrorKind::dtype, "nn.attention: a mask is of bools, or of floats to add, not of {}; compare it with 0",
         mask.dtype());
  }
  if (!broadcasts_to(mask.shape(), scores)) {
    fail(ErrorKind::shape, "nn.attention: the mask, {}, does not broadcast to the scores, {}", mask.shape(), scores);
  }
}

/// `x` in this dtype and shape. What is broadcast already stays so, since a whole mask may be far too large to hold.
Tensor spread(const Tensor& x, DType dtype, const Shape& shape) {
  Shape distinct = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.strides()[axis] == 0) distinct[axis] = 1;
  }
  return broadcast_to(x.dtype() == dtype ? x : converted(operation, strided_view(x, distinct, x.strides()), dtype),
                      shape);
}

}  // namespace

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options) {
  const DType result = real_result(operation, {&q, &k, &v});
  require_shapes(q, k, v);
  const Shape batch = broadcast_shapes(operation, broadcast_shapes(operation, batch_of(q), batch_of(k)), batch_of(v));
  const std::int64_t queries = q.shape()[-2];
  const std::int64_t keys = k.shape()[-2];
  const std::int64_t value_width = v.shape()[-1];
  const Shape scores = with_matrix(batch, queries, keys);
  if (options.mask) require_mask(*options.mask, scores, q.device());
  // With no width every score is 0, as it is for a width of one zero.
  const std::int64_t width = std::max<std::int64_t>(q.shape()[-1], 1);
  const double scale = options.scale.value_or(AnyReal(1 / std::sqrt(static_cast<double>(width))));
  if (!std::isfinite(scale)) fail(ErrorKind::value, "nn.attention: the scale must be finite, not {}", scale);

  const DType dtype = working_type(result);
  const Tensor out = new_tensor(operation, with_matrix(batch, queries, value_width), dtype, q.device());
  if (out.size() == 0 || keys == 0) {
    fill(operation, out, 0);
    return in_dtype(operation, out, result);
  }
  const auto factor = [&](const Tensor& x, std::int64_t rows) {
    return spread(x.size() > 0 ? x : new_filled(operation, {}, 0, dtype, x.device()), dtype,
                  with_matrix(batch, rows, width));
  };
  std::optional<Tensor> mask;
  if (options.mask) {
    const DType own = options.mask->dtype();
    mask = spread(*options.mask, own == bool_ || own == dtype ? own : compute_type(dtype), scores);
  }
  apply(Attention{factor(q, queries), factor(k, keys), spread(v, dtype, with_matrix(batch, keys, value_width)),
                  or_null(mask), options.causal, scale, out});
  return in_dtype(operation, out, result);
}

}  // namespace numcore::nn

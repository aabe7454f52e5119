// Products in which each row chooses its own matrix.

#include <algorithm>

#include "backend/lowbit_primitives.hpp"
#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/lowbit.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/gather.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/lowbit/operands.hpp"

namespace numcore {
namespace {

using lowbit::Index;

/// Adds each row's outer product to its matrix, for so many rows at a time that the products take bounded room.
Tensor gradient_of_weights(const Tensor& g, const Tensor& x, const Tensor& indices, const Shape& shape) {
  const DType compute = compute_type(g.dtype());
  Tensor total = zeros(shape, {.dtype = compute, .device = g.device()});
  const Index step = std::max(shape[0], (Index{1} << 25) / std::max<Index>(shape[1] * shape[2], 1));
  for (Index first = 0; first < x.shape()[0]; first += step) {
    const auto rows = slice(first, first + step);
    const Tensor products = expand_dims(in_dtype("gradient", g(rows), compute), 2) * expand_dims(x(rows), 1);
    total = index_put(total, {indices(rows)}, products, {.accumulate = true});
  }
  return total;
}

/// For operands that have been checked, and have one dtype.
Tensor gathered_product(const char* operation, const Tensor& x, const Tensor& w, const Tensor& indices) {
  const auto compute = [&] {
    const Tensor out = new_tensor(operation, {x.shape()[0], w.shape()[1]}, x.dtype(), x.device());
    if (w.size() > 0) {
      apply(GatherMatmul{operation, x, w, indices, out});
    } else {
      require_in_range(operation, indices, w.shape()[0]);
      fill(operation, out, 0);
    }
    return Tensors{out};
  };
  const auto derive = [&](const Tensors& /*results*/) -> Pullback {
    return [operation, rows = Saved(x), weights = Saved(w), chosen = Saved(indices)](std::span<const Tensor> g,
                                                                                     Gradients& gradients) {
      if (gradients.wants(0)) gradients.set(0, gathered_product(operation, g[0], swapaxes(*weights, 1, 2), *chosen));
      if (gradients.wants(1)) gradients.set(1, gradient_of_weights(g[0], *rows, *chosen, weights->shape()));
    };
  };
  return with_gradient(operation, std::array{x, w}, compute, derive).front();
}

/// Returns the dtype of the product.
DType check_operands(const char* operation, const Tensor& x, const Tensor& w, const Tensor& integers) {
  require_same_device(operation, x.device(), w.device());
  require_indices(operation, x, integers);
  if (x.rank() != 2 || w.rank() != 3 || x.shape()[1] != w.shape()[2]) {
    fail(ErrorKind::shape, "{}: takes [rows, inputs] and [matrices, outputs, inputs], not {} and {}", operation,
         x.shape(), w.shape());
  }
  lowbit::require_extents(operation, w.shape());
  return lowbit::product_type(operation, promote_types(x.dtype(), w.dtype()));
}

/// A GPU, or a trace, cannot show the offsets to the host without a wait, so there the check is that of an index.
void require_rising(const Tensor& offsets, Index rows) {
  constexpr const char* complaint = "segment_matmul: the offsets do not rise from 0 to the number of rows";
  if (offsets.device() != Device() || transforms.tracer != nullptr) {
    const Tensor falls = any(offsets(slice(1, {})) < offsets(slice(0, -1)));
    return require_in_range(complaint, astype(falls | (offsets(0) != 0) | (offsets(-1) != rows), u8), 1);
  }
  const auto values = offsets.to_vector<Index>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool follows = i == 0 ? values[i] == 0 : values[i] >= values[i - 1];
    if (follows && (i + 1 == values.size() ? values[i] == rows : values[i] <= rows)) continue;
    fail(ErrorKind::index, "{}, {}: offsets[{}] is {}", complaint, rows, i, values[i]);
  }
}

}  // namespace

Tensor gather_matmul(const Tensor& x, const Tensor& w, const Tensor& indices) {
  constexpr const char* operation = "gather_matmul";
  const DType dtype = check_operands(operation, x, w, indices);
  if (indices.shape() != Shape{x.shape()[0]}) {
    fail(ErrorKind::shape, "{}: takes an index for each of {} rows, not {}", operation, x.shape()[0], indices.shape());
  }
  return gathered_product(operation, in_dtype(operation, x, dtype), in_dtype(operation, w, dtype), indices);
}

Tensor segment_matmul(const Tensor& x, const Tensor& w, const Tensor& offsets) {
  constexpr const char* operation = "segment_matmul";
  const DType dtype = check_operands(operation, x, w, offsets);
  if (offsets.shape() != Shape{w.shape()[0] + 1}) {
    fail(ErrorKind::shape, "{}: takes {} offsets, one more than there are matrices, not {}", operation,
         w.shape()[0] + 1, offsets.shape());
  }
  const Index rows = x.shape()[0];
  const Tensor bounds = in_dtype(operation, offsets, i64);
  require_rising(bounds, rows);
  const Tensor ends = bounds(slice(1, {}));
  const Tensor indices = searchsorted(ends, arange(rows, {.device = x.device()}), {.side = SearchSide::right});
  return gathered_product(operation, in_dtype(operation, x, dtype), in_dtype(operation, w, dtype), indices);
}

}  // namespace numcore

// Weights with two of each four. docs/lowbit.md has the layout.

#include "numcore/index.hpp"
#include "numcore/lowbit.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/lowbit/packed.hpp"

namespace numcore::sparse {
namespace {

using lowbit::Index;

void require_whole_quads(std::string_view operation, Index inputs) {
  if (inputs % 4 != 0) fail(ErrorKind::shape, "{}: the inputs must be a multiple of 4, not {}", operation, inputs);
}

}  // namespace

PrunedMatrix::PrunedMatrix(Int inputs, const Tensor& codes, const Tensor& values) : inputs_(inputs) {
  constexpr std::string_view operation = "sparse.PrunedMatrix";
  codes_ = lowbit::checked_codes(operation, codes, Packing::two_of_four, inputs);
  require_whole_quads(operation, inputs);
  if (lowbit::product_type(operation, values.dtype()) != values.dtype()) {
    fail(ErrorKind::dtype, "{}: the values must be f16, bf16, f32 or f64, not {}", operation, values.dtype());
  }
  values_ = lowbit::checked_numbers(operation, values, codes, {codes.shape()[0], 4 * codes.shape()[1]});
}

PrunedMatrix prune_24(const Tensor& w) {
  constexpr std::string_view operation = "sparse.prune_24";
  lowbit::require_weights(operation, w);
  require_whole_quads(operation, w.shape()[1]);
  const Tensors parts = without_gradient(operation, std::span(&w, 1), [&] {
    const Tensor values = lowbit::padded(operation, in_dtype(operation, w, lowbit::product_type(operation, w.dtype())));
    const Index rows = values.shape()[0];
    const Index count = values.shape()[1] / 4;
    const Tensor quads = reshape(values, {rows, count, 4});
    const Tensor places = sort(astype(topk(abs(quads), 2).indices, u8));
    const Tensor fours = reshape(places, {rows, count / 2, 4});
    const auto field = [&](int i) { return left_shift(fours(ellipsis, i), 2 * i); };
    return Tensors{field(0) | field(1) | field(2) | field(3),
                   reshape(take_along_axis(quads, places, 2), {rows, 2 * count})};
  });
  return {w.shape()[1], parts[0], parts[1]};
}

Tensor to_dense(const PrunedMatrix& w) {
  return contiguous(
      lowbit::unpacked("sparse.to_dense", {Packing::two_of_four, w.codes(), w.values()}, w.shape()[1], w.dtype()));
}

Tensor matmul_24(const Tensor& x, const PrunedMatrix& w) {
  constexpr std::string_view operation = "sparse.matmul_24";
  const DType dtype = lowbit::product_type(operation, promote_types(x.dtype(), w.dtype()));
  return lowbit::packed_product(operation, in_dtype(operation, x, dtype),
                                {Packing::two_of_four, w.codes(), in_dtype(operation, w.values(), dtype)},
                                w.shape()[1]);
}

}  // namespace numcore::sparse

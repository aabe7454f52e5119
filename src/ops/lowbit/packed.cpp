#include "ops/lowbit/packed.hpp"

#include "core/arithmetic.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/gradients/rule.hpp"

namespace numcore::lowbit {

Index padded_inputs(std::string_view operation, Index inputs) {
  if (inputs < 0) fail(ErrorKind::value, "{}: the number of inputs cannot be negative: {}", operation, inputs);
  require_extents(operation, {inputs});
  return round_up(inputs, PackedWeights::padding);
}

Tensor padded(std::string_view operation, const Tensor& w) {
  const Index missing = padded_inputs(operation, w.shape()[1]) - w.shape()[1];
  return missing > 0 ? pad(w, {{0, 0}, {0, missing}}) : w;
}

Tensor checked_codes(std::string_view operation, const Tensor& codes, Packing packing, Index inputs) {
  const Index bytes = padded_inputs(operation, inputs) / PackedWeights::group * PackedWeights::group_bytes(packing);
  if (codes.dtype() != u8) fail(ErrorKind::dtype, "{}: the codes must be u8, not {}", operation, codes.dtype());
  if (codes.rank() != 2 || codes.shape()[1] != bytes) {
    fail(ErrorKind::shape, "{}: {} inputs need rows of {} codes, not {}", operation, inputs, bytes, codes.shape());
  }
  require_extents(operation, codes.shape());
  return contiguous(codes);
}

Tensor checked_numbers(std::string_view operation, const Tensor& numbers, const Tensor& codes, const Shape& shape) {
  require_same_device(operation, codes.device(), numbers.device());
  if (numbers.shape() != shape) {
    fail(ErrorKind::shape, "{}: codes of {} go with numbers of {}, not {}", operation, codes.shape(), shape,
         numbers.shape());
  }
  return contiguous(numbers);
}

Tensor unpacked(std::string_view operation, const PackedWeights& weights, Index inputs, DType dtype) {
  const auto compute = [&] {
    const Shape shape{weights.codes.shape()[0], padded_inputs(operation, inputs)};
    const Tensor out = new_tensor(operation, shape, dtype, weights.codes.device());
    apply(Unpack{weights, out});
    return Tensors{out};
  };
  return narrow(without_gradient(operation, std::span(&weights.numbers, 1), compute).front(), 1, 0, inputs);
}

Tensor packed_product(std::string_view operation, const Tensor& x, const PackedWeights& weights, Index inputs) {
  require_same_device(operation, x.device(), weights.codes.device());
  const Index outputs = weights.codes.shape()[0];
  if (x.rank() == 0 || x.shape()[-1] != inputs) {
    fail(ErrorKind::shape, "{}: x must end in the weights' inputs: {} and {}", operation, x.shape(),
         Shape{outputs, inputs});
  }
  Shape shape = x.shape();
  shape[-1] = outputs;
  const auto compute = [&] {
    const Tensor out = new_tensor(operation, shape, x.dtype(), x.device());
    if (x.size() == 0 || outputs == 0) {
      fill(operation, out, 0);
    } else {
      require_extents(operation, {x.size() / inputs});
      apply(PackedMatmul{reshape(x, {-1, inputs}), weights, reshape(out, {-1, outputs})});
    }
    return Tensors{out};
  };
  const auto derive = [&](const Tensors& /*results*/) -> Pullback {
    return [operation, inputs, packing = weights.packing, codes = Saved(weights.codes),
            numbers = Saved(weights.numbers)](std::span<const Tensor> g, Gradients& gradients) {
      if (gradients.wants(1)) fail_without_rule();
      const PackedWeights saved{packing, *codes, *numbers};
      // The scales are f32, and with them the weights may be beyond a narrow dtype.
      const Tensor scaled =
          saved.is_pruned() ? g[0] : in_dtype(operation, g[0], compute_type(g[0].dtype())) * saved.numbers;
      gradients.set(0, matmul(scaled, unpacked(operation, saved, inputs, scaled.dtype())));
    };
  };
  return with_gradient(operation, std::array{x, weights.numbers}, compute, derive).front();
}

}  // namespace numcore::lowbit

#include "numcore/nn/linear.hpp"

#include "numcore/shape.hpp"
#include "ops/gradients/layers.hpp"
#include "ops/nn/activation.hpp"
#include "ops/nn/layers.hpp"

namespace numcore::nn {

Tensor linear(const Tensor& x, const Tensor& w, const LinearOptions& options) {
  using namespace layers;
  constexpr std::string_view operation = "nn.linear";
  const DType dtype = real_result(operation, {&x, &w, or_null(options.bias), or_null(options.residual)});
  const Function activation = function_of(operation, options.activation);
  if (x.rank() == 0 || w.rank() != 2 || x.shape()[-1] != w.shape()[1]) {
    fail(ErrorKind::shape, "nn.linear: takes an input of [..., in] and weights of [out, in], not {} and {}", x.shape(),
         w.shape());
  }
  const std::int64_t inputs = w.shape()[1];
  const std::int64_t outputs = w.shape()[0];
  Shape shape = x.shape();
  shape[-1] = outputs;
  require_bias(operation, options.bias, outputs);
  if (options.residual && !broadcasts_to(options.residual->shape(), shape)) {
    fail(ErrorKind::shape, "nn.linear: the residual, {}, does not broadcast to the result, {}",
         options.residual->shape(), shape);
  }
  const std::int64_t size = checked_size(operation, shape);
  if (size == 0) return new_tensor(operation, shape, dtype, x.device());

  const std::int64_t rows = size / outputs;
  const auto as_matrix = [&](const Tensor& dense) { return strided_view(dense, {rows, outputs}, {outputs, 1}); };
  std::optional<Tensor> bias;
  std::optional<Tensor> residual;
  if (options.bias) bias = row_major(operation, *options.bias, dtype);
  if (options.residual) residual = as_matrix(row_major(operation, broadcast_to(*options.residual, shape), dtype));
  const auto multiply = [&](const Tensor& a, const Tensor& b) {
    const Tensor out = activated_product(operation, a, b, {or_null(bias), activation, or_null(residual)}, dtype);
    return shape.size() == 2 ? out : strided_view(out, shape, row_major_strides(shape));
  };
  if (inputs == 0) {
    const Tensor zero = new_filled(operation, {}, 0, dtype, x.device());
    return multiply(broadcast_to(zero, {rows, 1}), broadcast_to(zero, {1, outputs}));
  }
  return multiply(reshape(x, {rows, inputs}), strided_view(w, {inputs, outputs}, {w.strides()[1], w.strides()[0]}));
}

}  // namespace numcore::nn

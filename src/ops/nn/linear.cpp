#include "numcore/nn/linear.hpp"

#include "numcore/shape.hpp"
#include "ops/nn/activation.hpp"
#include "ops/nn/layers.hpp"

namespace numcore::nn {

Tensor linear(const Tensor& x, const Tensor& w, const LinearOptions& options) {
  using namespace layers;
  constexpr std::string_view operation = "nn.linear";
  const DType dtype = real_result(operation, {&x, &w, given(options.bias), given(options.residual)});
  const Function activation = function_of(options.activation);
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
  Tensor out = new_tensor(operation, shape, dtype, x.device());
  if (out.size() == 0) return out;

  const std::int64_t rows = out.size() / outputs;
  const auto as_matrix = [&](const Tensor& dense) { return strided_view(dense, {rows, outputs}, {outputs, 1}); };
  std::optional<Tensor> bias;
  std::optional<Tensor> residual;
  if (options.bias) bias = row_major(operation, *options.bias, dtype);
  if (options.residual) residual = as_matrix(row_major(operation, broadcast_to(*options.residual, shape), dtype));
  const auto multiply = [&](const Tensor& a, const Tensor& b) {
    apply(Matmul{
        compute_type(dtype), Precision::exact, a, b, as_matrix(out), {given(bias), activation, given(residual)}});
  };
  if (inputs == 0) {
    const Tensor zero = new_filled(operation, {}, 0, dtype, x.device());
    multiply(broadcast_to(zero, {rows, 1}), broadcast_to(zero, {1, outputs}));
  } else {
    multiply(reshape(x, {rows, inputs}), strided_view(w, {inputs, outputs}, {w.strides()[1], w.strides()[0]}));
  }
  return out;
}

}  // namespace numcore::nn

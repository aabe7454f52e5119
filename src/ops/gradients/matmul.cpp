// The rule of matrix products.

#include "numcore/matmul.hpp"

#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/layers.hpp"
#include "ops/gradients/primitive_rules.hpp"
#include "ops/matrices.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

/// `a @ b`, stored as the factor whose gradient it is, so that it reaches the tensor behind that one with no copy.
Tensor product(const Tensor& a, const Tensor& b, bool is_transposed, Precision precision) {
  if (!is_transposed) return matmul(a, b, {.precision = precision});
  return transposed(matmul(transposed(b), transposed(a), {.precision = precision}));
}

bool is_transposed(const Tensor& x) { return x.strides()[-2] == 1 && x.strides()[-1] > 1; }

/// The gradients of the two factors, which are inputs 0 and 1, from that of their product.
struct Factors {
  Saved a;  ///< Each is needed only for the other's gradient.
  Saved b;
  std::array<bool, 2> transposed;
  Precision precision;

  void pull(const Tensor& g, Gradients& gradients) const {
    if (gradients.wants(0)) gradients.set(0, product(g, adjoint(*b), transposed[0], precision));
    if (gradients.wants(1)) gradients.set(1, product(adjoint(*a), g, transposed[1], precision));
  }
};

/// Whether the activation's slope can be had from the output. A narrow float has lost too much of a value near 1.
bool output_tells_slope(const Epilogue& epilogue, DType dtype) {
  const bool saturates = epilogue.activation == Function::sigmoid || epilogue.activation == Function::tanh;
  return epilogue.residual == nullptr &&
         (epilogue.activation == Function::relu || (saturates && dtype == compute_type(dtype)));
}

Tensor product_with(std::string_view operation, const Tensor& a, const Tensor& b, const Epilogue& epilogue,
                    DType dtype) {
  Tensor out = new_tensor(operation, {a.shape()[0], b.shape()[1]}, dtype, a.device());
  apply(Matmul{compute_type(dtype), Precision::exact, a, b, out, epilogue});
  return out;
}

}  // namespace

Pullback pullback_of(const Matmul& matmul, const Inputs& inputs) {
  const Epilogue& epilogue = matmul.epilogue;
  const bool activates = epilogue.activation != Function::identity;
  if (activates && !output_tells_slope(epilogue, matmul.out.dtype())) return no_pullback();  // See activated_product.
  return [factors = Factors{inputs.save_for(matmul.b, matmul.a),
                            inputs.save_for(matmul.a, matmul.b),
                            {is_transposed(matmul.a), is_transposed(matmul.b)},
                            matmul.precision},
          result = activates ? Saved::result(matmul.out) : Saved(), bias_slot = inputs[epilogue.bias],
          residual_slot = inputs[epilogue.residual],
          activation = epilogue.activation](std::span<const Tensor> cotangents, Gradients& gradients) {
    const Tensor g = result ? slope_at_value_times(activation, *result, cotangents[0]) : cotangents[0];
    gradients.set(residual_slot, cotangents[0]);
    gradients.set(bias_slot, g);
    factors.pull(g, gradients);
  };
}

Tensor activated_product(std::string_view operation, const Tensor& a, const Tensor& b, const Epilogue& epilogue,
                         DType dtype) {
  const Function activation = epilogue.activation;
  if (transforms.innermost == nullptr || activation == Function::identity || output_tells_slope(epilogue, dtype))
    return product_with(operation, a, b, epilogue, dtype);
  const Tensor bias = epilogue.bias != nullptr ? *epilogue.bias : Tensor();
  const Tensor residual = epilogue.residual != nullptr ? *epilogue.residual : Tensor();
  const std::array inputs{a, b, bias, residual};
  if (std::ranges::none_of(inputs, is_followed)) return product_with(operation, a, b, epilogue, dtype);

  // The sums stay in the compute type, so the output is rounded once, as it is with no gradient to take.
  const auto compute = [&] {
    const DType wide = compute_type(dtype);
    const Tensor wide_bias = bias.defined() ? in_dtype(operation, bias, wide) : bias;
    const Tensor sums = product_with(operation, a, b, {.bias = or_null(wide_bias)}, wide);
    Program program(operation, wide);
    Program::Value value = program.step(activation, {program.input(sums)});
    if (residual.defined()) value = program.step(Function::add, {value, program.input(residual)});
    return Tensors{program.run(value, dtype), sums};
  };
  const auto derive = [&](const Tensors& results) -> Pullback {
    const Factors factors{is_followed(b) ? a : Tensor(),
                          is_followed(a) ? b : Tensor(),
                          {is_transposed(a), is_transposed(b)},
                          Precision::exact};
    return [factors, sums = Saved(results[1]), activation, dtype](std::span<const Tensor> cotangents,
                                                                  Gradients& gradients) {
      // Only a higher derivative reaches the sums themselves.
      Tensor g = cotangents[0].defined() ? slope_times(activation, *sums, cotangents[0]) : Tensor();
      if (cotangents[1].defined()) g = in_dtype("gradient", g.defined() ? g + cotangents[1] : cotangents[1], dtype);
      gradients.set(3, cotangents[0]);
      gradients.set(2, g);
      factors.pull(g, gradients);
    };
  };
  return with_gradient(operation, inputs, compute, derive).front();
}

}  // namespace numcore

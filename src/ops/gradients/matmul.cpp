// The rule of matrix products.

#include "numcore/matmul.hpp"

#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/primitive_rules.hpp"

namespace numcore {
namespace {

Tensor adjoint(const Tensor& x) { return swapaxes(is_complex(x.dtype()) ? conj(x) : x, -1, -2); }

/// `a @ b`, stored as the factor whose gradient it is, so that it reaches the tensor behind that one with no copy.
Tensor product(const Tensor& a, const Tensor& b, bool is_transposed, Precision precision) {
  if (!is_transposed) return matmul(a, b, {.precision = precision});
  return swapaxes(matmul(swapaxes(b, -1, -2), swapaxes(a, -1, -2), {.precision = precision}), -1, -2);
}

bool is_transposed(const Tensor& x) { return x.strides()[-2] == 1 && x.strides()[-1] > 1; }

}  // namespace

Pullback pullback_of(const Matmul& matmul, const Inputs& inputs) {
  const Epilogue& epilogue = matmul.epilogue;
  const bool activates = epilogue.activation != Function::identity;
  return [a = activates ? matmul.a : inputs.save_for(matmul.b, matmul.a),
          b = activates ? matmul.b : inputs.save_for(matmul.a, matmul.b),
          bias = Saved(activates ? epilogue.bias : nullptr), bias_slot = inputs[epilogue.bias],
          residual_slot = inputs[epilogue.residual], activation = epilogue.activation, precision = matmul.precision,
          transposed = std::array{is_transposed(matmul.a), is_transposed(matmul.b)}](std::span<const Tensor> cotangents,
                                                                                     Gradients& gradients) {
    Tensor g = cotangents[0];
    gradients.set(residual_slot, g);
    if (activation != Function::identity) {
      const Tensor sums = numcore::matmul(*a, *b, {.precision = precision});
      g = slope_times(activation, bias ? sums + *bias : sums, g);
    }
    gradients.set(bias_slot, g);
    if (gradients.wants(0)) gradients.set(0, product(g, adjoint(*b), transposed[0], precision));
    if (gradients.wants(1)) gradients.set(1, product(adjoint(*a), g, transposed[1], precision));
  };
}

}  // namespace numcore

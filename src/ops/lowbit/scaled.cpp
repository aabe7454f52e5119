// Products of fp8.

#include <cmath>

#include "backend/lowbit_primitives.hpp"
#include "numcore/lowbit.hpp"
#include "ops/contraction.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

constexpr std::string_view operation = "scaled_matmul";

/// The part of a scale that is a plain number.
double number_of(const Operand& scale) {
  const DType dtype = scale.tensor() != nullptr ? scale.tensor()->dtype() : scale.scalar()->dtype();
  if (is_complex(dtype)) fail(ErrorKind::dtype, "{}: a scale must be real, not {}", operation, dtype);
  return scale.tensor() != nullptr ? 1 : as_complex(*scale.scalar()).real();
}

/// A factor's scale is the same all along the axis of the result that comes from the other factor.
void require_scale(const Operand& scale, std::string_view name, int other_axis, Shape allowed) {
  if (scale.tensor() == nullptr) return;
  allowed[other_axis] = 1;
  const Shape& shape = scale.tensor()->shape();
  if (broadcast_shapes(operation, shape, allowed) != allowed) {
    fail(ErrorKind::shape, "{}: a {} of {} does not broadcast to {}", operation, name, shape, allowed);
  }
}

Tensor scaled_product(const MatrixOperands& factors, double scale, DType dtype) {
  Tensor out = new_tensor(operation, factors.result, dtype, factors.a.device());
  if (factors.a.size() == 0) {
    fill(operation, out, 0);
  } else {
    apply(ScaledMatmul{factors.a, factors.b, static_cast<float>(scale), out});
  }
  return out;
}

}  // namespace

Tensor scaled_matmul(const Tensor& a, const Tensor& b, const ScaledMatmulOptions& options) {
  const MatrixOperands factors(operation, a, b);
  for (const DType dtype : {a.dtype(), b.dtype()}) {
    if (dtype != f8e4m3 && dtype != f8e5m2)
      fail(ErrorKind::dtype, "{}: takes f8e4m3 or f8e5m2, not {}", operation, dtype);
  }
  if (options.dtype != f32 && options.dtype != f16 && options.dtype != bf16) {
    fail(ErrorKind::dtype, "{}: gives f32, f16 or bf16, not {}", operation, options.dtype);
  }
  require_scale(options.scale_a, "scale_a", -1, factors.result);
  require_scale(options.scale_b, "scale_b", -2, factors.result);
  Tensors inputs{a, b};
  for (const Tensor* scale : {options.scale_a.tensor(), options.scale_b.tensor()}) {
    if (scale != nullptr) inputs.push_back(*scale);
  }
  // The kernel applies the plain numbers, unless their product is beyond f32.
  const std::array numbers{number_of(options.scale_a), number_of(options.scale_b)};
  const double both = numbers[0] * numbers[1];
  const bool is_folded = std::isnormal(static_cast<float>(both));
  const auto compute = [&]() -> Tensors {
    if (is_folded && inputs.size() == 2) return {scaled_product(factors, both, options.dtype)};
    Program program(operation, f32);
    Program::Value value = program.input(scaled_product(factors, is_folded ? both : numbers[0], f32));
    if (!is_folded) value = program.step(Function::multiply, {value, program.constant(numbers[1])});
    for (const Tensor& scale : std::span(inputs).subspan(2))
      value = program.step(Function::multiply, {value, program.input(scale)});
    return {program.run(value, options.dtype)};
  };
  return without_gradient(operation, inputs, compute).front();
}

}  // namespace numcore

// The rules of softmax, of cross-entropy and of the norms along rows.

#include <limits>

#include "numcore/create.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "ops/gradients/fused_backward.hpp"
#include "ops/gradients/layers.hpp"
#include "ops/gradients/primitive_rules.hpp"
#include "ops/nn/rows.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

constexpr const char* operation = "gradient";

Tensor row_sum(const Tensor& x) { return sum(x, {.axis = 1, .keepdims = true}); }
Tensor row_mean(const Tensor& x) { return mean(x, {.axis = 1, .keepdims = true}); }

/// A `NormalizeGradient` as a function from its inputs to `out` and `of_vectors`.
struct RowGradient {
  enum Input : std::size_t { rows, cotangent, weight, added };

  Normalizer normalizer;
  double epsilon = 0;
  bool sums_columns = false;

  [[nodiscard]] Tensors operator()(const Tensors& x) const {
    if (sums_columns && x[rows].shape()[1] > NormalizeGradient::longest_summed_row) return composite(x);
    return fused_backward(
        x, [&] { return fused(x); }, [*this](const Tensors& inputs) { return composite(inputs); });
  }

  [[nodiscard]] Tensors fused(const Tensors& x) const {
    const Tensor out = new_tensor(operation, x[rows].shape(), x[rows].dtype(), x[rows].device());
    const Shape vectors{normalizer == Normalizer::layer ? 2 : 1, out.shape()[1]};
    const Tensor sums =
        sums_columns ? new_tensor(operation, vectors, compute_type(out.dtype()), out.device()) : Tensor();
    const Tensor further = x[added].defined() ? as_rows(operation, x[added], out.dtype()) : Tensor();
    apply(NormalizeGradient{normalizer, x[rows], as_rows(operation, x[cotangent], out.dtype()), out, or_null(x[weight]),
                            epsilon, or_null(further), or_null(sums)});
    return {out, sums};
  }

  [[nodiscard]] Tensors composite(const Tensors& x) const {
    const Tensor y = widened(x[rows]);
    const Tensor g = widened(x[cotangent]);
    if (normalizer == Normalizer::softmax) return {y * (g - row_sum(g * y)), {}};
    if (normalizer == Normalizer::log_softmax) return {g - exp(y) * row_sum(g), {}};

    const bool centres = normalizer == Normalizer::layer;
    const auto centred = [&](const Tensor& one) { return centres ? one - row_mean(one) : one; };
    // The second time removes what rounding left of the mean.
    const Tensor deviations = centred(centred(y));
    const Tensor scale = rsqrt(row_mean(square(deviations)) + epsilon);
    const Tensor unit = deviations * scale;
    const Tensor h = x[weight].defined() ? g * x[weight] : g;
    const Tensor own = (centred(h) - unit * row_mean(h * unit)) * scale;
    Tensors sums;
    if (sums_columns) sums.push_back(sum(g * unit, {.axis = 0}));
    if (sums_columns && centres) sums.push_back(sum(g, {.axis = 0}));
    return {x[added].defined() ? own + x[added] : own, sums_columns ? stack(sums) : Tensor()};
  }
};

Pullback norm_pullback(const Normalize& norm, const Inputs& inputs) {
  return
      [rows = norm.sum != nullptr ? Saved::result(*norm.sum) : Saved(norm.source), weight = Saved(norm.weight),
       weight_slot = inputs[norm.weight], bias_slot = inputs[norm.bias], residual_slot = inputs[norm.residual],
       normalizer = norm.normalizer, epsilon = norm.epsilon](std::span<const Tensor> cotangents, Gradients& gradients) {
        Tensor total = cotangents.size() > 1 ? cotangents[1] : Tensor();
        if (cotangents[0].defined()) {
          const RowGradient gradient{normalizer, epsilon, gradients.wants(weight_slot) || gradients.wants(bias_slot)};
          const Tensors found = gradient({*rows, cotangents[0], weight ? *weight : Tensor(), total});
          total = found[0];
          if (gradients.wants(weight_slot)) gradients.set(weight_slot, found[1](0));
          if (gradients.wants(bias_slot)) gradients.set(bias_slot, found[1](1));
        }
        gradients.set(0, total);
        gradients.set(residual_slot, total);
      };
}

}  // namespace

Pullback pullback_of(const Normalize& normalize, const Inputs& inputs) {
  const Normalizer normalizer = normalize.normalizer;
  if (normalizer == Normalizer::layer || normalizer == Normalizer::rms) return norm_pullback(normalize, inputs);
  if (normalizer == Normalizer::softmax_terms) return no_pullback();
  return [normalizer, result = Saved::result(normalize.out)](std::span<const Tensor> g, Gradients& gradients) {
    gradients.set(0, RowGradient{normalizer}({*result, g[0], {}, {}}).front());
  };
}

// One formula, which has rules of its own; and `log_sum` is a result of the step, so higher orders see it vary.
Pullback cross_entropy_pullback(const Tensor& rows, const Tensor& labels, const Tensor& maximum,
                                const Tensor& log_sum) {
  return [rows = Saved(rows), labels = Saved(labels), maximum, log_sum = Saved(log_sum)](
             std::span<const Tensor> cotangents, Gradients& gradients) {
    const std::int64_t classes = rows->shape()[1];
    const DType index = classes <= std::numeric_limits<std::int32_t>::max() ? i32 : i64;
    Program program(operation, maximum.dtype());
    const auto shifted = program.step(Function::subtract, {program.input(*rows), program.input(maximum)});
    const auto chance =
        program.step(Function::exp, {program.step(Function::subtract, {shifted, program.input(*log_sum)})});
    // A negative label counts from the end.
    const auto is_label = program.step(Function::equal,
                                       {program.input(arange(classes, {.dtype = index, .device = rows->device()})),
                                        program.input(remainder(in_dtype(operation, *labels, index), classes))},
                                       index);
    const auto g = cotangents[0].defined() ? program.input(cotangents[0]) : program.constant(0);
    auto slope = program.step(Function::multiply, {program.step(Function::subtract, {chance, is_label}), g});
    if (cotangents[1].defined()) slope = program.step(Function::fma, {chance, program.input(cotangents[1]), slope});
    gradients.set(0, program.run(slope, rows->dtype()));
  };
}

}  // namespace numcore

// The norms. Those along the last axis are a `Normalize`; the others are reductions and one fused pass.

#include "numcore/elementwise.hpp"
#include "numcore/nn/normalization.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/nn/rows.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

using nn::NormOptions;

void require_vector(std::string_view operation, const char* name, const Tensor& x, const std::optional<Tensor>& vector,
                    int axis) {
  if (!vector) return;
  static_cast<void>(real_result(operation, {&x, &*vector}));
  if (vector->shape() != Shape{x.shape()[axis]}) {
    fail(ErrorKind::shape, "{}: {} must be [{}] for an input of {}, not {}", operation, name, x.shape()[axis],
         x.shape(), vector->shape());
  }
}

/// Checks the options for vectors along `axis`, and that `x` has that axis.
void check(std::string_view operation, const Tensor& x, const NormOptions& options, int axis) {
  if (x.rank() <= std::max(axis, 0)) {
    fail(ErrorKind::shape, "{}: the input must be {}, not {}", operation,
         axis < 0 ? "[..., features]" : "[batch, channels, ...]", x.shape());
  }
  if (!(options.eps >= 0)) fail(ErrorKind::value, "{}: eps cannot be negative or NaN: {}", operation, options.eps);
  require_vector(operation, "weight", x, options.weight, axis);
  require_vector(operation, "bias", x, options.bias, axis);
}

struct Moments {
  std::optional<Tensor> mean;
  Tensor variance;
};

Moments moments_of(std::string_view operation, const Tensor& x, AxisSet axes, DType dtype) {
  return {statistic(operation, Reducer::sum, x, axes, compute_type(dtype)),
          statistic(operation, Reducer::variance, x, axes, compute_type(dtype))};
}

/// The vectors of `options` take the shape `along`, and everything broadcasts to `x`.
Tensor standardize(std::string_view operation, const Tensor& x, const Moments& moments, const NormOptions& options,
                   const Shape& along, DType dtype) {
  Program inverse(operation, compute_type(dtype));
  const auto padded = inverse.step(
      Function::add, {inverse.input(moments.variance), inverse.constant(static_cast<double>(options.eps))});
  const Tensor scale = inverse.run(inverse.step(Function::rsqrt, {padded}), compute_type(dtype));

  Program program(operation, compute_type(dtype));
  Program::Value value = program.input(x);
  if (moments.mean) value = program.step(Function::subtract, {value, program.input(*moments.mean)});
  value = program.step(Function::multiply, {value, program.input(scale)});
  if (options.weight) value = program.step(Function::multiply, {value, program.input(reshape(*options.weight, along))});
  if (options.bias) value = program.step(Function::add, {value, program.input(reshape(*options.bias, along))});
  return program.run(value, dtype);
}

Tensor normalize_long_rows(std::string_view operation, Normalizer normalizer, const Tensor& x,
                           const NormOptions& options, DType dtype) {
  if (x.size() == 0) return new_tensor(operation, x.shape(), dtype, x.device());
  Moments moments = moments_of(operation, x, axis_set({x.rank() - 1}), dtype);
  if (normalizer == Normalizer::rms) moments = {std::nullopt, fma(*moments.mean, *moments.mean, moments.variance)};
  return standardize(operation, x, moments, options, {-1}, dtype);
}

nn::AddNormResult normalize_rows(std::string_view operation, Normalizer normalizer, const Tensor& given,
                                 const Tensor* residual, const NormOptions& options) {
  const DType dtype = real_result(operation, {&given, residual});
  const Shape shape =
      residual != nullptr ? broadcast_shapes(operation, given.shape(), residual->shape()) : given.shape();
  const Tensor x = residual != nullptr ? broadcast_to(given, shape) : given;
  check(operation, x, options, -1);
  if (!has_short_rows(x)) {
    const Tensor sum = residual != nullptr ? add(x.dtype() == dtype ? x : astype(x, dtype), *residual) : x;
    return {normalize_long_rows(operation, normalizer, sum, options, dtype), sum};
  }

  // The two vectors share a dtype, and the input's is the quickest to read.
  const auto suits = [&](const std::optional<Tensor>& vector) { return !vector || vector->dtype() == dtype; };
  const DType vector_dtype = suits(options.weight) && suits(options.bias) ? dtype : compute_type(dtype);
  const auto prepared = [&](const std::optional<Tensor>& vector) {
    const bool is_ready = !vector || (vector->dtype() == vector_dtype && vector->is_contiguous());
    return is_ready ? vector : converted(operation, *vector, vector_dtype);
  };
  const std::optional<Tensor> weight = prepared(options.weight);
  const std::optional<Tensor> bias = prepared(options.bias);

  const Tensor rows = as_rows(operation, x, dtype);
  const Tensor out = new_tensor(operation, rows.shape(), dtype, x.device());
  std::optional<Tensor> added;
  std::optional<Tensor> sum;
  if (residual != nullptr) {
    added = as_rows(operation, broadcast_to(*residual, shape), dtype);
    sum = new_tensor(operation, rows.shape(), dtype, x.device());
  }
  apply(Normalize{normalizer, rows, out, or_null(weight), or_null(bias), options.eps, or_null(added), or_null(sum)});
  return {reshape(out, shape), sum ? reshape(*sum, shape) : Tensor()};
}

Tensor normalize_groups(std::string_view operation, const Tensor& x, std::optional<std::int64_t> groups,
                        const NormOptions& options) {
  const DType dtype = real_result(operation, {&x});
  check(operation, x, options, 1);
  const std::int64_t channels = x.shape()[1];
  if (groups && (*groups < 1 || channels % *groups != 0)) {
    fail(ErrorKind::value, "{}: groups must be positive and divide the {} channels, not {}", operation, channels,
         *groups);
  }
  if (x.size() == 0) return new_tensor(operation, x.shape(), dtype, x.device());
  const Shape along{groups.value_or(channels), channels / groups.value_or(channels), 1};
  const Tensor grouped = reshape(x, {x.shape()[0], along[0], along[1], -1});
  return reshape(
      standardize(operation, grouped, moments_of(operation, grouped, axis_set({2, 3}), dtype), options, along, dtype),
      x.shape());
}

}  // namespace

namespace nn {

Tensor layer_norm(const Tensor& x, const NormOptions& options) {
  return normalize_rows("nn.layer_norm", Normalizer::layer, x, nullptr, options).normalized;
}

Tensor rms_norm(const Tensor& x, const RmsNormOptions& options) {
  return normalize_rows("nn.rms_norm", Normalizer::rms, x, nullptr, {.weight = options.weight, .eps = options.eps})
      .normalized;
}

AddNormResult add_layer_norm(const Tensor& x, const Tensor& residual, const NormOptions& options) {
  return normalize_rows("nn.add_layer_norm", Normalizer::layer, x, &residual, options);
}

AddNormResult add_rms_norm(const Tensor& x, const Tensor& residual, const RmsNormOptions& options) {
  return normalize_rows("nn.add_rms_norm", Normalizer::rms, x, &residual,
                        {.weight = options.weight, .eps = options.eps});
}

Tensor group_norm(const Tensor& x, Int groups, const NormOptions& options) {
  return normalize_groups("nn.group_norm", x, groups, options);
}
Tensor instance_norm(const Tensor& x, const NormOptions& options) {
  return normalize_groups("nn.instance_norm", x, std::nullopt, options);
}

Tensor batch_norm(const Tensor& x, const BatchNormOptions& options) {
  constexpr std::string_view operation = "nn.batch_norm";
  const DType dtype = real_result(operation, {&x});
  const NormOptions affine{.weight = options.weight, .bias = options.bias, .eps = options.eps};
  check(operation, x, affine, 1);
  require_vector(operation, "mean", x, options.mean, 1);
  require_vector(operation, "var", x, options.var, 1);
  if (options.mean.has_value() != options.var.has_value())
    fail(ErrorKind::value, "{}: give both mean and var, or neither", operation);
  if (x.size() == 0) return new_tensor(operation, x.shape(), dtype, x.device());

  Shape along = Shape::filled(x.rank() - 1, 1);
  along[0] = x.shape()[1];
  const AxisSet others = AxisSet((1U << x.rank()) - 1).reset(1);
  const Moments moments = options.mean ? Moments{reshape(*options.mean, along), reshape(*options.var, along)}
                                       : moments_of(operation, x, others, dtype);
  return standardize(operation, x, moments, affine, along, dtype);
}

}  // namespace nn
}  // namespace numcore

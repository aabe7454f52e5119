// Draws of vectors and matrices of floats. Each works in the compute type, and rounds once.

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/matmul.hpp"
#include "numcore/nn/normalization.hpp"
#include "numcore/shape.hpp"
#include "ops/random/common.hpp"
#include "ops/random/parameters.hpp"

namespace numcore::random {
namespace {

/// The result is allocated first, since that checks its shape.
Tensor written(std::string_view operation, Tensor out, const Tensor& values) {
  if (values.dtype() == out.dtype()) return reshape(values, out.shape());
  convert_into(operation, out, reshape(values, out.shape()));
  return out;
}

}  // namespace

Tensor multivariate_normal(const Generator& generator, const Shape& shape, const Tensor& mean, const Tensor& cov) {
  constexpr std::string_view operation = "random.multivariate_normal";
  require_same_device(operation, mean.device(), cov.device());
  const DType dtype = inexact_type(promote_types(mean.dtype(), cov.dtype()));
  require_float(operation, dtype);
  if (mean.rank() != 1 || cov.shape() != Shape{mean.size(), mean.size()}) {
    fail(ErrorKind::shape, "{}: needs a vector, and a square matrix as large: {} and {}", operation, mean.shape(),
         cov.shape());
  }
  const Tensor root = matrix_root(operation, "cov", cov, compute_type(dtype));
  const Tensor out = new_tensor(operation, extended(operation, shape, mean.shape()), dtype, mean.device());
  const Tensor standard =
      normal(generator, {out.size() / mean.size(), mean.size()}, {.dtype = root.dtype(), .device = root.device()});
  return written(operation, out, add(matmul(standard, transpose(root)), mean));
}

Tensor dirichlet(const Generator& generator, const Shape& shape, const Tensor& alpha) {
  constexpr std::string_view operation = "random.dirichlet";
  const DType dtype = inexact_type(alpha.dtype());
  for (const double one : read_vector(operation, "alpha", alpha))
    require_positive(operation, "each of alpha", one, dtype);
  const Tensor shapes = converted(operation, alpha, compute_type(dtype));
  // Logarithms, since the gamma draws of small shapes may all underflow.
  const Tensor logarithms =
      sample(generator, Sampler::log_gamma, {.tensor = &shapes}, {1},
             new_tensor(operation, extended(operation, shape, alpha.shape()), shapes.dtype(), alpha.device()));
  const Tensor shares = nn::softmax(logarithms);
  return dtype == shares.dtype() ? shares : converted(operation, shares, dtype);
}

// By Bartlett's decomposition.
Tensor wishart(const Generator& generator, const Shape& shape, double df, const Tensor& scale) {
  constexpr std::string_view operation = "random.wishart";
  const DType dtype = inexact_type(scale.dtype());
  require_float(operation, dtype);
  const DType compute = compute_type(dtype);
  const Tensor root = matrix_root(operation, "scale", scale, compute);
  const std::int64_t order = root.shape()[0];
  require_positive(operation, "df", df, dtype);
  if (df <= static_cast<double>(order - 1)) {
    fail(ErrorKind::value, "{}: df must be more than {} for a scale of {}, not {}", operation, order - 1, scale.shape(),
         df);
  }
  const Tensor out = new_tensor(operation, extended(operation, shape, scale.shape()), dtype, scale.device());
  const std::int64_t count = out.size() / scale.size();

  std::vector<double> halves(static_cast<std::size_t>(order));
  for (double left = df; double& half : halves) half = left-- / 2;
  const Tensor shapes = tensor(halves, {order}, {.dtype = compute, .device = Device()}).to(scale.device());
  const Tensor squares = sample(generator, Sampler::gamma, {.tensor = &shapes}, {2},
                                new_tensor(operation, {count, order, 1}, compute, scale.device()));
  const Tensor below = tril(normal(generator, {count, order, order}, {.dtype = compute, .device = scale.device()}), -1);
  const Tensor diagonal = eye(order, {.dtype = bool_, .device = scale.device()});
  const Tensor factor = matmul(root, where(diagonal, sqrt(squares), below));
  return written(operation, out, matmul(factor, swapaxes(factor, 1, 2)));
}

}  // namespace numcore::random

#include "ops/random/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numcore/create.hpp"
#include "ops/random/common.hpp"

namespace numcore::random {
namespace {

std::vector<double> read(std::string_view operation, std::string_view name, const Tensor& x) {
  if (is_complex(x.dtype())) fail(ErrorKind::dtype, "{}: {} must be real, not {}", operation, name, x.dtype());
  require_untraced(operation);
  for (const Level* level = transforms.innermost; level != nullptr; level = level->outer) {
    if (level->follows(x)) fail(ErrorKind::unsupported, "{}: has no gradient with respect to {}", operation, name);
  }
  const Untraced untraced;
  return converted(operation, x.to(Device()), f64).to_vector<double>();
}

/// What rounding may have done to a sum or a product in `dtype`, generously.
double tolerance_of(DType dtype) {
  const DType real = inexact_type(dtype);
  return std::sqrt(1 - next_below(1, real));
}

/// Cholesky's method with the largest pivot first, on a row-major matrix with a diagonal of ones or zeros. It stops
/// where the rank is exhausted, and leaves in `matrix` what the factor does not account for.
std::vector<double> pivoted_factor(std::vector<double>& matrix, std::size_t order, double least_pivot) {
  std::vector<double> factor(matrix.size());
  std::vector<double> column(order);
  for (std::size_t step = 0; step < order; ++step) {
    std::size_t pivot = 0;
    for (std::size_t i = 0; i < order; ++i) pivot = matrix[i * (order + 1)] > matrix[pivot * (order + 1)] ? i : pivot;
    if (!(matrix[pivot * (order + 1)] > least_pivot)) break;
    const double root = std::sqrt(matrix[pivot * (order + 1)]);
    for (std::size_t i = 0; i < order; ++i) factor[i * order + pivot] = column[i] = matrix[pivot * order + i] / root;
    for (std::size_t i = 0; i < order; ++i) {
      if (column[i] == 0) continue;
      for (std::size_t j = 0; j < order; ++j) matrix[i * order + j] -= column[i] * column[j];
    }
    for (std::size_t i = 0; i < order; ++i) matrix[pivot * order + i] = matrix[i * order + pivot] = 0;
  }
  return factor;
}

}  // namespace

std::vector<double> read_vector(std::string_view operation, std::string_view name, const Tensor& x) {
  if (x.rank() != 1 || x.size() == 0) {
    fail(ErrorKind::shape, "{}: {} must be a vector that is not empty, not {}", operation, name, x.shape());
  }
  return read(operation, name, x);
}

std::vector<double> read_chances(std::string_view operation, const Tensor& probs) {
  std::vector<double> chances = read_vector(operation, "probs", probs);
  for (const double chance : chances) require_within(operation, "each of probs", chance, 0, 1);
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  if (std::abs(total - 1) > tolerance_of(probs.dtype())) {
    fail(ErrorKind::value, "{}: probs must add up to 1, not {}; divide them by their sum", operation, total);
  }
  return chances;
}

Tensor matrix_root(std::string_view operation, std::string_view name, const Tensor& matrix, DType dtype) {
  if (matrix.rank() != 2 || matrix.shape()[0] != matrix.shape()[1] || matrix.size() == 0) {
    fail(ErrorKind::shape, "{}: {} must be a square matrix that is not empty, not {}", operation, name, matrix.shape());
  }
  std::vector<double> values = read(operation, name, matrix);
  const auto order = static_cast<std::size_t>(matrix.shape()[0]);
  const double tolerance = tolerance_of(matrix.dtype());
  const auto require = [&](bool holds, std::string_view property) {
    if (!holds) fail(ErrorKind::value, "{}: {} is not {}", operation, name, property);
  };
  require(std::ranges::all_of(values, [](double x) { return std::isfinite(x); }), "finite");

  // As correlations, variables of any size meet one tolerance.
  std::vector<double> deviations(order);
  for (std::size_t i = 0; i < order; ++i) {
    require(values[i * (order + 1)] >= 0, "positive semidefinite");
    deviations[i] = std::sqrt(values[i * (order + 1)]);
  }
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double& lower = values[i * order + j];
      double& upper = values[j * order + i];
      require(std::abs(lower - upper) <= tolerance * deviations[i] * deviations[j], "symmetric");
      lower = upper = lower == 0 ? 0 : lower / deviations[i] / deviations[j];
    }
  }
  // A smaller pivot is rounding error, which dividing by it would magnify.
  std::vector<double> root = pivoted_factor(values, order, 4 * tolerance * tolerance);
  require(std::ranges::all_of(values, [&](double x) { return std::abs(x) <= tolerance; }), "positive semidefinite");
  for (std::size_t i = 0; i < root.size(); ++i) root[i] *= deviations[i / order];
  return tensor(root, matrix.shape(), {.dtype = dtype, .device = Device()}).to(matrix.device());
}

Shape extended(std::string_view operation, const Shape& shape, const Shape& draw) {
  if (shape.size() + draw.size() > max_rank) {
    fail(ErrorKind::shape, "{}: {} and each draw's {} are more than {} axes", operation, shape, draw, max_rank);
  }
  Shape whole = shape;
  for (const std::int64_t extent : draw) whole.push_back(extent);
  return whole;
}

}  // namespace numcore::random

// Covariance and the standardised moments. All centre the data first, so that a large mean costs no accuracy.

#include <algorithm>
#include <cmath>

#include "numcore/elementwise.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "numcore/statistics.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/matrices.hpp"
#include "ops/statistics/samples.hpp"

namespace numcore {
namespace {

/// The variables as rows, each less its mean.
Tensor centred_variables(std::string_view operation, const Tensor& x, bool rowvar) {
  if (x.rank() < 1 || x.rank() > 2) {
    fail(ErrorKind::shape, "{}: takes a vector or a matrix, and the shape is {}", operation, x.shape());
  }
  return centred_rows(operation, x.rank() == 1 ? expand_dims(x, 0) : rowvar ? x : transpose(x));
}

Tensor products_of_rows(const Tensor& rows) { return matmul(rows, adjoint(rows)); }

Tensor as_result(std::string_view operation, const Tensor& matrix, const Tensor& x) {
  return in_dtype(operation, matrix.size() == 1 ? squeeze(matrix) : matrix, inexact_type(x.dtype()));
}

/// The standard scores of centred rows, whose powers neither overflow nor vanish. Zeros give NaN.
Tensor standard_scores(const Tensor& centred) {
  if (centred.size() == 0) return centred;
  const Tensor scaled = centred / max(abs(centred), {.axis = 1, .keepdims = true});
  return scaled / stddev(scaled, {.axis = 1, .keepdims = true});
}

/// `finish` gets the standard scores as rows, and their number in each.
template <class Finish>
Tensor standardised(std::string_view operation, const Tensor& x, const stats::MomentOptions& options, Finish finish) {
  const DType dtype = real_result(operation, {&x});
  const Samples samples(operation, x, options.axis, options.keepdims);
  const Tensor scores = standard_scores(centred_rows(operation, samples.rows));
  const Tensor moment = finish(scores, static_cast<double>(samples.size()));
  return reshape(in_dtype(operation, moment, dtype), samples.result_shape);
}

}  // namespace

Tensor cov(const Tensor& x, const CovOptions& options) {
  const Tensor centred = centred_variables("cov", x, options.rowvar);
  const double divisor = std::max(static_cast<double>(centred.shape()[1]) - options.ddof, 0.0);
  return as_result("cov", products_of_rows(centred) / divisor, x);
}

Tensor corrcoef(const Tensor& x, const CorrcoefOptions& options) {
  const Tensor scores = standard_scores(centred_variables("corrcoef", x, options.rowvar));
  const Tensor products = products_of_rows(scores);
  const Tensor squares = real(diagonal(products));
  const Tensor coefficients = products / sqrt(outer(squares, squares));
  return as_result("corrcoef", is_complex(x.dtype()) ? coefficients : clip(coefficients, -1, 1), x);
}

// The corrections are G1 and G2 of Joanes and Gill (1998).

Tensor stats::skew(const Tensor& x, const MomentOptions& options) {
  return standardised("stats.skew", x, options, [&](const Tensor& z, double n) {
    const Tensor biased = mean(z * z * z, {.axis = 1});
    return options.bias || n < 3 ? biased : biased * (std::sqrt(n * (n - 1)) / (n - 2));
  });
}

Tensor stats::kurtosis(const Tensor& x, const MomentOptions& options) {
  return standardised("stats.kurtosis", x, options, [&](const Tensor& z, double n) {
    const Tensor biased = mean(square(square(z)), {.axis = 1}) - 3;
    return options.bias || n < 4 ? biased : (biased * (n + 1) + 6) * ((n - 1) / ((n - 2) * (n - 3)));
  });
}

}  // namespace numcore

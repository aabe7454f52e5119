// The direct factorisations. Each scales its matrix by powers of two, factors it, and checks its condition.

#include <cmath>
#include <limits>

#include "core/dtype.hpp"
#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/linalg.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "ops/apply.hpp"
#include "ops/sparse/factorization.hpp"
#include "ops/sparse/host/factors.hpp"
#include "ops/sparse/host/structure.hpp"

namespace numcore::sparse {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Rounding leaves a singular matrix with factors whose condition is above this.
constexpr double worst_condition = 0.25 / epsilon_of(f64);

/// Null until the first matrix with a pattern has been ordered.
using SharedOrder = std::shared_ptr<const Indices>;

/// The powers of two that bring magnitudes near 1.
Tensor scales_for(const Tensor& magnitudes) { return exp2(clip(-round(log2(magnitudes)), -1022, 1022)); }

/// Refuses a matrix that rounding, of its factors or of its entries to `dtype`, could have made of a singular one.
void require_regular(std::string_view operation, const Matrix& a, const Probe& probe, DType dtype,
                     std::string_view defect) {
  if (probe.image.empty()) return;
  const auto require_below = [&](double condition, double limit, DType precision) {
    if (condition < limit) return;
    fail(ErrorKind::linalg, "{}: the matrix {} to the precision of {}: its condition is about {:.0e}", operation,
         defect, precision, std::isnan(condition) ? infinity : condition);
  };
  const Tensor image = vector_on(Device(), f64, probe.image);
  const Tensor length = linalg::norm(image);
  const Tensor echo = vector_on(Device(), f64, probe.echo) / length;
  const Tensor size = sqrt(norm(a, {.ord = 1}) * norm(a, {.ord = infinity}));
  require_below((size * linalg::norm(echo)).item<double>(), worst_condition, a.dtype());
  // Each entry is rounded in proportion to itself, so here a poor scaling does not count against the matrix.
  const Tensor reach = matmul(a.with_values(abs(a.values())), image / length);
  require_below(sum(echo * reach).item<double>(), 1 / epsilon_of(dtype), dtype);
}

/// What `factor` makes of the scaled matrix, as equations for the matrix itself. Otherwise it has `defect`.
template <class T, class Factor>
Equations<T> checked_factors(std::string_view operation, const EquilibrateResult& matrix, DType dtype,
                             std::string_view defect, const Factor& factor) {
  const auto& [scaled, rows, columns] = matrix;
  std::optional<Equations<T>> equations = factor(scaled);
  if (!equations) fail(ErrorKind::linalg, "{}: the matrix {}", operation, defect);
  require_regular(operation, scaled, equations->probe(), dtype, defect);
  equations->scale(elements_of<double>(rows), elements_of<double>(columns));
  return std::move(*equations);
}

/// The cheapest factors that do not grow too much for `dtype`. Partial pivoting leaves the diagonal often, and so needs
/// an order that allows for that. It may lose half the digits, which refinement wins back, before QR takes over.
template <class T>
std::optional<Equations<T>> stable_factors(const Matrix& a, const Indices& order, double threshold, DType dtype) {
  const HostRows<T> rows = host_rows<T>(rows_of(a));
  if (auto equations = lu_factors(rows, order, threshold, std::pow(epsilon_of(dtype), -0.25))) return equations;
  const Indices columns = column_order(graph_of(*rows_of(a).pattern));
  if (auto equations = lu_factors(rows, columns, 1, std::pow(epsilon_of(dtype), -0.5))) return equations;
  return qr_factors(rows, columns);
}

Factorization lu_in_order(std::string_view operation, const Matrix& a, const LuOptions& options, SharedOrder order) {
  const HostStep step(operation, a);
  const Matrix host = in_double_on_host(operation, a);
  if (!order) {
    const Graph graph = graph_of(*rows_of(host).pattern);
    if (const Index rank = largest_matching(graph); rank < graph.height()) {
      fail(ErrorKind::linalg, "{}: the matrix is singular: it has {} rows, but its pattern allows a rank of only {}",
           operation, graph.height(), rank);
    }
    order = std::make_shared<const Indices>(order_for_lu(graph));
  }
  Substitution inverse = with_host_type(a.dtype(), [&]<class T>() {
    const auto factor = [&](const Matrix& scaled) {
      return stable_factors<T>(scaled, *order, options.pivot_threshold, a.dtype());
    };
    return Substitution(checked_factors<T>(operation, equilibrate(host), a.dtype(), "is singular", factor), a.dtype(),
                        a.device());
  });
  return new_factorization({.inverse = std::move(inverse),
                            .origin = a,
                            .repeat = [=](const Matrix& next) { return lu_in_order(operation, next, options, order); },
                            .refinements = options.refinements,
                            .copy = options.refinements > 0 ? rows_of(astype(a, a.dtype())) : Rows()});
}

Factorization cholesky_in_order(const Matrix& a, SharedOrder order) {
  constexpr std::string_view operation = "sparse.cholesky";
  const HostStep step(operation, a);
  const Matrix host = in_double_on_host(operation, a);
  const Tensor scales = scales_for(sqrt(positive_diagonal(operation, host)));
  const EquilibrateResult matrix = scaled_by(host, scales, scales);
  require_hermitian(operation, matrix.scaled, a.dtype());
  if (!order) order = std::make_shared<const Indices>(symmetric_order(graph_of(*rows_of(host).pattern)));
  Substitution inverse = with_host_type(a.dtype(), [&]<class T>() {
    const auto factor = [&](const Matrix& scaled) { return cholesky_factors(host_rows<T>(rows_of(scaled)), *order); };
    return Substitution(checked_factors<T>(operation, matrix, a.dtype(), "is not positive definite", factor), a.dtype(),
                        a.device());
  });
  return new_factorization({.inverse = std::move(inverse), .origin = a, .repeat = [=](const Matrix& next) {
                              return cholesky_in_order(next, order);
                            }});
}

/// The shortest solution for a wide matrix is the adjoint of the least-squares solution for its adjoint.
Factorization qr_in_order(std::string_view operation, const Matrix& a, SharedOrder order) {
  const HostStep step(operation, a);
  const bool is_wide = a.shape()[0] < a.shape()[1];
  const Matrix host = in_double_on_host(operation, a);
  const Matrix tall = is_wide ? to_csr(conj(transpose(host))) : host;
  // Scaling the rows would change which residual is least.
  const EquilibrateResult matrix = scaled_by(tall, ones({tall.shape()[0]}, {.dtype = f64, .device = Device()}),
                                             scales_for(norm(tall, {.ord = infinity, .axis = 0})));
  if (!order) order = std::make_shared<const Indices>(column_order(graph_of(*rows_of(tall).pattern)));
  Substitution inverse = with_host_type(a.dtype(), [&]<class T>() {
    const auto factor = [&](const Matrix& scaled) { return qr_factors(host_rows<T>(rows_of(scaled)), *order); };
    Equations<T> equations = checked_factors<T>(operation, matrix, a.dtype(), "does not have full rank", factor);
    if (is_wide) equations = equations.adjoint();
    return Substitution(equations, a.dtype(), a.device());
  });
  return new_factorization({.inverse = std::move(inverse), .origin = a, .repeat = [=](const Matrix& next) {
                              return qr_in_order(operation, next, order);
                            }});
}

Factorization triangle_of(std::string_view operation, const Matrix& a, const TriangularOptions& options) {
  using enum Triangle;
  require_square(operation, a.shape());
  const HostStep step(operation, a);
  if (!options.unit_diagonal) static_cast<void>(nonzero_diagonal(operation, a));
  const Triangle triangle =
      options.unit_diagonal ? (options.lower ? unit_lower : unit_upper) : (options.lower ? lower : upper);
  Substitution inverse = with_host_type(a.dtype(), [&]<class T>() {
    Equations<T> equations;
    equations.results = equations.substitute(host_rows<T>(rows_of(a)), triangle, {identity_order(a.shape()[0]), true});
    return Substitution(equations, a.dtype(), a.device());
  });
  return new_factorization({.inverse = std::move(inverse), .origin = a, .repeat = [=](const Matrix& next) {
                              return triangle_of(operation, next, options);
                            }});
}

}  // namespace

Factorization lu(const Matrix& a, const LuOptions& options) {
  constexpr std::string_view operation = "sparse.lu";
  require_square(operation, a.shape());
  if (!(options.pivot_threshold > 0 && options.pivot_threshold <= 1)) {
    fail(ErrorKind::value, "{}: pivot_threshold must be above 0 and at most 1, not {}", operation,
         options.pivot_threshold);
  }
  require_at_least(operation, "refinements", options.refinements, 0);
  return lu_in_order(operation, a, options, nullptr);
}

Factorization cholesky(const Matrix& a) {
  require_square("sparse.cholesky", a.shape());
  return cholesky_in_order(a, nullptr);
}

Factorization qr(const Matrix& a) { return qr_in_order("sparse.qr", a, nullptr); }

Factorization triangular(const Matrix& a, const TriangularOptions& options) {
  return triangle_of("sparse.triangular", a, options);
}

Tensor solve(const Matrix& a, const Tensor& b) {
  constexpr std::string_view operation = "sparse.solve";
  require_square(operation, a.shape());
  require_right_side(operation, a.shape(), a.device(), b);
  return solve(lu_in_order(operation, a, {}, nullptr), b);
}

Tensor lstsq(const Matrix& a, const Tensor& b) {
  constexpr std::string_view operation = "sparse.lstsq";
  require_right_side(operation, a.shape(), a.device(), b);
  return solve(qr_in_order(operation, a, nullptr), b);
}

Tensor solve_triangular(const Matrix& a, const Tensor& b, const TriangularOptions& options) {
  constexpr std::string_view operation = "sparse.solve_triangular";
  require_right_side(operation, a.shape(), a.device(), b);
  return solve(triangle_of(operation, a, options), b);
}

Tensor colamd(const Matrix& a) {
  const HostStep step("sparse.colamd", a);
  return vector_on(a.device(), i64, column_order(graph_of(*rows_of(a).pattern)));
}

std::int64_t structural_rank(const Matrix& a) {
  const HostStep step("sparse.structural_rank", a);
  return largest_matching(graph_of(*state_of(a).stored.pattern));
}

}  // namespace numcore::sparse

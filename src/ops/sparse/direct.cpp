// The direct factorisations. Each scales its matrix by powers of two, factors it, and checks its condition.

#include <cmath>
#include <limits>

#include "core/dtype.hpp"
#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "ops/apply.hpp"
#include "ops/sparse/factorization.hpp"
#include "ops/sparse/host/factors.hpp"
#include "ops/sparse/host/structure.hpp"

namespace numcore::sparse {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Rounding leaves a singular matrix with factors whose condition is above this.
constexpr double worst_condition = 0.25 / std::numeric_limits<double>::epsilon();

/// Null until the first matrix with a pattern has been ordered.
using SharedOrder = std::shared_ptr<const Indices>;

/// The powers of two that bring magnitudes near 1.
Tensor scales_for(const Tensor& magnitudes) { return exp2(clip(-round(log2(magnitudes)), -1022, 1022)); }

/// What `factor` makes of the scaled matrix, as equations for the matrix itself. Otherwise it has `defect`.
template <class T, class Factor>
Equations<T> checked_factors(std::string_view operation, const EquilibrateResult& matrix, std::string_view defect,
                             const Factor& factor) {
  const auto& [scaled, rows, columns] = matrix;
  std::optional<Equations<T>> equations = factor(host_rows<T>(rows_of(scaled)));
  if (!equations) fail(ErrorKind::linalg, "{}: the matrix {}", operation, defect);
  const double size = norm(scaled, {.ord = 1}).item<double>() * norm(scaled, {.ord = infinity}).item<double>();
  if (const double condition = std::sqrt(size) * equations->gain(); !(condition < worst_condition)) {
    fail(ErrorKind::linalg, "{}: the matrix {} in double precision: its condition is about {:.0e}", operation, defect,
         std::isnan(condition) ? infinity : condition);
  }
  equations->scale(elements_of<double>(rows), elements_of<double>(columns));
  return std::move(*equations);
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
    const auto factor = [&](const HostRows<T>& rows) { return lu_factors(rows, *order, options.pivot_threshold); };
    return Substitution(checked_factors<T>(operation, equilibrate(host), "is singular", factor), a.dtype(), a.device());
  });
  return new_factorization({.inverse = std::move(inverse),
                            .origin = a,
                            .repeat = [=](const Matrix& next) { return lu_in_order(operation, next, options, order); },
                            .refinements = options.refinements,
                            .copy = options.refinements > 0 ? rows_of(astype(a, a.dtype())) : Rows()});
}

/// The diagonal of `scaled` is near 1, so this allows for rounding in whatever assembled the matrix.
void require_hermitian(std::string_view operation, const Matrix& scaled, DType dtype) {
  const Matrix skew = subtract(scaled, conj(transpose(scaled)));
  if (const auto bad = first_true(abs(skew.values()) > 256 * epsilon_of(dtype))) {
    fail(ErrorKind::linalg, "{0}: the matrix is not Hermitian at [{1}, {2}] and [{2}, {1}]; store both triangles",
         operation, row_of_each(skew)(*bad).item<Index>(), column_of_each(skew)(*bad).item<Index>());
  }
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
    const auto factor = [&](const HostRows<T>& rows) { return cholesky_factors(rows, *order); };
    return Substitution(checked_factors<T>(operation, matrix, "is not positive definite", factor), a.dtype(),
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
    const auto factor = [&](const HostRows<T>& rows) { return qr_factors(rows, *order); };
    Equations<T> equations = checked_factors<T>(operation, matrix, "does not have full rank", factor);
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

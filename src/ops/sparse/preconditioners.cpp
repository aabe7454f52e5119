// The diagonal and the incomplete factors as preconditioners.

#include "numcore/sparse/preconditioners.hpp"

#include "core/log.hpp"
#include "numcore/elementwise.hpp"
#include "ops/sparse/factorization.hpp"
#include "ops/sparse/host/factors.hpp"
#include "ops/sparse/linear_operator.hpp"

namespace numcore::sparse {
namespace {

LinearOperator division_by(const Tensor& divisors) {
  return new_operator({.multiply = [divisors](const Tensor& x) { return numcore::divide(x, divisors); },
                       .adjoint = [divisors] { return division_by(conj(divisors)); },
                       .shape = Shape{divisors.size(), divisors.size()},
                       .dtype = divisors.dtype(),
                       .device = divisors.device(),
                       .origin = divisors});
}

/// Manteuffel's remedy (1980): the diagonal grows until the factors exist, as they do once it dominates.
template <class T>
Equations<T> shifted_cholesky_factors(std::string_view operation, const HostRows<T>& a) {
  constexpr int most_attempts = 32;
  double shift = 0;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (auto equations = incomplete_cholesky_factors(a, shift)) return std::move(*equations);
    shift = std::max(2 * shift, 0x1p-10);
    log(LogLevel::debug, "{}: a pivot is not positive, so the diagonal is multiplied by {}", operation, 1 + shift);
  }
  fail(ErrorKind::linalg, "{}: the matrix is not positive definite", operation);
}

}  // namespace

LinearOperator diagonal_preconditioner(const Matrix& a) {
  constexpr std::string_view operation = "sparse.diagonal_preconditioner";
  require_square(operation, a.shape());
  require_untraced(operation);
  return division_by(nonzero_diagonal(operation, a));
}

LinearOperator ilu(const Matrix& a, const IluOptions& options) {
  constexpr std::string_view operation = "sparse.ilu";
  require_square(operation, a.shape());
  require_at_least(operation, "level", options.level, 0);
  const HostStep step(operation, a);
  const Rows host = rows_of(in_double_on_host(operation, a));
  Substitution inverse = with_host_type(a.dtype(), [&]<class T>() {
    return Substitution(incomplete_lu_factors(host_rows<T>(host), options.level), a.dtype(), a.device());
  });
  return new_factorization({.inverse = std::move(inverse), .origin = a});
}

LinearOperator ic0(const Matrix& a) {
  constexpr std::string_view operation = "sparse.ic0";
  require_square(operation, a.shape());
  const HostStep step(operation, a);
  const Matrix host = in_double_on_host(operation, a);
  static_cast<void>(positive_diagonal(operation, host));
  Substitution inverse = with_host_type(a.dtype(), [&]<class T>() {
    return Substitution(shifted_cholesky_factors(operation, host_rows<T>(rows_of(host))), a.dtype(), a.device());
  });
  return new_factorization({.inverse = std::move(inverse), .origin = a});
}

}  // namespace numcore::sparse

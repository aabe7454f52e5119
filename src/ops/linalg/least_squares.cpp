// Solutions for matrices of any shape and rank.

#include "ops/linalg/least_squares.hpp"

#include <algorithm>
#include <cmath>

#include "ops/linalg/derivatives.hpp"
#include "ops/linalg/systems.hpp"

namespace numcore::linalg {
namespace {

/// `x` with each row divided by its singular value, or zero where that is negligible.
Tensor over_values(std::string_view operation, const Tensor& x, const SvdResult& f, const CutoffOptions& options) {
  const Tensor is_zero = as_column(negligible(operation, f.s, std::max(rows_of(f.u), columns_of(f.vh)), options));
  return where(is_zero, 0, x / where(is_zero, 1, as_column(f.s)));
}

/// `f` has no more vectors than values.
Tensor solve_by(std::string_view operation, const SvdResult& f, const Tensor& sides, const CutoffOptions& options) {
  return matmul(adjoint(f.vh), over_values(operation, matmul(adjoint(f.u), sides), f, options));
}

Tensor pseudo_inverse(std::string_view operation, const Tensor& a, const CutoffOptions& options) {
  const auto compute = [&] {
    const Tensor scale = headroom_for(a);
    const SvdResult f = svd(a * scale, {.full_matrices = false});
    return matmul(adjoint(f.vh), over_values(operation, adjoint(f.u) * scale, f, options));
  };
  return with_rule(operation, a, compute,
                   [saved = Saved(a)](const Tensor& g, const Tensor& p) { return pinv_gradient(*saved, p, g); });
}

}  // namespace

Tensor headroom_for(const Tensor& a) {
  constexpr int room = 32;
  const Tensor is_huge =
      any(abs(a) > std::ldexp(1.0, safe_exponent(a.dtype()) - room), {.axis = {-2, -1}, .keepdims = true});
  return in_dtype("linalg", where(is_huge, std::ldexp(1.0, -room), 1.0), part_type(a.dtype()));
}

Tensor negligible(std::string_view operation, const Tensor& s, Index extent, const CutoffOptions& options) {
  const double rcond = options.rcond.value_or(static_cast<double>(extent) * epsilon_of(s.dtype()));
  if (!(rcond >= 0)) fail(ErrorKind::value, "{}: rcond must be at least 0, not {}", operation, rcond);
  return s <= first_columns(s, 1) * rcond;
}

Tensor pinv(const Tensor& a, const CutoffOptions& options) {
  return pseudo_inverse("linalg.pinv", matrices("linalg.pinv", a), options);
}

Tensor lstsq(const Tensor& a, const Tensor& b, const CutoffOptions& options) {
  constexpr std::string_view operation = "linalg.lstsq";
  require_matrices(operation, a);
  const Tensor sides = sides_of(operation, b, a, rows_of(a), working_type(operation, a, b));
  const Tensor matrix = in_dtype(operation, a, sides.dtype());
  // The gradient of the SVD's vectors is infinite where values repeat, and that of the pseudo-inverse is not.
  if (is_followed(matrix)) return shaped_as_sides(matmul(pseudo_inverse(operation, matrix, options), sides), b);
  const Tensor scale = headroom_for(matrix);
  return shaped_as_sides(solve_by(operation, svd(matrix * scale, {.full_matrices = false}), sides * scale, options), b);
}

Tensor svd_solve(const SvdResult& f, const Tensor& b, const CutoffOptions& options) {
  constexpr std::string_view operation = "linalg.svd_solve";
  require_matrices(operation, f.u);
  require_matrices(operation, f.vh);
  const Index count = std::min(rows_of(f.u), columns_of(f.vh));
  if (f.s.shape() != joined(batch_of(f.u), {count}) || batch_of(f.vh) != batch_of(f.u) || columns_of(f.u) < count ||
      rows_of(f.vh) < count) {
    fail(ErrorKind::shape, "{}: {}, {} and {} are not the shapes of an SVD", operation, f.u.shape(), f.s.shape(),
         f.vh.shape());
  }
  const Tensor sides = sides_of(operation, b, f.u, rows_of(f.u), working_type(operation, f.u, b));
  const SvdResult reduced{first_columns(f.u, count), f.s, first_rows(f.vh, count)};
  return shaped_as_sides(solve_by(operation, reduced, sides, options), b);
}

Tensor qr_solve(const QrResult& f, const Tensor& b) {
  constexpr const char* operation = "linalg.qr_solve";
  require_matrices(operation, f.q);
  require_matrices(operation, f.r);
  const Index count = columns_of(f.r);
  if (batch_of(f.q) != batch_of(f.r) || columns_of(f.q) != rows_of(f.r) || rows_of(f.r) < count) {
    fail(ErrorKind::shape, "{}: {} and {} are not the factors of a matrix with no fewer rows than columns", operation,
         f.q.shape(), f.r.shape());
  }
  require_same_device(operation, f.q.device(), f.r.device());
  const Tensor sides = sides_of(operation, b, f.q, rows_of(f.q), working_type(operation, f.q, b));
  const Tensor projected = matmul(adjoint(first_columns(f.q, count)), sides);
  const System system = System::triangular(operation, in_dtype(operation, first_rows(f.r, count), projected.dtype()),
                                           {.is_lower = false, .has_unit_diagonal = false}, Singular::fails);
  return shaped_as_sides(system.solve(projected), b);
}

}  // namespace numcore::linalg

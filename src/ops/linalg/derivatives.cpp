// The formulas are those of Murray (2016) for Cholesky, Giles (2008) for eigenvalues and the SVD, and Golub and Pereyra
// (1973) for the pseudo-inverse.

#include "ops/linalg/derivatives.hpp"

#include "ops/linalg/systems.hpp"

namespace numcore::linalg {
namespace {

Tensor or_zeros(const Tensor& g, const Tensor& like) { return g.defined() ? g : zeros_like(like); }
Tensor skew_part(const Tensor& x) { return x - adjoint(x); }
Tensor on_diagonal(const Tensor& x) { return identity(columns_of(x), x, bool_); }
Tensor with_half_diagonal(const Tensor& x) { return where(on_diagonal(x), 0.5 * x, x); }

/// `x t^-H`, for an upper triangular `t`.
Tensor over_adjoint(const char* operation, const Tensor& x, const Tensor& t) {
  const Triangle upper{.is_lower = false, .has_unit_diagonal = false};
  return adjoint(System::triangular(operation, t, upper, Singular::passes).solve(adjoint(x)));
}

/// `x[i, j] / (values[j] - values[i])`, but `x[i, i]` itself.
Tensor over_gaps(const Tensor& x, const Tensor& values) {
  return x / where(on_diagonal(x), 1, as_row(values) - as_column(values));
}

}  // namespace

Tensor cholesky_gradient(const Tensor& l, const Tensor& g) {
  const System system =
      System::triangular("linalg.cholesky", l, {.is_lower = true, .has_unit_diagonal = false}, Singular::passes);
  const Tensor lower = with_half_diagonal(tril(matmul(adjoint(l), g)));
  const Tensor left = system.solve(0.5 * (lower + adjoint(lower)), Form::adjoint);
  return system.solve(adjoint(left), Form::adjoint);
}

Tensor qr_gradient(const QrResult& f, const QrResult& g) {
  constexpr const char* operation = "linalg.qr";
  const Tensor of_q = or_zeros(g.q, f.q);
  const Tensor of_r = or_zeros(g.r, f.r);
  const Tensor mixed = matmul(of_r, adjoint(f.r)) - matmul(adjoint(f.q), of_q);
  const Index order = rows_of(f.r);
  if (order == columns_of(f.r)) {
    const Tensor upper = with_half_diagonal(triu(mixed));
    return over_adjoint(operation, of_q + matmul(f.q, upper + adjoint(upper)), f.r);
  }
  // Q depends only on the leading square.
  const Tensor lower = with_half_diagonal(tril(skew_part(-mixed)));
  const Tensor leading = over_adjoint(operation, lower, first_columns(f.r, order));
  const Tensor rest = zeros_like(first_columns(f.r, columns_of(f.r) - order));
  return matmul(f.q, of_r + concat({leading, rest}, {.axis = -1}));
}

Tensor eigh_gradient(const EigenResult& f, const EigenResult& g) {
  if (!g.vectors.defined()) return matmul(f.vectors * as_row(g.values), adjoint(f.vectors));
  const Tensor turns = over_gaps(0.5 * skew_part(matmul(adjoint(f.vectors), g.vectors)), f.values);
  const Tensor middle = where(on_diagonal(turns), as_row(or_zeros(g.values, f.values)), turns);
  return matmul(matmul(f.vectors, middle), adjoint(f.vectors));
}

Tensor svd_gradient(const SvdResult& f, const SvdResult& g) {
  if (!g.u.defined() && !g.vh.defined()) return matmul(f.u * as_row(g.s), f.vh);
  const Tensor of_u = or_zeros(g.u, f.u);
  const Tensor of_vh = or_zeros(g.vh, f.vh);
  const Tensor left = matmul(adjoint(f.u), of_u);
  const Tensor right = matmul(of_vh, adjoint(f.vh));
  const Tensor across = as_row(f.s);
  const Tensor down = as_column(f.s);
  const Tensor left_turns = skew_part(left);

  Tensor stretches = as_row(or_zeros(g.s, f.s));
  if (is_complex(left.dtype())) stretches = stretches + as_row(diagonal(left_turns)) / (2 * across);
  const Tensor is_diagonal = on_diagonal(left);
  const Tensor turns = (left_turns * across - down * skew_part(right)) / where(is_diagonal, 1, across + down);
  Tensor gradient = matmul(matmul(f.u, where(is_diagonal, stretches, over_gaps(turns, f.s))), f.vh);

  // The vectors on the longer side can also leave the space that they span.
  if (g.u.defined() && rows_of(f.u) > columns_of(f.u)) {
    gradient = gradient + matmul((of_u - matmul(f.u, left)) / across, f.vh);
  }
  if (g.vh.defined() && columns_of(f.vh) > rows_of(f.vh)) {
    gradient = gradient + matmul(f.u, (of_vh - matmul(right, f.vh)) / down);
  }
  return gradient;
}

Tensor polar_gradient(const SvdResult& f, const PolarResult& g) {
  const Tensor v = adjoint(f.vh);
  const Tensor sums = as_row(f.s) + as_column(f.s);
  Tensor gradient = zeros({}, {.dtype = v.dtype(), .device = v.device()});
  if (g.p.defined()) {
    const Tensor rows = matmul(f.vh, g.p + adjoint(g.p));
    const Tensor inner = matmul(rows, v);
    gradient = matmul(inner * as_column(f.s) / sums, f.vh);
    if (columns_of(f.vh) > rows_of(f.vh)) gradient = gradient + (rows - matmul(inner, f.vh));
    gradient = matmul(f.u, gradient);
  }
  if (!g.u.defined()) return gradient;
  const Tensor rows = matmul(adjoint(f.u), g.u);
  const Tensor inner = matmul(rows, v);
  gradient = gradient + matmul(matmul(f.u, skew_part(inner) / sums), f.vh);
  if (rows_of(f.u) > columns_of(f.u))
    return gradient + matmul((matmul(g.u, v) - matmul(f.u, inner)) / as_row(f.s), f.vh);
  if (columns_of(f.vh) > rows_of(f.vh)) return gradient + matmul(f.u, (rows - matmul(inner, f.vh)) / as_column(f.s));
  return gradient;
}

Tensor pinv_gradient(const Tensor& a, const Tensor& p, const Tensor& g) {
  // The products are grouped so that none is larger than the matrix.
  if (rows_of(a) < columns_of(a)) return adjoint(pinv_gradient(adjoint(a), adjoint(p), adjoint(g)));
  const Tensor turned = adjoint(p);
  const Tensor off_range = matmul(adjoint(g), matmul(p, turned));
  const Tensor off_rows = matmul(turned, matmul(p, adjoint(g)));
  return off_range - matmul(a, matmul(p, off_range)) + off_rows - matmul(off_rows, matmul(p, a)) -
         matmul(turned, matmul(g, turned));
}

}  // namespace numcore::linalg

// The factorisations into triangles: LU, Cholesky and QR.

#include <algorithm>

#include "ops/linalg/derivatives.hpp"
#include "ops/linalg/systems.hpp"

namespace numcore::linalg {

LuFactorization lu_factor(const Tensor& a) {
  constexpr std::string_view operation = "linalg.lu_factor";
  const Tensor x = matrices(operation, a);
  const Tensors results = without_gradient(operation, std::span(&x, 1), [&] {
    const auto [factors, order] = eliminate(operation, x).factorization;
    return Tensors{factors, order};
  });
  return {results[0], results[1]};
}

LuResult lu(const Tensor& a) {
  constexpr std::string_view operation = "linalg.lu";
  const Tensor x = matrices(operation, a);
  const Tensors results = without_gradient(operation, std::span(&x, 1), [&] {
    const auto [factors, order] = eliminate(operation, x).factorization;
    const Index rows = rows_of(x);
    const Index steps = std::min(rows, columns_of(x));
    const Tensor is_source = as_column(arange(rows, {.device = x.device()})) == as_row(order);
    const Tensor is_diagonal = eye(rows, {.m = steps, .dtype = bool_, .device = x.device()});
    return Tensors{astype(is_source, part_type(x.dtype())), where(is_diagonal, 1, tril(first_columns(factors, steps))),
                   triu(first_rows(factors, steps))};
  });
  return {results[0], results[1], results[2]};
}

Tensor cholesky(const Tensor& a) {
  constexpr const char* operation = "linalg.cholesky";
  const Tensor x = square_matrices(operation, a);
  const auto compute = [&] {
    Tensor l = new_tensor(operation, x.shape(), x.dtype(), x.device());
    apply(Cholesky{operation, flattened(x), flattened(l)});
    return l;
  };
  return with_rule(operation, x, compute, [](const Tensor& g, const Tensor& l) { return cholesky_gradient(l, g); });
}

QrResult qr(const Tensor& a, const QrOptions& options) {
  constexpr std::string_view operation = "linalg.qr";
  if (options.mode > QrMode::complete) {
    fail(ErrorKind::value, "{}: there is no mode number {}", operation, static_cast<int>(options.mode));
  }
  const Tensor x = matrices(operation, a);
  const Index rows = rows_of(x);
  const Index inner = options.mode == QrMode::complete ? rows : std::min(rows, columns_of(x));
  const auto compute = [&] {
    const Tensor q = new_result(operation, x, {rows, inner}, x.dtype());
    const Tensor r = new_result(operation, x, {inner, columns_of(x)}, x.dtype());
    if (r.size() == 0 && q.size() > 0) q.assign(identity(rows, q));
    apply(Qr{flattened(x), flattened(q), flattened(r)});
    return Tensors{q, r};
  };
  const Tensors results = with_gradient(operation, std::span(&x, 1), compute, [](const Tensors& f) -> Pullback {
    return [q = Saved(f[0]), r = Saved(f[1])](std::span<const Tensor> g, Gradients& gradients) {
      if (rows_of(*r) > columns_of(*r)) {
        fail(ErrorKind::unsupported, "the complete Q of a tall matrix is not unique; use the reduced mode");
      }
      gradients.set(0, qr_gradient({*q, *r}, {g[0], g[1]}));
    };
  });
  return {results[0], results[1]};
}

}  // namespace numcore::linalg

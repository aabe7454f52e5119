// Hermitian eigenvalues, singular values and the polar form.

#include <algorithm>

#include "backend/linalg_primitives.hpp"
#include "ops/linalg/derivatives.hpp"

namespace numcore::linalg {
namespace {

EigenResult diagonalized(std::string_view operation, const Tensor& x) {
  const auto compute = [&] {
    const Tensor values = new_result(operation, x, {rows_of(x)}, part_type(x.dtype()));
    const Tensor vectors = new_tensor(operation, x.shape(), x.dtype(), x.device());
    const Tensor flat = flattened(vectors);
    apply(HermitianEigen{flattened(x), &flat, flattened(values, 1)});
    return Tensors{values, vectors};
  };
  const Tensors results = with_gradient(operation, std::span(&x, 1), compute, [](const Tensors& f) -> Pullback {
    return [values = Saved(f[0]), vectors = Saved(f[1])](std::span<const Tensor> g, Gradients& gradients) {
      gradients.set(0, eigh_gradient({*values, *vectors}, {g[0], g[1]}));
    };
  });
  return {results[0], results[1]};
}

bool is_wide(const Tensor& x) { return rows_of(x) < columns_of(x); }

Tensor new_values(std::string_view operation, const Tensor& x) {
  return new_result(operation, x, {std::min(rows_of(x), columns_of(x))}, part_type(x.dtype()));
}

Tensors singular_factors(std::string_view operation, const Tensor& x, bool is_full) {
  const Tensor s = new_values(operation, x);
  const Tensor u = new_result(operation, x, {rows_of(x), is_full ? rows_of(x) : columns_of(s)}, x.dtype());
  const Tensor vh = new_result(operation, x, {is_full ? columns_of(x) : columns_of(s), columns_of(x)}, x.dtype());
  for (const Tensor& vectors : {u, vh}) {
    if (s.size() == 0 && vectors.size() > 0) vectors.assign(identity(rows_of(vectors), x));
  }
  // The transpose of a wide matrix has the transposed factors.
  const auto oriented = [&](const Tensor& tall, const Tensor& wide) {
    return flattened(is_wide(x) ? transposed(wide) : tall);
  };
  const Tensor left = oriented(u, vh);
  const Tensor right = oriented(vh, u);
  apply(Svd{oriented(x, x), &left, &right, flattened(s, 1)});
  return {u, s, vh};
}

SvdResult decomposed(std::string_view operation, const Tensor& x, bool is_full) {
  const auto derive = [](const Tensors& f) -> Pullback {
    return [u = Saved(f[0]), s = Saved(f[1]), vh = Saved(f[2])](std::span<const Tensor> g, Gradients& gradients) {
      const Index count = columns_of(*s);
      if ((g[0].defined() && columns_of(*u) > count) || (g[2].defined() && rows_of(*vh) > count)) {
        fail(ErrorKind::unsupported, "the extra vectors of full matrices are not unique; set full_matrices to false");
      }
      gradients.set(0, svd_gradient({first_columns(*u, count), *s, first_rows(*vh, count)}, {g[0], g[1], g[2]}));
    };
  };
  const Tensors results = with_gradient(
      operation, std::span(&x, 1), [&] { return singular_factors(operation, x, is_full); }, derive);
  return {results[0], results[1], results[2]};
}

}  // namespace

EigenResult eigh(const Tensor& a) { return diagonalized("linalg.eigh", square_matrices("linalg.eigh", a)); }

Tensor eigvalsh(const Tensor& a) {
  constexpr std::string_view operation = "linalg.eigvalsh";
  const Tensor x = square_matrices(operation, a);
  if (is_followed(x)) return diagonalized(operation, x).values;
  Tensor values = new_values(operation, x);
  apply(HermitianEigen{flattened(x), nullptr, flattened(values, 1)});
  return values;
}

SvdResult svd(const Tensor& a, const SvdOptions& options) {
  return decomposed("linalg.svd", matrices("linalg.svd", a), options.full_matrices);
}

Tensor svdvals(const Tensor& a) {
  constexpr std::string_view operation = "linalg.svdvals";
  const Tensor x = matrices(operation, a);
  if (is_followed(x)) return decomposed(operation, x, /*is_full=*/false).s;
  Tensor values = new_values(operation, x);
  apply(Svd{flattened(is_wide(x) ? transposed(x) : x), nullptr, nullptr, flattened(values, 1)});
  return values;
}

PolarResult polar(const Tensor& a) {
  constexpr std::string_view operation = "linalg.polar";
  const Tensor x = matrices(operation, a);
  const SvdResult f = decomposed(operation, x, /*is_full=*/false);
  const auto compute = [&] {
    const Tensor half = matmul(adjoint(f.vh) * as_row(0.5 * f.s), f.vh);
    return Tensors{matmul(f.u, f.vh), half + adjoint(half)};
  };
  // The factors are smooth where singular values repeat, and the vectors are not.
  const Tensors results = with_gradient(operation, std::span(&x, 1), compute, [&](const Tensors&) -> Pullback {
    return [f](std::span<const Tensor> g, Gradients& gradients) { gradients.set(0, polar_gradient(f, {g[0], g[1]})); };
  });
  return {results[0], results[1]};
}

}  // namespace numcore::linalg

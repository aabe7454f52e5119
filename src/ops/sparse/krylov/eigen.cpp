// A few eigenpairs by the Krylov-Schur method (Stewart, 2001), which for a Hermitian matrix is Lanczos's with thick
// restarts (Wu and Simon, 2000). Any other is searched in complex arithmetic, where the Schur form is triangular.

#include <algorithm>
#include <cmath>

#include "core/dtype.hpp"
#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/interop.hpp"
#include "numcore/linalg.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/host/rows.hpp"
#include "ops/sparse/krylov/basis.hpp"
#include "ops/sparse/krylov/restarts.hpp"
#include "ops/sparse/krylov/rotation.hpp"
#include "ops/sparse/linear_operator.hpp"

namespace numcore::sparse {
namespace {

/// The more wanted, the greater.
Tensor scores_of(const Tensor& values, Which which) {
  if (which == Which::largest_magnitude) return abs(values);
  return which == Which::largest_real ? real(values) : -real(values);
}

/// `h = vectors @ form @ vectors^H` on the host, with the most wanted eigenvalues first on the diagonal of `form`.
struct SortedSchur {
  Tensor form;
  Tensor vectors;
};

SortedSchur of_hermitian(const Tensor& h, Which which) {
  const auto [values, vectors] = linalg::eigh(h);
  const Tensor order = argsort(scores_of(values, which), {.descending = true});
  return {diag(take(values, order)), take(vectors, order, {.axis = 1})};
}

/// An insertion sort, in which one rotation exchanges two neighbours.
SortedSchur of_general(const Tensor& h, Which which) {
  const auto [form, vectors] = linalg::schur(h);
  const SortedSchur schur{form.clone(), vectors.clone()};
  const Index n = h.shape()[0];
  auto* const t = data_pointer<Complex>(schur.form);
  auto* const z = data_pointer<Complex>(schur.vectors);
  auto scores = scores_of(diagonal(form), which).to_vector<double>();
  for (Index next = 1; next < n; ++next) {
    for (Index k = next - 1; k >= 0 && scores[k] < scores[k + 1]; --k) {
      Complex* const upper = t + k * n;
      Complex* const lower = upper + n;
      const Rotation rotation = Rotation::clearing(upper[k + 1], lower[k + 1] - upper[k]);
      for (Index j = k + 2; j < n; ++j) rotation(upper[j], lower[j]);
      for (Index i = 0; i < k; ++i) rotation.conjugated()(t[i * n + k], t[i * n + k + 1]);
      for (Index i = 0; i < n; ++i) rotation.conjugated()(z[i * n + k], z[i * n + k + 1]);
      std::swap(upper[k], lower[k + 1]);
      std::swap(scores[k], scores[k + 1]);
    }
  }
  return schur;
}

/// `a @ v[:m]^T = v^T @ h`, for `m + 1` vectors `v`.
class Arnoldi final : public Subspace {
 public:
  Arnoldi(const Search& search, const LinearOperator& a, Which which, bool is_hermitian)
      : search_(search),
        a_(a),
        which_(which),
        is_hermitian_(is_hermitian),
        dtype_(is_hermitian ? search.dtype : promote_types(search.dtype, c64)),
        basis_(search.operation, search.subspace + 1, search.dimension, dtype_, search.device),
        h_(zeros({search.subspace + 1, search.subspace}, {.dtype = promote_types(dtype_, f64), .device = Device()})) {
    basis_.extend_at_random(0);
  }

  RitzValues expand() override {
    const Index size = search_.subspace;
    for (Index j = held_; j < size; ++j) h_(slice(0, j + 2), j).assign(basis_.extend_anyhow(j + 1, times(basis_[j])));
    const Tensor square = h_(slice(0, size));
    if (is_hermitian_ && held_ == 0) require_hermitian(square);
    schur_ = is_hermitian_ ? of_hermitian(square, which_) : of_general(square, which_);
    couplings_ = matmul(h_(size), schur_.vectors);
    return {.scores = scores_of(diagonal(schur_.form), which_).to_vector<double>(),
            .residuals = abs(couplings_).to_vector<double>(),
            .norm = max(abs(schur_.form)).item<double>()};
  }

  void shrink(Index count, bool afresh) override {
    const Slice kept = slice(0, count);
    basis_.first(count).assign(basis_.combined(transpose(schur_.vectors)(kept)));
    h_.assign(0);
    h_(kept, kept).assign(schur_.form(kept, kept));
    held_ = count;
    if (afresh) return basis_.extend_at_random(count);
    basis_[count].assign(basis_[search_.subspace]);
    h_(count, kept).assign(couplings_(kept));
  }

  /// Those of the invariant subspace that it holds.
  [[nodiscard]] Tensors eigenpairs() const {
    const Tensor form = h_(slice(0, held_), slice(0, held_));
    if (is_hermitian_) {
      const Tensor values = real(diagonal(form));
      return in_order(argsort(values), astype(values, part_type(dtype_)), eye(held_, {.device = Device()}));
    }
    const auto [values, vectors] = linalg::eig(form);
    return in_order(argsort(scores_of(values, which_), {.descending = true}), astype(values, dtype_), vectors);
  }

 private:
  /// A real matrix is given real vectors, since it may be a function that takes no others.
  [[nodiscard]] Tensor times(const Tensor& x) const {
    const auto of = [&](const Tensor& part) { return product(search_.operation, a_, contiguous(part)); };
    return dtype_ == search_.dtype ? of(x) : complex(of(real(x)), of(imag(x)));
  }

  /// It is lenient, since the products of a function, such as a solve, may be far less accurate than the dtype.
  void require_hermitian(const Tensor& square) const {
    const Tensor skew = max(abs(square - conj(transpose(square))));
    if ((skew <= std::cbrt(epsilon_of(dtype_)) * max(abs(square))).item<bool>()) return;
    fail(ErrorKind::linalg, "{}: the matrix is not Hermitian; use sparse.eigs", search_.operation);
  }

  [[nodiscard]] Tensors in_order(const Tensor& order, const Tensor& values, const Tensor& coordinates) const {
    return {take(values, order).to(search_.device),
            contiguous(transpose(basis_.combined(transpose(take(coordinates, order, {.axis = 1})))))};
  }

  const Search& search_;
  const LinearOperator& a_;
  Which which_;
  bool is_hermitian_;
  DType dtype_;
  Basis basis_;
  Tensor h_;
  Index held_ = 0;
  SortedSchur schur_;
  Tensor couplings_;  ///< Of each Schur vector to the last of the basis.
};

EigenResult eigenpairs(std::string_view operation, const LinearOperator& a, Int k, const EigenOptions& options,
                       bool is_hermitian) {
  if (const auto shape = a.shape()) require_square(operation, *shape);
  const Search search(operation, a, k,
                      {.tol = options.tol, .subspace = options.subspace, .max_restarts = options.max_restarts});
  const Tensors results = without_gradient(operation, std::array{state_of(a).origin}, [&] {
    if (is_hermitian && state_of(a).require_hermitian) state_of(a).require_hermitian(operation);
    Arnoldi arnoldi(search, a, options.which, is_hermitian);
    converge(search, arnoldi);
    return arnoldi.eigenpairs();
  });
  return {results[0], results[1]};
}

}  // namespace

EigenResult eigsh(const LinearOperator& a, Int k, const EigenOptions& options) {
  return eigenpairs("sparse.eigsh", a, k, options, true);
}

EigenResult eigs(const LinearOperator& a, Int k, const EigenOptions& options) {
  return eigenpairs("sparse.eigs", a, k, options, false);
}

}  // namespace numcore::sparse

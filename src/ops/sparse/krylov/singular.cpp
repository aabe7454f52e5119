// The largest singular values by Golub and Kahan's bidiagonalisation with thick restarts (Baglama and Reichel, 2005).
// It never forms `a^H a`, which would lose half the digits of the smaller values.

#include <utility>

#include "core/dtype.hpp"
#include "numcore/create.hpp"
#include "numcore/linalg.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/krylov/basis.hpp"
#include "ops/sparse/krylov/restarts.hpp"
#include "ops/sparse/linear_operator.hpp"

namespace numcore::sparse {
namespace {

constexpr std::string_view operation = "sparse.svds";

/// `a @ v[:m]^T = u^T @ b`, for a matrix that is no wider than high, `m` vectors `u`, and one more of `v`.
class Bidiagonalization final : public Subspace {
 public:
  Bidiagonalization(const Search& search, const LinearOperator& a, const LinearOperator& adjoint)
      : size_(search.subspace),
        a_(a),
        adjoint_(adjoint),
        u_(operation, size_, std::max(search.shape[0], search.shape[1]), search.dtype, search.device),
        v_(operation, size_ + 1, search.dimension, search.dtype, search.device),
        b_(zeros({size_, size_}, {.dtype = promote_types(search.dtype, f64), .device = Device()})) {
    v_.extend_at_random(0);
  }

  RitzValues expand() override {
    Tensor coupling;
    for (std::int64_t j = held_; j < size_; ++j) {
      b_(slice(0, j + 1), j).assign(u_.extend_anyhow(j, product(operation, a_, v_[j])));
      coupling = v_.extend_anyhow(j + 1, product(operation, adjoint_, u_[j]))(j + 1);
    }
    const auto [left, values, right] = linalg::svd(b_);
    left_ = transpose(left);
    values_ = values;
    right_ = conj(right);
    return {.scores = values.to_vector<double>(),
            .residuals = abs(coupling * left(-1)).to_vector<double>(),
            .norm = values(0).item<double>()};
  }

  void shrink(std::int64_t count, bool afresh) override {
    const Slice kept = slice(0, count);
    u_.first(count).assign(u_.combined(left_(kept)));
    v_.first(count).assign(v_.combined(right_(kept)));
    b_.assign(0);
    diagonal(b_)(kept).assign(values_(kept));
    held_ = count;
    if (afresh) return v_.extend_at_random(count);
    v_[count].assign(v_[size_]);
  }

  /// Those that it holds: of its matrix, or of the adjoint.
  [[nodiscard]] Tensors triplets(bool of_adjoint) const {
    const Tensor left = (of_adjoint ? v_ : u_).first(held_);
    const Tensor right = (of_adjoint ? u_ : v_).first(held_);
    return {transpose(left).clone(), astype(values_(slice(0, held_)), part_type(left.dtype())).to(left.device()),
            conj(right).clone()};
  }

 private:
  std::int64_t size_;
  const LinearOperator& a_;
  const LinearOperator& adjoint_;
  Basis u_;
  Basis v_;
  Tensor b_;
  std::int64_t held_ = 0;
  // The singular triplets of `b_`, with a vector in each row.
  Tensor left_;
  Tensor values_;
  Tensor right_;
};

}  // namespace

SvdsResult svds(const LinearOperator& a, Int k, const SvdsOptions& options) {
  const Search search(operation, a, k, options);
  const Tensors results = without_gradient(operation, std::array{state_of(a).origin}, [&] {
    const LinearOperator adjoint = adjoint_for(operation, a);
    const bool is_wide = search.shape[0] < search.shape[1];
    Bidiagonalization subspace(search, is_wide ? adjoint : a, is_wide ? a : adjoint);
    converge(search, subspace);
    return subspace.triplets(is_wide);
  });
  return {results[0], results[1], results[2]};
}

}  // namespace numcore::sparse

// The handle of a factorisation, and solving with it.

#include "ops/sparse/factorization.hpp"

#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/product.hpp"

namespace numcore::sparse {
namespace {

bool have_one_pattern(const Matrix& a, const Matrix& b) {
  if (a.shape() != b.shape() || a.nnz() != b.nnz()) return false;
  const Untraced constant;
  const SharedPattern first = rows_of(a).pattern;
  const SharedPattern second = rows_of(b).pattern;
  const auto agree = [](const Tensor& x, const Tensor& y) { return all(x == y.to(x.device())).item<bool>(); };
  return first == second ||
         (agree(first->pointers(), second->pointers()) && agree(first->columns(), second->columns()));
}

}  // namespace

Factorization new_factorization(Factorization::State state) {
  return Factorization(std::make_shared<const Factorization::State>(std::move(state)));
}

Factorization adjoint_of(const Factorization& f) {
  const Factorization::State& state = state_of(f);
  const HostStep step("sparse.adjoint", state.origin);
  return new_factorization({.inverse = state.inverse.adjoint(),
                            .origin = transpose(state.origin),
                            .refinements = state.refinements,
                            .copy = state.refinements > 0 ? state.copy.adjoint() : Rows()});
}

void require_right_side(std::string_view operation, const Shape& shape, Device device, const Tensor& b) {
  require_same_device(operation, device, b.device());
  if (b.rank() < 1 || b.rank() > 2 || b.shape()[0] != shape[0]) {
    fail(ErrorKind::shape, "{}: a matrix {} takes a vector or a matrix of {} rows, not {}", operation, shape, shape[0],
         b.shape());
  }
}

Shape Factorization::shape() const { return state_->origin.shape(); }
DType Factorization::dtype() const { return state_->inverse.dtype(); }
Device Factorization::device() const { return state_->inverse.device(); }
std::int64_t Factorization::nnz() const { return state_->inverse.values(); }

Factorization Factorization::refactor(const Matrix& a) const {
  constexpr std::string_view operation = "sparse.refactor";
  require_untraced(operation);
  if (!have_one_pattern(state_->origin, a)) {
    fail(ErrorKind::value, "{}: the patterns differ: a matrix {} with {} entries was factored, and this is {} with {}",
         operation, shape(), state_->origin.nnz(), a.shape(), a.nnz());
  }
  return state_->repeat(a);
}

Tensor solve(const Factorization& a, const Tensor& b) {
  constexpr std::string_view operation = "sparse.solve";
  require_right_side(operation, a.shape(), a.device(), b);
  const Factorization::State& state = state_of(a);
  const auto compute = [&] {
    const Tensor right = contiguous(in_dtype(operation, b, promote_types(a.dtype(), b.dtype())));
    Tensor x = state.inverse(right);
    for (std::int64_t round = 0; round < state.refinements; ++round) {
      const Tensor correction = state.inverse(times(state.copy.as(x.dtype()), x, {.minuend = &right}));
      // The residual of an infinite element is NaN.
      x += where(isfinite(correction), correction, 0);
    }
    return Tensors{x};
  };
  return without_gradient(operation, std::array{state.origin.values(), b}, compute).front();
}

}  // namespace numcore::sparse

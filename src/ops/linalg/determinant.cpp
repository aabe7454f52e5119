// Determinants, from the diagonal of the LU factorisation.

#include "ops/linalg/systems.hpp"

namespace numcore::linalg {
namespace {

/// -1 for an odd number of exchanges, and otherwise 1.
Tensor parity_of(const Tensor& pivots, DType dtype) {
  const Tensor stays = pivots == arange(columns_of(pivots), {.device = pivots.device()});
  return prod(where(stays, 1, -1), {.axis = -1, .dtype = dtype});
}

/// `x * 2^exponent`, for whole exponents of up to twice the safe one.
Tensor times_power(const Tensor& x, const Tensor& exponent) {
  const Tensor half = trunc(0.5 * exponent);
  return x * exp2(half) * exp2(exponent - half);
}

/// The product along the last axis. Powers of two are taken out of the factors so that each partial product is near 1.
Tensor scaled_product(const Tensor& factors) {
  if (columns_of(factors) == 0) return prod(factors, {.axis = -1});
  const Tensor sizes = log2(abs(factors));
  const Tensor totals = round(cumsum(where(isfinite(sizes), sizes, 0), {.axis = -1}));
  const Tensor earlier = concat({zeros_like(first_columns(totals, 1)), first_columns(totals, -1)}, {.axis = -1});
  const Tensor product = cumprod(times_power(factors, earlier - totals), {.axis = -1})(ellipsis, -1);
  const int limit = 2 * safe_exponent(factors.dtype());
  return times_power(product, clip(totals(ellipsis, -1), -limit, limit));
}

Tensor determinant_of(const Elimination& f) {
  const Tensor& factors = f.factorization.factors;
  // The sum turns a negative zero into a plain one.
  return scaled_product(diagonal(factors)) * parity_of(f.pivots, part_type(factors.dtype())) + 0;
}

/// The factors of a matrix within rounding errors that is not singular. Its adjugate is as near the matrix's own.
Elimination without_zero_pivots(const Elimination& f) {
  const LevelScope hidden(nullptr);
  const Tensor& factors = f.factorization.factors;
  const Tensor largest = max(abs(triu(factors)), {.axis = {-2, -1}, .keepdims = true});
  const Tensor tiny = epsilon_of(factors.dtype()) * where(largest > 0, largest, 1);
  const Tensor is_zero_pivot = identity(rows_of(factors), factors, bool_) & (factors == 0);
  return {{where(is_zero_pivot, tiny, factors), f.factorization.order}, f.pivots};
}

/// `weights` times the adjoint of each matrix's inverse.
Tensor weighted_inverse(const char* operation, const Tensor& a, const Elimination& f, const Tensor& weights) {
  const System system = System::factored(operation, a, f.factorization, Singular::passes);
  return system.solve(as_element(weights) * identity(rows_of(a), a), Form::adjoint);
}

}  // namespace

Tensor det(const Tensor& a) {
  static constexpr const char* operation = "linalg.det";
  const Tensor x = square_matrices(operation, a);
  const Elimination f = eliminate(operation, x);
  const auto pull = [saved = Saved(x), f](const Tensor& g, const Tensor& value) {
    const Elimination regular = without_zero_pivots(f);
    // The first term carries the higher derivatives, and the rest are constants that are zero unless it is singular.
    const Tensor near = value + where(value == 0, determinant_of(regular), 0);
    return weighted_inverse(operation, *saved, regular, g * conjugated(near));
  };
  return with_rule(
      operation, x, [&] { return determinant_of(f); }, pull);
}

SlogdetResult slogdet(const Tensor& a) {
  static constexpr const char* operation = "linalg.slogdet";
  const Tensor x = square_matrices(operation, a);
  const Elimination f = eliminate(operation, x);
  const auto compute = [&] {
    const Tensor pivots = diagonal(f.factorization.factors);
    const Tensor phase = prod(sign(pivots), {.axis = -1}) * parity_of(f.pivots, part_type(x.dtype()));
    return Tensors{sign(phase) + 0, sum(log(abs(pivots)), {.axis = -1})};
  };
  const Tensors results = with_gradient(operation, std::span(&x, 1), compute, [&](const Tensors& found) -> Pullback {
    return [saved = Saved(x), f, phase = Saved(found[0])](std::span<const Tensor> g, Gradients& gradients) {
      Tensor weights = g[1].defined() ? g[1] : zeros_like(*phase, {.dtype = part_type(phase->dtype())});
      if (g[0].defined() && is_complex(phase->dtype())) weights = complex(weights, imag(conj(*phase) * g[0]));
      gradients.set(0, weighted_inverse(operation, *saved, f, weights));
    };
  });
  return {results[0], results[1]};
}

}  // namespace numcore::linalg

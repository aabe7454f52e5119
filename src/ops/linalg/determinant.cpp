// Determinants, from the diagonal of the LU factorisation.

#include <numbers>

#include "ops/linalg/systems.hpp"

namespace numcore::linalg {
namespace {

/// -1 for an odd number of exchanges, and otherwise 1.
Tensor parity_of(const Tensor& pivots, DType dtype) {
  const Tensor stays = pivots == arange(columns_of(pivots), {.device = pivots.device()});
  return prod(where(stays, 1, -1), {.axis = -1, .dtype = dtype});
}

/// `x * 2^exponent`, for whole exponents.
Tensor times_power(const Tensor& x, const Tensor& exponent) {
  const int limit = 2 * safe_exponent(x.dtype());
  const Tensor whole = clip(exponent, -limit, limit);
  const Tensor half = trunc(0.5 * whole);
  return x * exp2(half) * exp2(whole - half);
}

Tensor finite_or_zero(const Tensor& x) { return where(isfinite(x), x, 0); }

/// `mantissa * 2^exponent`, which need not be in the range of its dtype.
struct Scaled {
  Tensor mantissa;
  Tensor exponent;
};

/// The product along the last axis. Powers of two are taken out of the factors so that each partial product is near 1.
Scaled scaled_product(const Tensor& factors) {
  if (columns_of(factors) == 0) return {prod(factors, {.axis = -1}), sum(abs(factors), {.axis = -1})};
  const Tensor totals = round(cumsum(finite_or_zero(log2(abs(factors))), {.axis = -1}));
  const Tensor earlier = concat({zeros_like(first_columns(totals, 1)), first_columns(totals, -1)}, {.axis = -1});
  return {cumprod(times_power(factors, earlier - totals), {.axis = -1})(ellipsis, -1), totals(ellipsis, -1)};
}

/// The elimination of a matrix whose rows and columns have been scaled, by powers of two, to elements of about 1.
/// Otherwise a multiplier could underflow, or an element overflow, where the determinant does neither.
class Equilibrated {
 public:
  Equilibrated(const char* operation, const Tensor& a) : operation_(operation), a_(a) {
    const LevelScope hidden(nullptr);
    const auto largest = [](const Tensor& x, int axis) {
      return x.size() > 0 ? finite_or_zero(max(x, {.axis = axis, .keepdims = true}))
                          : sum(x, {.axis = axis, .keepdims = true});
    };
    const Tensor sizes = floor(log2(abs(a)));
    rows_ = largest(sizes, -1);
    columns_ = largest(sizes - rows_, -2);
    f_ = eliminate(operation, times_power(a, -(rows_ + columns_)));
  }

  [[nodiscard]] Scaled determinant() const {
    const Tensor& factors = f_.factorization.factors;
    const auto [mantissa, exponent] = scaled_product(diagonal(factors));
    // The sum turns a negative zero into a plain one.
    return {mantissa * parity_of(f_.pivots, part_type(factors.dtype())) + 0,
            exponent + sum(rows_ + transposed(columns_), {.axis = {-2, -1}})};
  }

  /// That of a matrix far within rounding errors that is not singular. Its adjugate is as near the matrix's own.
  [[nodiscard]] Equilibrated without_zero_pivots() const {
    Equilibrated regular = *this;
    Tensor& factors = regular.f_.factorization.factors;
    const double epsilon = epsilon_of(factors.dtype());
    factors = where(identity(rows_of(factors), factors, bool_) & (factors == 0), epsilon * epsilon, factors);
    return regular;
  }

  /// `weights` times the adjoint of each matrix's inverse.
  [[nodiscard]] Tensor weighted_inverse(const Scaled& weights) const {
    const Tensor exponents = -(rows_ + columns_);
    const System system = System::factored(operation_, times_power(*a_, exponents), f_.factorization, Singular::passes);
    const Tensor sides = as_element(weights.mantissa) * identity(rows_of(*a_), *a_);
    return times_power(system.solve(sides, Form::adjoint), exponents + as_element(weights.exponent));
  }

 private:
  const char* operation_;
  Saved a_;
  Tensor rows_;  ///< The exponents that were taken out.
  Tensor columns_;
  Elimination f_;
};

}  // namespace

Tensor det(const Tensor& a) {
  static constexpr const char* operation = "linalg.det";
  const Tensor x = square_matrices(operation, a);
  const Equilibrated f(operation, x);
  const auto compute = [&] {
    const auto [mantissa, exponent] = f.determinant();
    return times_power(mantissa, exponent);
  };
  return with_rule(operation, x, compute, [f](const Tensor& g, const Tensor& value) {
    const Equilibrated regular = f.without_zero_pivots();
    const auto [mantissa, exponent] = regular.determinant();
    // This is 1, and carries the higher derivatives.
    const Tensor usable = where(isfinite(value) & (value != 0), value, 1);
    const Tensor one = 1 + (usable - unfollowed(usable)) / unfollowed(usable);
    return regular.weighted_inverse({g * conjugated(mantissa * one), exponent});
  });
}

SlogdetResult slogdet(const Tensor& a) {
  static constexpr const char* operation = "linalg.slogdet";
  const Tensor x = square_matrices(operation, a);
  const Equilibrated f(operation, x);
  const auto compute = [&] {
    const auto [mantissa, exponent] = f.determinant();
    return Tensors{sign(mantissa), fma(exponent, std::numbers::ln2, log(abs(mantissa)))};
  };
  const Tensors results = with_gradient(operation, std::span(&x, 1), compute, [&](const Tensors& found) -> Pullback {
    return [f, phase = Saved(found[0])](std::span<const Tensor> g, Gradients& gradients) {
      const Tensor zeros = zeros_like(*phase, {.dtype = part_type(phase->dtype())});
      Tensor weights = g[1].defined() ? g[1] : zeros;
      if (g[0].defined() && is_complex(phase->dtype())) weights = complex(weights, imag(conj(*phase) * g[0]));
      gradients.set(0, f.weighted_inverse({weights, zeros}));
    };
  });
  return {results[0], results[1]};
}

}  // namespace numcore::linalg

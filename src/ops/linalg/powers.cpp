// The functions of a matrix that are products and solutions, and so run on its device and have gradients.

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/linalg/systems.hpp"

namespace numcore::linalg {
namespace {

constexpr const char* expm_operation = "linalg.expm";

/// A diagonal Pade approximant of the exponential, by the analysis of Al-Mohy and Higham (2009).
struct Approximant {
  int degree;
  /// Its backward error is within rounding where the norms of two powers, `power` and the next, grow by at most
  /// `reach` a step.
  int power;
  double reach;

  [[nodiscard]] std::vector<double> coefficients() const {
    std::vector<double> c{1};
    for (int k = 0; k < degree; ++k) c.push_back(c.back() * (degree - k) / ((2 * degree - k) * (k + 1)));
    return c;
  }
};

/// How often each matrix must be halved. Powers of `|a|` bound the rounding errors too, and their norms need only a
/// vector. Going by the norm of `a` itself would halve a non-normal matrix too often, and lose its diagonal.
Tensor halvings_for(const Tensor& a, const Approximant& approximant) {
  const LevelScope hidden(nullptr);
  const Tensor sizes = abs(a);
  Tensor sums = sum(sizes, {.axis = -2, .keepdims = true});
  Tensor logarithm = zeros_like(first_columns(sums, 1));
  Tensor growth = logarithm;
  for (int power = 1; power <= approximant.power + 1; ++power) {
    const Tensor largest = max(sums, {.axis = -1, .keepdims = true});
    logarithm = logarithm + log2(largest);
    if (power >= approximant.power) growth = maximum(growth, logarithm / power - std::log2(approximant.reach));
    if (power <= approximant.power) sums = matmul(sums / where(largest > 0, largest, 1), sizes);
  }
  return where(isfinite(growth), ceil(growth), 0);
}

Tensor approximate(const Tensor& a, const Approximant& approximant) {
  const std::vector<double> c = approximant.coefficients();
  const Tensor one = identity(rows_of(a), a);
  const Tensor a2 = matmul(a, a);
  const Tensor a4 = matmul(a2, a2);
  const Tensor a6 = matmul(a2, a4);
  const auto three_terms = [&](std::size_t first) {
    return fma(c[first], a2, fma(c[first + 2], a4, c[first + 4] * a6));
  };
  const auto every_other_term = [&](std::size_t first) {
    const Tensor low = fma(c[first], one, three_terms(first + 2));
    return c.size() > 8 ? low + matmul(a6, three_terms(first + 8)) : low;
  };
  const Tensor even = every_other_term(0);
  const Tensor odd = matmul(a, every_other_term(1));
  return System::general(expm_operation, even - odd, rows_of(a), Singular::passes).solve(even + odd);
}

/// `x` with `exact` where `mask` says. Gradients stay those of `x`, since a triangle's neighbours are no triangles.
Tensor corrected(const Tensor& x, const Tensor& mask, const Tensor& exact) {
  return where(mask, is_followed(x) ? unfollowed(exact) + (x - unfollowed(x)) : exact, x);
}

}  // namespace

Tensor matrix_power(const Tensor& a, Int n) {
  constexpr const char* operation = "linalg.matrix_power";
  require_square(operation, a);
  if (n == 0) return broadcast_to(identity(rows_of(a), a), a.shape()).clone();
  Tensor square = n > 0 ? a : inverse(operation, square_matrices(operation, a), Singular::fails);
  if (n == 1) return square.clone();
  Tensor result;
  const auto count = static_cast<std::uint64_t>(Index{n});
  for (std::uint64_t bits = n > 0 ? count : -count; bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) result = result.defined() ? matmul(result, square) : square;
    if (bits > 1) square = matmul(square, square);
  }
  return result;
}

Tensor expm(const Tensor& a) {
  const Tensor x = square_matrices(expm_operation, a);
  if (x.size() == 0) return x.clone();
  require_untraced(expm_operation);
  const Approximant approximant = part_type(x.dtype()) == f32 ? Approximant{7, 4, 3.0} : Approximant{13, 5, 4.25};
  const Tensor halvings = halvings_for(x, approximant);
  const std::vector<float> counts = astype(halvings, f32).to_vector<float>();
  const auto [fewest, most] = std::ranges::minmax(counts);

  Tensor result = approximate(x * exp2(-halvings), approximant);
  if (most == 0) return result;

  // Each squaring doubles the errors, but the diagonal of a triangle is known at every stage.
  const auto is_zero = [](const Tensor& part) { return all(part == 0, {.axis = {-2, -1}, .keepdims = true}); };
  const Tensor is_known = identity(rows_of(x), x, bool_) & (is_zero(tril(x, -1)) | is_zero(triu(x, 1)));
  for (int done = 0; done < static_cast<int>(most); ++done) {
    const Tensor squared =
        corrected(matmul(result, result), is_known, exp(as_row(diagonal(x)) * exp2(done + 1 - halvings)));
    result = done < static_cast<int>(fewest) ? squared : where(halvings > done, squared, result);
  }
  return result;
}

}  // namespace numcore::linalg

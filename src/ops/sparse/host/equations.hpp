// A linear map as equations that are solved in order. Every kind of factors takes this form, permutations, scales and
// reflections included, so a device needs only one kernel to apply any of them.
#pragma once

#include "ops/sparse/host/rows.hpp"

namespace numcore::sparse {

/// What is read of a matrix in order to substitute in it.
enum class Triangle : std::uint8_t { lower, upper, unit_lower, unit_upper };

/// The right-hand side of each row of a triangle.
struct RightSides {
  const Indices& numbers;
  bool are_inputs;  ///< Or else unknowns.
};

/// One step of the power method, in magnitudes. If one singular value of a map stands out, these are its two vectors.
struct Probe {
  std::vector<double> image;  ///< What the map makes of noise.
  std::vector<double> echo;   ///< What its adjoint makes of that.
};

/// Unknown `i` is `(inputs[sources[i]] - terms[i] @ unknowns) / divisors[i]`, and reads only those before it.
/// Each input is the source of exactly one unknown, and no unknown is the result twice.
template <class T>
struct Equations {
  HostRows<T> terms;
  std::vector<T> divisors;
  Indices sources;  ///< `none` stands for zero.
  Indices results;  ///< The unknown that is each element of the output.

  [[nodiscard]] Index size() const { return terms.height(); }
  [[nodiscard]] Index inputs() const;

  /// Adds a term to the next equation.
  void subtract(T factor, Index unknown) {
    if (factor != T{}) terms.items.push_back({unknown, factor});
  }
  /// Ends that equation, and returns its unknown.
  Index close(T divisor, Index source = none);
  /// Adds the equations of a triangle, which has no zero to divide by, and returns the unknown of each column.
  Indices substitute(const HostRows<T>& a, Triangle triangle, RightSides right);

  /// Makes it the map that multiplies its inputs by `before` and its results by `after`.
  void scale(const std::vector<double>& before, const std::vector<double>& after);
  [[nodiscard]] Equations adjoint() const;
  [[nodiscard]] Probe probe() const;
};

extern template struct Equations<double>;
extern template struct Equations<Complex>;

}  // namespace numcore::sparse

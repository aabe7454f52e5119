// The checks of the solvers for square matrices.

#include "ops/linalg/systems.hpp"

namespace numcore::linalg {
namespace {

/// The operands of `a x = b`, checked and in one dtype.
struct Equations {
  Equations(std::string_view operation, const Tensor& matrix, const Tensor& b) {
    require_square(operation, matrix);
    const DType dtype = working_type(operation, matrix, b);
    sides = sides_of(operation, b, matrix, rows_of(matrix), dtype);
    a = in_dtype(operation, matrix, dtype);
  }

  Tensor a;
  Tensor sides;
};

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  constexpr const char* operation = "linalg.solve";
  const auto [matrix, sides] = Equations(operation, a, b);
  return shaped_as_sides(System::general(operation, matrix, columns_of(sides), Singular::fails).solve(sides), b);
}

Tensor inv(const Tensor& a) { return inverse("linalg.inv", square_matrices("linalg.inv", a), Singular::fails); }

Tensor solve_triangular(const Tensor& a, const Tensor& b, const SolveTriangularOptions& options) {
  constexpr const char* operation = "linalg.solve_triangular";
  const auto [matrix, sides] = Equations(operation, a, b);
  const Triangle triangle{options.lower, options.unit_diagonal};
  return shaped_as_sides(System::triangular(operation, matrix, triangle, Singular::fails).solve(sides), b);
}

Tensor lu_solve(const LuFactorization& f, const Tensor& b, const LuSolveOptions& options) {
  constexpr const char* operation = "linalg.lu_solve";
  const auto [factors, sides] = Equations(operation, f.factors, b);
  require_same_device(operation, factors.device(), f.order.device());
  if (f.order.shape() != joined(batch_of(factors), {rows_of(factors)})) {
    fail(ErrorKind::shape, "{}: the order {} is not that of the factors {}", operation, f.order.shape(),
         factors.shape());
  }
  if (!is_integer(f.order.dtype())) {
    fail(ErrorKind::dtype, "{}: the order must be integers, not {}", operation, f.order.dtype());
  }
  const System system = System::factored(operation, Tensor(), {factors, f.order}, Singular::fails);
  return shaped_as_sides(system.solve(sides, options.adjoint ? Form::adjoint : Form::plain), b);
}

Tensor cho_solve(const Tensor& l, const Tensor& b) {
  constexpr const char* operation = "linalg.cho_solve";
  const auto [factor, sides] = Equations(operation, l, b);
  const System system =
      System::triangular(operation, factor, {.is_lower = true, .has_unit_diagonal = false}, Singular::fails);
  return shaped_as_sides(system.solve(system.solve(sides), Form::adjoint), b);
}

}  // namespace numcore::linalg

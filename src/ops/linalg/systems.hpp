// Square matrices in the forms that solve with them quickly. Operands are checked, and have one working type.
#pragma once

#include <functional>

#include "backend/linalg_primitives.hpp"
#include "ops/linalg/operands.hpp"

namespace numcore::linalg {

/// Whether a singular matrix is an error, or gives infinities and NaN.
enum class Singular : bool { fails, passes };
enum class Form : bool { plain, adjoint };

struct Elimination {
  LuFactorization factorization;
  Tensor pivots;  ///< As in `Lu`.
};

/// No gradient follows it.
[[nodiscard]] Elimination eliminate(std::string_view operation, const Tensor& a);

/// Its solutions have gradients, which it finds without factorising again. `operation` is always a literal.
class System {
 public:
  /// For about as many right-hand sides as `sides`.
  [[nodiscard]] static System general(const char* operation, const Tensor& a, Index sides, Singular singular);
  [[nodiscard]] static System triangular(const char* operation, const Tensor& a, Triangle triangle, Singular singular);
  /// `f` is that of `a`. If `a` is undefined, the matrix has no gradient.
  [[nodiscard]] static System factored(const char* operation, const Tensor& a, const LuFactorization& f,
                                       Singular singular);

  /// `b` is matrices.
  [[nodiscard]] Tensor solve(const Tensor& b, Form form = Form::plain) const;

 private:
  using Solver = std::function<Tensor(const Tensor& b, Form form)>;
  /// From the gradient of the matrix that is solved with, that of the tensor which stands for it.
  using Projection = std::function<Tensor(const Tensor& gradient)>;

  System(const char* operation, const Tensor& matrix, Solver solver, Projection projection = std::identity())
      : operation_(operation), matrix_(matrix), solver_(std::move(solver)), projection_(std::move(projection)) {}

  const char* operation_;
  Saved matrix_;
  Solver solver_;
  Projection projection_;
};

[[nodiscard]] Tensor inverse(const char* operation, const Tensor& a, Singular singular);

}  // namespace numcore::linalg

// Iterative solvers of `a @ x = b`, for a square `a` and a vector `b`.
//
// Residuals are relative: `norm(b - a @ x) / norm(b)`. Breaking down, stalling and running out of iterations are not
// errors: they give a result that has not converged. Its `x` is the best of those whose true residual was
// computed, the first guess included. But `cg`, `jacobi` and `sor` give their last iterate to a caller who stops them
// with `max_iterations` or `progress`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "numcore/sparse/linear_operator.hpp"

namespace numcore::sparse {

struct Progress {
  std::int64_t iterations = 0;
  double residual = 0;  ///< As the method estimates it.
};

/// Called whenever a solver looks at its residual. It returns whether to go on.
using ProgressCallback = std::function<bool(const Progress&)>;

struct IterativeOptions {
  ByName by_name = {};
  std::optional<Tensor> x0 = {};                      ///< The first guess; zeros by default.
  AnyReal rtol = 1e-8;                                ///< Single precision seldom gets below 1e-6.
  std::optional<Int> max_iterations = {};             ///< By default ten for each unknown, and at least 1,000.
  std::optional<LinearOperator> preconditioner = {};  ///< An approximate inverse of `a`.
  ProgressCallback progress = {};
  /// The iterations between looks, which do not affect the result. By default a GPU looks only now and then.
  std::optional<Int> check_every = {};
};

struct IterativeResult {
  Tensor x;
  bool converged = false;  ///< Whether the residual is at most `rtol`.
  std::int64_t iterations = 0;
  double residual = 0;  ///< The true one, computed from `x`.
};

/// Conjugate gradients, for a Hermitian definite matrix and preconditioner.
[[nodiscard]] NUMCORE_API IterativeResult cg(const LinearOperator& a, const Tensor& b,
                                             const IterativeOptions& options = {});
/// For any Hermitian matrix, with a Hermitian positive definite preconditioner.
[[nodiscard]] NUMCORE_API IterativeResult minres(const LinearOperator& a, const Tensor& b,
                                                 const IterativeOptions& options = {});
/// For any matrix. These two take two products with it in each iteration.
[[nodiscard]] NUMCORE_API IterativeResult bicgstab(const LinearOperator& a, const Tensor& b,
                                                   const IterativeOptions& options = {});
[[nodiscard]] NUMCORE_API IterativeResult cgs(const LinearOperator& a, const Tensor& b,
                                              const IterativeOptions& options = {});
/// For any matrix. It needs the adjoints of that and of the preconditioner.
[[nodiscard]] NUMCORE_API IterativeResult qmr(const LinearOperator& a, const Tensor& b,
                                              const IterativeOptions& options = {});

/// It starts as `IterativeOptions` does.
struct GmresOptions {
  ByName by_name = {};
  std::optional<Tensor> x0 = {};
  AnyReal rtol = 1e-8;
  std::optional<Int> max_iterations = {};
  std::optional<LinearOperator> preconditioner = {};
  ProgressCallback progress = {};
  std::optional<Int> check_every = {};
  Int restart = 30;       ///< The iterations in a cycle, each of which keeps a vector.
  bool adaptive = false;  ///< Whether a cycle that gains little doubles the next, up to 16 times `restart`.
};

/// For any matrix. The residual never grows.
[[nodiscard]] NUMCORE_API IterativeResult gmres(const LinearOperator& a, const Tensor& b,
                                                const GmresOptions& options = {});
/// The same, but each cycle also searches along the corrections of the last three, so restarts lose less.
[[nodiscard]] NUMCORE_API IterativeResult lgmres(const LinearOperator& a, const Tensor& b,
                                                 const GmresOptions& options = {});

/// Jacobi's iteration. A preconditioner, if there is one, takes the place of the inverse diagonal.
[[nodiscard]] NUMCORE_API IterativeResult jacobi(const Matrix& a, const Tensor& b,
                                                 const IterativeOptions& options = {});
/// Successive over-relaxation, with `omega` between 0 and 2; at 1 it is Gauss-Seidel. It takes no preconditioner.
[[nodiscard]] NUMCORE_API IterativeResult sor(const Matrix& a, const Tensor& b, double omega,
                                              const IterativeOptions& options = {});

}  // namespace numcore::sparse

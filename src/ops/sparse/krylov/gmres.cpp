// Restarted GMRES (Saad and Schultz, 1986) and LGMRES (Baker, Jessup and Manteuffel, 2005). A cycle is a round.
//
// Arnoldi's process needs no number on the host, so it runs ahead. At each look the host fetches the new columns of the
// Hessenberg matrix, and finds the one at which the cycle should have ended, if any.

#include <algorithm>
#include <deque>

#include "core/log.hpp"
#include "numcore/linalg.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/sparse/host/rows.hpp"
#include "ops/sparse/krylov/basis.hpp"
#include "ops/sparse/krylov/rotation.hpp"
#include "ops/sparse/krylov/rounds.hpp"

namespace numcore::sparse {
namespace {

constexpr std::size_t lgmres_corrections = 3;
/// An adaptive cycle that leaves more of the residual than this doubles the next,
constexpr double slow_cycle = 0.5;
/// up to this multiple of the first.
constexpr Index most_growth = 16;

double length_of(std::span<const Complex> elements) {
  double length = 0;
  for (const Complex& element : elements) length = std::hypot(length, std::abs(element));
  return length;
}

/// The least `norm(h @ y - e0)`, as a Hessenberg matrix `h` grows.
class LeastSquares {
 public:
  explicit LeastSquares(double epsilon) : epsilon_(epsilon) {}

  [[nodiscard]] Index size() const { return std::ssize(columns_); }
  [[nodiscard]] double residual() const { return std::abs(right_.back()); }

  /// Takes a column of `size() + 2` elements, unless it is not finite or depends on the others.
  bool add(std::span<const Complex> given) {
    std::vector<Complex> column(given.begin(), given.end());
    const double length = length_of(column);
    const Index j = size();
    for (Index i = 0; i < j; ++i) rotations_[i](column[i], column[i + 1]);
    const Rotation rotation = Rotation::clearing(column[j], column[j + 1]);
    rotation(column[j], column[j + 1]);
    if (!(std::abs(column[j]) > epsilon_ * length)) return false;

    right_.emplace_back();
    rotation(right_[j], right_[j + 1]);
    rotations_.push_back(rotation);
    columns_.push_back(std::move(column));
    lengths_.push_back(length);
    return true;
  }

  /// Near the least-squares solution of a singular system, further columns make `y` so large that rounding undoes what
  /// they gain. Those get zeros.
  [[nodiscard]] std::vector<Complex> solution() const {
    Candidate best = candidate(size());
    double bar = best.residual / 2;
    for (Index count = size() - 1; count > 0 && residual_with(count) < bar; --count) {
      if (Candidate shorter = candidate(count); shorter.residual < bar) {
        best = std::move(shorter);
        bar = best.residual;
      }
    }
    return best.y;
  }

 private:
  struct Candidate {
    std::vector<Complex> y;
    double residual;  ///< With what rounding may add.
  };

  [[nodiscard]] double residual_with(Index count) const { return length_of(std::span(right_).subspan(count)); }

  /// From the first `count` columns alone.
  [[nodiscard]] Candidate candidate(Index count) const {
    std::vector<Complex> y(size());
    std::copy_n(right_.begin(), count, y.begin());
    double bound = residual_with(count);
    for (Index j = count - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (Index i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
      bound += epsilon_ * lengths_[j] * std::abs(y[j]);
    }
    return {std::move(y), bound};
  }

  double epsilon_;
  std::vector<Rotation> rotations_;
  std::vector<std::vector<Complex>> columns_;
  std::vector<double> lengths_;  ///< Of the columns.
  std::vector<Complex> right_{1.0};
};

class Cycles {
 public:
  Cycles(std::string_view operation, const GmresOptions& options, std::size_t kept)
      : operation_(operation), options_(options), kept_(kept) {}

  Tensor run(Round& round) {
    const Tensor& residual = round.residual();
    const Index most = std::min(residual.size(), round.most_iterations());
    const Index krylov_steps = std::min(std::min<Index>(options_.restart, most) * growth_, most);
    const Index steps = std::min(krylov_steps + std::ssize(corrections_), most);
    const Basis basis(operation_, steps + 1, residual.size(), residual.dtype(), residual.device());
    basis[0].assign(residual);
    const auto preconditioned = [&](const Tensor& x) {
      return round.preconditioner() ? round.multiply(*round.preconditioner(), x) : x;
    };

    LeastSquares problem(epsilon_of(residual.dtype()));
    for (bool goes_on = true; goes_on;) {
      Tensors columns;
      for (Index j = problem.size(), end = std::min(round.next_look(), steps); j < end; ++j) {
        const Tensor direction = j < krylov_steps ? preconditioned(basis[j]) : corrections_[j - krylov_steps];
        columns.push_back(basis.extend(j + 1, round.multiply(direction)));
      }
      goes_on = take_in(problem, elements_of<Complex>(concat(columns)), round.goal()) && problem.size() < steps;
      goes_on = round.report({problem.size(), problem.residual()}) && goes_on;
    }
    if (options_.adaptive && problem.residual() > slow_cycle) growth_ = std::min(2 * growth_, most_growth);

    const std::vector<Complex> y = problem.solution();
    Tensor correction = preconditioned(basis.combined(vector_on(Device(), c128, y)(slice(0, krylov_steps))));
    for (Index j = krylov_steps; j < problem.size(); ++j) {
      correction += corrections_[j - krylov_steps] * (is_complex(residual.dtype()) ? Scalar(y[j]) : y[j].real());
    }
    if (kept_ > 0) corrections_.push_front(correction / linalg::norm(correction));
    if (corrections_.size() > kept_) corrections_.pop_back();
    return correction;
  }

 private:
  /// Returns whether all the columns were needed, and more are.
  static bool take_in(LeastSquares& problem, std::span<const Complex> columns, double goal) {
    while (!columns.empty()) {
      const Index length = problem.size() + 2;
      if (!problem.add(columns.first(length)) || problem.residual() <= goal) return false;
      columns = columns.subspan(length);
    }
    return true;
  }

  std::string_view operation_;
  const GmresOptions& options_;
  std::size_t kept_;
  Index growth_ = 1;
  std::deque<Tensor> corrections_;  ///< The latest first.
};

IterativeResult solve_in_cycles(std::string_view operation, const LinearOperator& a, const Tensor& b,
                                const GmresOptions& options, std::size_t corrections) {
  require_at_least(operation, "restart", options.restart, 1);
  if (b.device().kind() != DeviceKind::cpu) {
    log(LogLevel::debug, "{}: the least-squares problem of each cycle is solved on the host", operation);
  }
  const IterativeOptions common{.x0 = options.x0,
                                .rtol = options.rtol,
                                .max_iterations = options.max_iterations,
                                .preconditioner = options.preconditioner,
                                .progress = options.progress,
                                .check_every = options.check_every};
  Cycles cycles(operation, options, corrections);
  return iterate({operation, a, b, common}, [&](Round& round) { return cycles.run(round); });
}

}  // namespace

IterativeResult gmres(const LinearOperator& a, const Tensor& b, const GmresOptions& options) {
  return solve_in_cycles("sparse.gmres", a, b, options, 0);
}

IterativeResult lgmres(const LinearOperator& a, const Tensor& b, const GmresOptions& options) {
  return solve_in_cycles("sparse.lgmres", a, b, options, lgmres_corrections);
}

}  // namespace numcore::sparse

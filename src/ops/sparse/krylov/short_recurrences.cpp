// The solvers that keep a fixed number of vectors. Their letters are those of Barrett et al., Templates for the
// Solution of Linear Systems (1994). Preconditioning is from the right, so `r` is always the system's own residual.

#include <cmath>

#include "numcore/create.hpp"
#include "numcore/linalg.hpp"
#include "numcore/operators.hpp"
#include "numcore/sparse/preconditioners.hpp"
#include "ops/apply.hpp"
#include "ops/sparse/krylov/recurrence.hpp"
#include "ops/sparse/krylov/rounds.hpp"
#include "ops/sparse/linear_operator.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {
namespace {

/// A power of two for the matrix, with which the squares of its products stay in range. It is 1 unless they might not.
double scale_for_squares(const Round& round) {
  constexpr int safe_exponent = 24;
  const Tensor& r = round.residual();
  const Tensor z = round.preconditioner() ? round.multiply(*round.preconditioner(), r) : r;
  const auto gain = linalg::norm(round.multiply(z)).item<double>();
  return std::isnormal(gain) && std::abs(std::ilogb(gain)) > safe_exponent ? std::ldexp(1, -std::ilogb(gain)) : 1;
}

/// One round of such a method, for the matrix times `scale`.
class Iteration : public Recurrence {
 public:
  explicit Iteration(Round& round, double scale = 1)
      : Recurrence(round.residual(), round.goal()), round_(round), scale_(scale), next_look_(round.next_look()) {}

  /// That for the matrix itself.
  [[nodiscard]] Tensor solution(const Vector& x) const { return scaled(x.elements(), scale_); }

  [[nodiscard]] Vector shadow() { return {*this, round_.shadow()}; }
  [[nodiscard]] Vector residual() { return {*this, round_.residual()}; }
  [[nodiscard]] Vector zeros() { return {*this, zeros_like(round_.residual())}; }
  [[nodiscard]] Vector copy_of(const Vector& x) { return {*this, x.elements().clone()}; }

  [[nodiscard]] Vector multiply(const Vector& x) { return {*this, scaled(round_.multiply(x.elements()), scale_)}; }
  [[nodiscard]] Vector multiply_adjoint(const LinearOperator& adjoint, const Vector& x) {
    return {*this, scaled(round_.multiply(adjoint, x.elements()), scale_)};
  }
  /// `x` itself if there is no operator.
  [[nodiscard]] Vector multiply(const std::optional<LinearOperator>& a, const Vector& x) {
    return a ? Vector(*this, round_.multiply(*a, x.elements())) : x;
  }
  [[nodiscard]] bool is_preconditioned() const { return round_.preconditioner().has_value(); }
  [[nodiscard]] Vector precondition(const Vector& x) { return multiply(round_.preconditioner(), x); }

  /// Counts an iteration, after which the residual has this square.
  void advance(const Number& squares) {
    count_iteration();
    observe(squares);
  }

  /// Whether to queue another iteration.
  bool goes_on() {
    if (queued_++ < next_look_) return true;
    const Status status = look();
    if (!round_.report({round_.progress().iterations + status.iterations, status.residual})) return false;
    next_look_ = round_.next_look();
    return !status.has_halted;
  }

 private:
  Round& round_;
  double scale_;
  std::int64_t queued_ = 0;
  std::int64_t next_look_;
};

/// Hestenes and Stiefel (1952).
Tensor conjugate_gradients(Round& round) {
  Iteration it(round);
  const Vector x = it.zeros();
  const Vector r = it.residual();
  const Vector p = it.zeros();
  Number squares = r.dot(r);
  Number last_rho = it.one();
  while (it.goes_on()) {
    const Vector z = it.precondition(r);
    const Number rho = it.is_preconditioned() ? r.dot(z) : squares;
    p.assign(z + rho / last_rho * p);
    const Vector q = it.multiply(p);
    const Number alpha = rho / p.dot(q);
    x += alpha * p;
    r -= alpha * q;
    squares = r.dot(r);
    it.advance(squares);
    last_rho = rho;
  }
  return it.solution(x);
}

/// Paige and Saunders (1975). Their estimate is in the preconditioner's norm, so `r` has a recurrence of its own.
///
/// Past the least-squares solution of a singular system, rounding makes `x` grow without bound, so the first round ends
/// there. Later ones go on, since the matrix may be only ill-conditioned.
Tensor minimum_residual(Round& round) {
  Iteration it(round, scale_for_squares(round));
  const Vector x = it.zeros();
  const Vector r = it.residual();
  const Vector v = it.zeros();
  // The Lanczos vectors, before they are preconditioned and scaled, and the directions that `x` moves in.
  Vector u = it.copy_of(r);
  Vector last_u = it.zeros();
  Vector w = it.zeros();
  Vector last_w = it.zeros();
  Vector z = it.precondition(u);
  Number beta = u.dot(z).root();
  Number last_beta = it.one();
  // The QR factorisation of the tridiagonal matrix.
  Number cosine = it.zero() - it.one();
  Number sine = it.zero();
  Number delta_bar = it.zero();
  Number epsilon = it.zero();
  Number phi_bar = beta;
  while (it.goes_on()) {
    v.assign(it.one() / beta * z);
    const Vector y = it.multiply(v);
    last_u.assign(y - beta / last_beta * last_u);
    const Number alpha = v.dot(last_u).real();
    last_u -= alpha / beta * u;
    std::swap(u, last_u);
    z = it.precondition(u);
    last_beta = std::exchange(beta, u.dot(z).root());

    const Number delta = cosine * delta_bar + sine * alpha;
    const Number gamma_bar = sine * delta_bar - cosine * alpha;
    const Number last_epsilon = std::exchange(epsilon, sine * beta);
    delta_bar = it.zero() - cosine * beta;
    // The left side is about `norm(a @ r) / norm(r)`, and the sum on the right about `norm(a)`.
    if (round.is_first()) {
      it.halt_if_at_most(gamma_bar.abs() + delta_bar.abs(), it.negligible() * (delta.abs() + alpha.abs() + beta));
    }
    const Number inverse_gamma = it.one() / (gamma_bar * gamma_bar + beta * beta).root();
    cosine = gamma_bar * inverse_gamma;
    sine = beta * inverse_gamma;
    const Number phi = cosine * phi_bar;
    phi_bar = sine * phi_bar;

    const Combination next_w = inverse_gamma * v - delta * inverse_gamma * w - last_epsilon * inverse_gamma * last_w;
    const Combination next_r = sine * sine * r - phi * inverse_gamma * u;
    last_w.assign(next_w);
    std::swap(w, last_w);
    x += phi * w;
    r.assign(next_r);
    it.advance(r.dot(r));
  }
  return it.solution(x);
}

/// Van der Vorst (1992). It may end halfway through an iteration.
Tensor stabilized_biconjugate_gradients(Round& round) {
  Iteration it(round, scale_for_squares(round));
  const Vector x = it.zeros();
  const Vector r = it.residual();
  const Vector shadow = it.shadow();
  const Vector p = it.copy_of(r);
  Number rho = shadow.dot(r);
  while (it.goes_on()) {
    const Vector p_hat = it.precondition(p);
    const Vector v = it.multiply(p_hat);
    const Number alpha = rho / shadow.dot(v);
    x += alpha * p_hat;
    r -= alpha * v;
    it.advance(r.dot(r));

    const Vector s_hat = it.precondition(r);
    const Vector t = it.multiply(s_hat);
    const Number omega = t.dot(r) / t.dot(t);
    x += omega * s_hat;
    r -= omega * t;
    const Number next_rho = shadow.dot(r);
    it.observe(r.dot(r));
    const Number beta_omega = next_rho / rho * alpha;
    p.assign(r + beta_omega / omega * p - beta_omega * v);
    rho = next_rho;
  }
  return it.solution(x);
}

/// Sonneveld (1989).
Tensor squared_conjugate_gradients(Round& round) {
  Iteration it(round);
  const Vector x = it.zeros();
  const Vector r = it.residual();
  const Vector shadow = it.shadow();
  const Vector p = it.zeros();
  const Vector q = it.zeros();
  const Vector u = it.zeros();
  Number rho = shadow.dot(r);
  Number last_rho = it.one();
  while (it.goes_on()) {
    const Number beta = rho / last_rho;
    const Number beta_squared = beta * beta;
    u.assign(r + beta * q);
    p.assign(u + beta * q + beta_squared * p);
    const Vector v = it.multiply(it.precondition(p));
    const Number alpha = rho / shadow.dot(v);
    q.assign(u - alpha * v);
    u += q;
    const Vector u_hat = it.precondition(u);
    const Vector q_hat = it.multiply(u_hat);
    x += alpha * u_hat;
    r -= alpha * q_hat;
    last_rho = std::exchange(rho, shadow.dot(r));
    it.advance(r.dot(r));
  }
  return it.solution(x);
}

struct Adjoints {
  LinearOperator a;
  std::optional<LinearOperator> preconditioner;
};

/// Freund and Nachtigal (1994), with no look-ahead: after a breakdown, the next round starts afresh.
Tensor quasi_minimal_residual(Round& round, const Adjoints& adjoints) {
  Iteration it(round, scale_for_squares(round));
  const Vector x = it.zeros();
  const Vector r = it.residual();
  const Vector v = it.copy_of(r);
  const Vector w = it.shadow();
  const Vector p = it.zeros();
  const Vector q = it.zeros();
  const Vector d = it.zeros();
  const Vector s = it.zeros();
  // `v` and `w` are kept unscaled, with the lengths `rho` and `xi`.
  Number overlap = w.dot(v);
  const Number squares_of_shadow = w.dot(w);
  Number rho = v.dot(v).root();
  Number xi = squares_of_shadow.root();
  Number epsilon = it.one();
  Number gamma = it.one();
  Number theta = it.zero();
  Number eta = it.zero() - it.one();
  // The length of `r` is at most `tau` times the root of `terms`, unless rounding has stalled its recurrence.
  Number tau = rho;
  Number terms = it.one();
  while (it.goes_on()) {
    const Number delta = overlap / rho / xi;
    const Combination next_p = it.one() / rho * v - xi * delta / epsilon * p;
    const Combination next_q = it.one() / xi * w - (rho * delta / epsilon).conj() * q;
    p.assign(next_p);
    q.assign(next_q);
    const Vector p_hat = it.precondition(p);
    const Vector forward = it.multiply(p_hat);
    const Vector backward = it.multiply(adjoints.preconditioner, it.multiply_adjoint(adjoints.a, q));
    epsilon = q.dot(forward);
    const Number beta = epsilon / delta;
    const Combination next_v = forward - beta / rho * v;
    const Combination next_w = backward - beta.conj() / xi * w;
    v.assign(next_v);
    w.assign(next_w);
    overlap = w.dot(v);
    const Number squares_of_w = w.dot(w);
    const Number last_rho = std::exchange(rho, v.dot(v).root());
    xi = squares_of_w.root();

    const Number last_theta = std::exchange(theta, rho / (gamma * beta.abs()));
    const Number last_gamma = std::exchange(gamma, it.one() / (it.one() + theta * theta).root());
    const Number ratio = gamma / last_gamma;
    eta = it.zero() - eta * ratio * ratio * (last_rho / beta);
    const Number decay = last_theta * gamma * (last_theta * gamma);
    tau = tau * theta * gamma;
    terms = terms + it.one();
    d.assign(eta * p_hat + decay * d);
    s.assign(eta * forward + decay * s);
    x += d;
    r -= s;
    const Number squares = r.dot(r);
    it.advance(terms * tau * tau);
    it.observe(squares);
  }
  return it.solution(x);
}

/// Adds the preconditioned residual, again and again.
Tensor stationary(Round& round) {
  Iteration it(round);
  const Vector x = it.zeros();
  const Vector r = it.residual();
  while (it.goes_on()) {
    const Vector z = it.precondition(r);
    const Vector q = it.multiply(z);
    x += z;
    r -= q;
    it.advance(r.dot(r));
  }
  return it.solution(x);
}

IterativeResult iterate_with(const Problem& problem, Tensor (*method)(Round&)) {
  return iterate(problem, [method](Round& round) { return method(round); });
}

IterativeResult sweep(std::string_view operation, const LinearOperator& a, const Tensor& b,
                      const IterativeOptions& options) {
  return iterate_with({.operation = operation, .a = a, .b = b, .options = options, .trusts_last_iterate = true},
                      stationary);
}

void require_splitting(std::string_view operation, const Matrix& a) {
  require_square(operation, a.shape());
  require_untraced(operation);
  static_cast<void>(nonzero_diagonal(operation, a));
}

}  // namespace

IterativeResult cg(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  return iterate_with({.operation = "sparse.cg", .a = a, .b = b, .options = options, .trusts_last_iterate = true},
                      conjugate_gradients);
}

IterativeResult minres(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  return iterate_with({"sparse.minres", a, b, options}, minimum_residual);
}

IterativeResult bicgstab(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  return iterate_with({"sparse.bicgstab", a, b, options}, stabilized_biconjugate_gradients);
}

IterativeResult cgs(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  return iterate_with({"sparse.cgs", a, b, options}, squared_conjugate_gradients);
}

IterativeResult qmr(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  constexpr std::string_view operation = "sparse.qmr";
  require_untraced(operation);
  Adjoints adjoints{adjoint_for(operation, a), std::nullopt};
  if (options.preconditioner) adjoints.preconditioner = adjoint_for(operation, *options.preconditioner);
  return iterate({operation, a, b, options}, [&](Round& round) { return quasi_minimal_residual(round, adjoints); });
}

IterativeResult jacobi(const Matrix& a, const Tensor& b, const IterativeOptions& options) {
  constexpr std::string_view operation = "sparse.jacobi";
  IterativeOptions split = options;
  if (!split.preconditioner) {
    require_splitting(operation, a);
    split.preconditioner = diagonal_preconditioner(a);
  }
  return sweep(operation, a, b, split);
}

IterativeResult sor(const Matrix& a, const Tensor& b, double omega, const IterativeOptions& options) {
  constexpr std::string_view operation = "sparse.sor";
  if (!(omega > 0 && omega < 2)) fail(ErrorKind::value, "{}: omega must be between 0 and 2, not {}", operation, omega);
  if (options.preconditioner) fail(ErrorKind::value, "{}: it takes no preconditioner", operation);
  require_splitting(operation, a);
  const Tensor relaxed = where(row_of_each(a) == column_of_each(a), a.values() / omega, a.values());
  IterativeOptions split = options;
  split.preconditioner = triangular(a.with_values(relaxed), {.lower = true});
  return sweep(operation, a, b, split);
}

}  // namespace numcore::sparse

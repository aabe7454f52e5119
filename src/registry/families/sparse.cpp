// The names of sparse.hpp.

#include "numcore/sparse.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
sparse::Matrix Arguments::next() {
  return next_exactly<sparse::Matrix>("a sparse matrix, such as sparse.from_dense(x)");
}

template <>
sparse::LinearOperator Arguments::next() {
  const Value& value = take();
  if (const auto* a = value.get_if<sparse::LinearOperator>()) return *a;
  if (const auto* a = value.get_if<sparse::Matrix>()) return *a;
  if (const auto* a = value.get_if<sparse::Factorization>()) return *a;
  if (const auto* a = value.get_if<Tensor>()) return *a;
  refuse(value, "a matrix, a factorisation or a preconditioner");
}

template <>
sparse::PruneOptions Arguments::next() {
  return {.tol = next<double>()};
}

template <>
sparse::SumOptions Arguments::next() {
  return {.axis = next_optional<Int>()};
}

template <>
sparse::NormOptions Arguments::next() {
  return {.ord = next_optional<double>(), .axis = next_optional<Int>()};
}

template <>
sparse::LuOptions Arguments::next() {
  return {.pivot_threshold = next<double>(), .refinements = next<Int>()};
}

template <>
sparse::TriangularOptions Arguments::next() {
  return {.lower = next<bool>(), .unit_diagonal = next<bool>()};
}

template <>
sparse::IterativeOptions Arguments::next() {
  return {.x0 = next_optional<Tensor>(),
          .rtol = next<double>(),
          .max_iterations = next_optional<Int>(),
          .preconditioner = next_optional<sparse::LinearOperator>()};
}

template <>
sparse::GmresOptions Arguments::next() {
  const auto common = next<sparse::IterativeOptions>();
  return {.x0 = common.x0,
          .rtol = common.rtol,
          .max_iterations = common.max_iterations,
          .preconditioner = common.preconditioner,
          .restart = next<Int>(),
          .adaptive = next<bool>()};
}

template <>
sparse::IluOptions Arguments::next() {
  return {.level = next<Int>()};
}

template <>
sparse::AmgOptions Arguments::next() {
  return {.strength = next<double>(), .sweeps = next<Int>()};
}

template <>
sparse::SvdsOptions Arguments::next() {
  return {.tol = next<double>(), .subspace = next_optional<Int>(), .max_restarts = next_optional<Int>()};
}

namespace {

using sparse::LinearOperator;
using sparse::Matrix;

List listed(const sparse::IterativeResult& result) {
  return {result.x, result.converged, result.iterations, result.residual};
}

template <class Operator, class Options, auto Solver>
List solved_by(const Operator& a, const Tensor& b, const Options& options) {
  return listed(Solver(a, b, options));
}

template <auto Solver, class Options = sparse::IterativeOptions>
constexpr auto krylov = solved_by<LinearOperator, Options, Solver>;

List over_relaxed(const Matrix& a, const Tensor& b, double omega, const sparse::IterativeOptions& options) {
  return listed(sparse::sor(a, b, omega, options));
}

Tensor solve_by_matrix_or_factors(Arguments& arguments) {
  if (const auto* factors = arguments.peek().get_if<sparse::Factorization>()) {
    static_cast<void>(arguments.take());
    return sparse::solve(*factors, arguments.next<Tensor>());
  }
  const auto a = arguments.next<Matrix>();
  return sparse::solve(a, arguments.next<Tensor>());
}

List equilibrated(const Matrix& a) {
  const auto [scaled, rows, columns] = sparse::equilibrate(a);
  return {scaled, rows, columns};
}

/// SciPy's names for the ends of a real spectrum differ from those for a complex one.
template <bool IsHermitian>
Tensors eigenpairs(Arguments& arguments) {
  using enum sparse::Which;
  const auto a = arguments.next<LinearOperator>();
  const auto k = arguments.next<Int>();
  const auto which = arguments.next_choice<sparse::Which>({{"LM", largest_magnitude},
                                                           {IsHermitian ? "LA" : "LR", largest_real},
                                                           {IsHermitian ? "SA" : "SR", smallest_real}});
  const auto limits = arguments.next<sparse::SvdsOptions>();
  const auto [values, vectors] = (IsHermitian ? sparse::eigsh : sparse::eigs)(
      a, k, {.which = which, .tol = limits.tol, .subspace = limits.subspace, .max_restarts = limits.max_restarts});
  return {values, vectors};
}

Tensors singular_triplets(const LinearOperator& a, Int k, const sparse::SvdsOptions& options) {
  const auto [u, s, vh] = sparse::svds(a, k, options);
  return {u, s, vh};
}

Tensor dense_of(Arguments& arguments) {
  if (const auto* w = arguments.peek().get_if<sparse::PrunedMatrix>()) return sparse::to_dense(*w);
  return sparse::to_dense(arguments.next<sparse::Matrix>());
}

void add_matrices(Family& family) {
  family.add("sparse.from_coo(rows, cols, values, shape)", sparse::from_coo);
  family.add("sparse.from_csr(indptr, indices, values, shape)", sparse::from_csr);
  family.add("sparse.from_dense(x)", sparse::from_dense);
  family.add("sparse.to_dense(a)", dense_of);
  family.add("sparse.to_csr(a)", sparse::to_csr);
  family.add("sparse.to_csc(a)", sparse::to_csc);
  family.add("sparse.to_coo(a)", sparse::to_coo);
  family.add("sparse.transpose(a)", sparse::transpose);
  family.add("sparse.conj(a)", sparse::conj);
  family.add("sparse.astype(a, dtype)", sparse::astype);
  family.add("sparse.nnz(a)", sparse::nnz);
  family.add("sparse.prune(a, tol=0)", sparse::prune);
  family.add("sparse.add(a, b)", sparse::add);
  family.add("sparse.subtract(a, b)", sparse::subtract);
  family.add("sparse.multiply(a, b)", sparse::multiply);
  family.add("sparse.divide(a, b)", sparse::divide);
  family.add("sparse.scale(a, s)", sparse::scale);
  family.add("sparse.sum(a, axis=None)", sparse::sum);
  family.add("sparse.diagonal(a)", sparse::diagonal);
  family.add("sparse.norm(a, ord=None, axis=None)", sparse::norm, "for a matrix's 2-norm, as sparse.svds");
  family.add("sparse.equilibrate(a)", equilibrated);
}

void add_direct_solvers(Family& family) {
  constexpr std::string_view factoring = "the factorisation";
  constexpr std::string_view scheduling = "sorting the rows into levels";
  family.add("sparse.solve(a, b)", solve_by_matrix_or_factors, "the factorisation, unless one is given");
  family.add("sparse.lstsq(a, b)", sparse::lstsq, factoring);
  family.add("sparse.solve_triangular(a, b, lower=False, unit_diagonal=False)", sparse::solve_triangular, scheduling);
  family.add("sparse.lu(a, pivot_threshold=0.01, refinements=1)", sparse::lu, factoring);
  family.add("sparse.qr(a)", sparse::qr, factoring);
  family.add("sparse.cholesky(a)", sparse::cholesky, factoring);
  family.add("sparse.triangular(a, lower=False, unit_diagonal=False)", sparse::triangular, scheduling);
  family.add("sparse.colamd(a)", sparse::colamd, "the ordering");
  family.add("sparse.structural_rank(a)", sparse::structural_rank, "the matching");
}

void add_iterative_solvers(Family& family) {
#define NUMCORE_LIMITS "x0=None, rtol=1e-8, max_iterations=None, preconditioner=None"
  constexpr std::string_view least_squares = "each cycle's small least-squares problem";
  family.add("sparse.cg(a, b, " NUMCORE_LIMITS ")", krylov<sparse::cg>);
  family.add("sparse.minres(a, b, " NUMCORE_LIMITS ")", krylov<sparse::minres>);
  family.add("sparse.bicgstab(a, b, " NUMCORE_LIMITS ")", krylov<sparse::bicgstab>);
  family.add("sparse.cgs(a, b, " NUMCORE_LIMITS ")", krylov<sparse::cgs>);
  family.add("sparse.qmr(a, b, " NUMCORE_LIMITS ")", krylov<sparse::qmr>, "transposing a preconditioner's factors");
  family.add("sparse.gmres(a, b, " NUMCORE_LIMITS ", restart=30, adaptive=False)",
             krylov<sparse::gmres, sparse::GmresOptions>, least_squares);
  family.add("sparse.lgmres(a, b, " NUMCORE_LIMITS ", restart=30, adaptive=False)",
             krylov<sparse::lgmres, sparse::GmresOptions>, least_squares);
  family.add("sparse.jacobi(a, b, " NUMCORE_LIMITS ")", solved_by<Matrix, sparse::IterativeOptions, sparse::jacobi>);
  family.add("sparse.sor(a, b, omega, " NUMCORE_LIMITS ")", over_relaxed, "sorting the rows into levels");
#undef NUMCORE_LIMITS
  family.add("sparse.diagonal_preconditioner(a)", sparse::diagonal_preconditioner);
  family.add("sparse.ilu(a, level=0)", sparse::ilu, "the factorisation");
  family.add("sparse.ic0(a)", sparse::ic0, "the factorisation");
  family.add("sparse.amg(a, strength=0.25, sweeps=2)", sparse::amg, "building the levels");
}

}  // namespace

void add_sparse(Family family) {
  add_matrices(family);
  add_direct_solvers(family);
  add_iterative_solvers(family);
  constexpr std::string_view projection = "the small projected problem";
  family.add("sparse.eigsh(a, k, which='LM', tol=0, subspace=None, max_restarts=None)", eigenpairs<true>, projection);
  family.add("sparse.eigs(a, k, which='LM', tol=0, subspace=None, max_restarts=None)", eigenpairs<false>, projection);
  family.add("sparse.svds(a, k, tol=0, subspace=None, max_restarts=None)", singular_triplets, projection);
}

}  // namespace numcore::registry

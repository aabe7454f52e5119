// The names of linalg.hpp.

#include "numcore/linalg.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

using namespace linalg;

template <>
QrOptions Arguments::next() {
  return {.mode = next_choice<QrMode>({{"reduced", QrMode::reduced}, {"complete", QrMode::complete}})};
}

template <>
SvdOptions Arguments::next() {
  return {.full_matrices = next<bool>()};
}

template <>
SolveTriangularOptions Arguments::next() {
  return {.lower = next<bool>(), .unit_diagonal = next<bool>()};
}

template <>
CutoffOptions Arguments::next() {
  return {.rcond = next_optional<double>()};
}

template <>
LuSolveOptions Arguments::next() {
  return {.adjoint = next<bool>()};
}

template <>
LuFactorization Arguments::next() {
  const Value& given = peek();
  const Tensors parts = next_is_list() ? next<Tensors>() : (static_cast<void>(take()), Tensors());
  if (parts.size() != 2) refuse(given, "what linalg.lu_factor gives");
  return {parts[0], parts[1]};
}

template <>
NormOrder Arguments::next() {
  if (peek().get_if<std::string>() == nullptr) return AnyReal(next<double>());
  return next_choice<MatrixNorm>({{"fro", MatrixNorm::frobenius}, {"nuc", MatrixNorm::nuclear}});
}

template <>
NormOptions Arguments::next() {
  return {.ord = next_optional<NormOrder>(), .axis = next<Axes>(), .keepdims = next<bool>()};
}

template <>
CondOptions Arguments::next() {
  return {.p = next_optional<NormOrder>().value_or(CondOptions().p)};
}

template <>
TuckerOptions Arguments::next() {
  return {.max_iterations = next<Int>(), .tol = next_optional<double>()};
}

template <>
CpOptions Arguments::next() {
  return {.max_iterations = next<Int>(), .tol = next<double>(), .restarts = next<Int>(), .seed = next<std::uint64_t>()};
}

template <>
TensorTrainOptions Arguments::next() {
  return {.tol = next<double>()};
}

namespace {

Tensors head_and_rest(const Tensor& head, Tensors rest) {
  rest.insert(rest.begin(), head);
  return rest;
}

Tensors members_of(const LuResult& f) { return {f.p, f.l, f.u}; }
Tensors members_of(const LuFactorization& f) { return {f.factors, f.order}; }
Tensors members_of(const QrResult& f) { return {f.q, f.r}; }
Tensors members_of(const SvdResult& f) { return {f.u, f.s, f.vh}; }
Tensors members_of(const PolarResult& f) { return {f.u, f.p}; }
Tensors members_of(const EigenResult& f) { return {f.values, f.vectors}; }
Tensors members_of(const HessenbergResult& f) { return {f.h, f.q}; }
Tensors members_of(const SchurResult& f) { return {f.t, f.z}; }
Tensors members_of(const QzResult& f) { return {f.aa, f.bb, f.q, f.z}; }
Tensors members_of(const SlogdetResult& f) { return {f.sign, f.logabsdet}; }
Tensors members_of(const TuckerResult& f) { return head_and_rest(f.core, f.factors); }
Tensors members_of(const CpResult& f) { return head_and_rest(f.weights, f.factors); }
Tensors members_of(const TensorTrainResult& f) { return f.cores; }

/// `Function`, with the members of its result as a list.
template <auto Function>
struct Listed;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Listed<Function> {
  static Tensors call(Parameters... arguments) { return members_of(Function(arguments...)); }
};

template <auto Function>
constexpr auto listed = &Listed<Function>::call;

}  // namespace

void add_linalg(Family family) {
  family.add("linalg.lu(a)", listed<lu>);
  family.add("linalg.lu_factor(a)", listed<lu_factor>);
  family.add("linalg.cholesky(a)", cholesky);
  family.add("linalg.qr(a, mode='reduced')", listed<qr>);
  family.add("linalg.svd(a, full_matrices=True)", listed<svd>);
  family.add("linalg.svdvals(a)", svdvals);
  family.add("linalg.polar(a)", listed<polar>);
  family.add("linalg.eigh(a)", listed<eigh>);
  family.add("linalg.eigvalsh(a)", eigvalsh);

  constexpr std::string_view all_of_it = "the whole computation";
  family.add("linalg.eig(a)", listed<eig>, all_of_it);
  family.add("linalg.eigvals(a)", eigvals, all_of_it);
  family.add("linalg.generalized_eigvals(a, b)", generalized_eigvals, all_of_it);
  family.add("linalg.hessenberg(a)", listed<hessenberg>, all_of_it);
  family.add("linalg.schur(a)", listed<schur>, all_of_it);
  family.add("linalg.rsf2csf(t, z)", listed<rsf2csf>, all_of_it);
  family.add("linalg.qz(a, b)", listed<qz>, all_of_it);

  family.add("linalg.solve(a, b)", solve);
  family.add("linalg.solve_triangular(a, b, lower=False, unit_diagonal=False)", solve_triangular);
  family.add("linalg.lu_solve(f, b, adjoint=False)", lu_solve);
  family.add("linalg.cho_solve(l, b)", cho_solve);
  family.add("linalg.solve_banded(lower, upper, ab, b)", solve_banded, all_of_it);
  family.add("linalg.lstsq(a, b, rcond=None)", lstsq);
  family.add("linalg.inv(a)", inv);
  family.add("linalg.pinv(a, rcond=None)", pinv);

  family.add("linalg.det(a)", det);
  family.add("linalg.slogdet(a)", listed<slogdet>);
  family.add("linalg.trace(a)", trace);
  family.add("linalg.matrix_rank(a, rcond=None)", matrix_rank);
  family.add("linalg.cond(a, p=None)", cond);
  family.add("linalg.norm(x, ord=None, axis=None, keepdims=False)", linalg::norm);

  family.add("linalg.matrix_power(a, n)", matrix_power);
  family.add("linalg.expm(a)", expm);
  family.add("linalg.logm(a)", logm, all_of_it);
  family.add("linalg.sqrtm(a)", sqrtm, all_of_it);
  family.add("linalg.signm(a)", signm, all_of_it);
  family.add("linalg.fractional_matrix_power(a, t)", fractional_matrix_power, "the power of the fraction of t");

  family.add("linalg.mode_product(x, m, axis)", mode_product);
  family.add("linalg.hosvd(x, ranks)", listed<hosvd>);
  family.add("linalg.tucker(x, ranks, max_iterations=100, tol=None)", listed<tucker>);
  family.add("linalg.cp(x, rank, max_iterations=500, tol=1e-6, restarts=3, seed=0)", listed<cp>);
  family.add("linalg.tensor_train(x, max_rank, tol=0)", listed<tensor_train>);
}

}  // namespace numcore::registry

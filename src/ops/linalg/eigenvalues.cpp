// The eigenproblems of matrices that need not be Hermitian.

#include "ops/linalg/host.hpp"
#include "ops/schur/forms.hpp"

namespace numcore::linalg {
namespace {

using schur::Forms;

HostJob::Result matrix_like(const Tensor& a, DType dtype) { return {{rows_of(a), rows_of(a)}, dtype}; }
HostJob::Result matrix_like(const Tensor& a) { return matrix_like(a, a.dtype()); }
HostJob::Result values_like(const Tensor& a) { return {{rows_of(a)}, complex_type(a.dtype())}; }

/// Two square matrices of one order, in their working type.
Tensors pair_of(std::string_view operation, const Tensor& a, const Tensor& b) {
  require_square(operation, a);
  require_square(operation, b);
  if (rows_of(a) != rows_of(b)) {
    fail(ErrorKind::shape, "{}: the matrices differ in order: {} and {}", operation, a.shape(), b.shape());
  }
  const DType dtype = working_type(operation, a, b);
  return {in_dtype(operation, a, dtype), in_dtype(operation, b, dtype)};
}

template <class T>
void set_form(const Member& member, const schur::Pencil<T>& form) {
  member.set(0, form.a);
  member.set(1, form.q);
}

}  // namespace

EigenResult eig(const Tensor& a) {
  constexpr std::string_view operation = "linalg.eig";
  const Tensor x = square_matrices(operation, a);
  const HostJob job{operation, {x}, {values_like(x), matrix_like(x, complex_type(x.dtype()))}};
  const Tensors results = on_host_by_type(job, []<class T>(const Member& member, T) {
    Matrix<Complex> vectors;
    member.set(0, Forms<T>::eigenvalues(member.finite_input<T>(0), &vectors));
    member.set(1, vectors);
  });
  return {results[0], results[1]};
}

Tensor eigvals(const Tensor& a) {
  constexpr std::string_view operation = "linalg.eigvals";
  const Tensor x = square_matrices(operation, a);
  const auto work = []<class T>(const Member& member, T) {
    member.set(0, Forms<T>::eigenvalues(member.finite_input<T>(0), nullptr));
  };
  return on_host_by_type({operation, {x}, {values_like(x)}}, work).front();
}

Tensor generalized_eigvals(const Tensor& a, const Tensor& b) {
  constexpr std::string_view operation = "linalg.generalized_eigvals";
  const Tensors pair = pair_of(operation, a, b);
  const auto work = []<class T>(const Member& member, T) {
    member.set(0, Forms<T>::generalized_eigenvalues(member.finite_input<T>(0), member.finite_input<T>(1)));
  };
  return on_host_by_type({operation, pair, {values_like(pair[0])}}, work).front();
}

HessenbergResult hessenberg(const Tensor& a) {
  constexpr std::string_view operation = "linalg.hessenberg";
  const Tensor x = square_matrices(operation, a);
  const auto work = []<class T>(const Member& member, T) {
    set_form(member, Forms<T>::hessenberg(member.finite_input<T>(0)));
  };
  const Tensors results = on_host_by_type({operation, {x}, {matrix_like(x), matrix_like(x)}}, work);
  return {results[0], results[1]};
}

SchurResult schur(const Tensor& a) {
  constexpr std::string_view operation = "linalg.schur";
  const Tensor x = square_matrices(operation, a);
  const auto work = []<class T>(const Member& member, T) {
    set_form(member, Forms<T>::schur(member.finite_input<T>(0)));
  };
  const Tensors results = on_host_by_type({operation, {x}, {matrix_like(x), matrix_like(x)}}, work);
  return {results[0], results[1]};
}

SchurResult rsf2csf(const Tensor& t, const Tensor& z) {
  constexpr std::string_view operation = "linalg.rsf2csf";
  const Tensors pair = pair_of(operation, t, z);
  const HostJob::Result result = matrix_like(t, complex_type(pair[0].dtype()));
  const Tensors results = on_host_by_type({operation, pair, {result, result}}, [&]<class T>(const Member& member, T) {
    const schur::Pencil<T> form{.a = member.finite_input<T>(0), .q = member.finite_input<T>(1)};
    const auto belongs = [&a = form.a](Index i, Index j) {
      return i <= j || a(i, j) == T{} || (i == j + 1 && (j == 0 || a(j, j - 1) == T{}));
    };
    if (!form.a.all_of(belongs)) {
      fail(ErrorKind::value, "{}: t must be upper triangular, but for 2 by 2 blocks on its diagonal", operation);
    }
    set_form(member, schur::split_blocks(form));
  });
  return {results[0], results[1]};
}

QzResult qz(const Tensor& a, const Tensor& b) {
  constexpr std::string_view operation = "linalg.qz";
  const Tensors pair = pair_of(operation, a, b);
  const HostJob job{operation, pair, std::vector(4, matrix_like(pair[0]))};
  const Tensors results = on_host_by_type(job, []<class T>(const Member& member, T) {
    const auto [aa, bb, q, z] = Forms<T>::qz(member.finite_input<T>(0), member.finite_input<T>(1));
    member.set(0, aa);
    member.set(1, bb);
    member.set(2, q);
    member.set(3, z);
  });
  return {results[0], results[1], results[2], results[3]};
}

}  // namespace numcore::linalg

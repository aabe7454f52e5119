// The functions of a matrix that go through its Schur form.

#include "ops/schur/functions.hpp"

#include <cmath>

#include "ops/linalg/host.hpp"

namespace numcore::linalg {
namespace {

using HostFunction = FunctionRef<Matrix<Complex>(const Matrix<Complex>&, schur::Field)>;

Tensor through_schur_form(std::string_view operation, const Tensor& a, HostFunction function,
                          HostJob::Threads threads = HostJob::Threads::all) {
  const Tensor x = square_matrices(operation, a);
  const schur::Field field{!is_complex(x.dtype()), epsilon_of(x.dtype())};
  const HostJob job{operation, {x}, {{{rows_of(x), rows_of(x)}, x.dtype()}}, threads};
  const auto work = [&](const Member& member) { member.set(0, function(member.finite_input<Complex>(0), field)); };
  return on_host(job, work).front();
}

Tensor power_of(std::string_view operation, const Tensor& a, double exponent) {
  return through_schur_form(operation, a, [&](const auto& x, auto field) { return schur::power(x, exponent, field); });
}

}  // namespace

Tensor logm(const Tensor& a) {
  return through_schur_form("linalg.logm", a, [](const auto& x, auto field) { return schur::logarithm(x, field); });
}

Tensor sqrtm(const Tensor& a) { return power_of("linalg.sqrtm", a, 0.5); }

Tensor fractional_matrix_power(const Tensor& a, double t) {
  constexpr std::string_view operation = "linalg.fractional_matrix_power";
  if (!(std::abs(t) < 0x1p63)) {
    fail(ErrorKind::value, "{}: the exponent must be finite and less than 2^63 in size, not {}", operation, t);
  }
  const Tensor x = square_matrices(operation, a);
  const auto whole = static_cast<Index>(t);
  const double fraction = t - static_cast<double>(whole);
  if (fraction == 0) return matrix_power(x, whole);
  const Tensor root = power_of(operation, x, fraction);
  return whole == 0 ? root : matmul(matrix_power(x, whole), root);
}

Tensor signm(const Tensor& a) {
  return through_schur_form("linalg.signm", a, [](const auto& x, schur::Field) { return schur::sign(x); });
}

Tensor funm(const Tensor& a, const ScalarFunction& f) {
  constexpr std::string_view operation = "linalg.funm";
  if (!f) fail(ErrorKind::value, "{}: the function is empty", operation);
  const auto function = [&](const auto& x, auto field) { return schur::function_of(x, f, field); };
  return through_schur_form(operation, a, function, HostJob::Threads::callers);
}

}  // namespace numcore::linalg

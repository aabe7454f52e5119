#include "numcore/poly.hpp"

#include <algorithm>

#include "numcore/create.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/linalg/host.hpp"
#include "ops/program.hpp"
#include "ops/schur/forms.hpp"

namespace numcore::poly {
namespace {

/// The steps of Horner's rule that share a pass over the elements.
constexpr std::int64_t steps_in_pass = 8;

void require_coefficients(std::string_view operation, const Tensor& c) {
  if (c.rank() == 1 && c.size() > 0) return;
  fail(ErrorKind::shape, "{}: coefficients are a vector of one or more, and the shape is {}", operation, c.shape());
}

DType result_type(std::string_view operation, const Tensor& a, const Tensor& b) {
  require_same_device(operation, a.device(), b.device());
  return inexact_type(promote_types(a.dtype(), b.dtype()));
}

/// Of the polynomial whose coefficients are the one column of `c`, the last of which is not zero.
template <class T>
schur::Matrix<schur::Complex> sorted_roots(const schur::Matrix<T>& c) {
  const std::int64_t degree = c.rows() - 1;
  auto companion = schur::Matrix<T>::tabulate(degree, degree, [&](std::int64_t i, std::int64_t j) {
    return i == 0 ? -c(degree - 1 - j, 0) / c(degree, 0) : T(i == j + 1 ? 1 : 0);
  });
  if (!schur::is_finite(c(degree, 0)) ||
      !companion.all_of([&](std::int64_t i, std::int64_t j) { return schur::is_finite(companion(i, j)); })) {
    fail(ErrorKind::linalg, "poly.polyroots: the coefficients, divided by the highest, are not finite");
  }
  auto roots = schur::Forms<T>::eigenvalues(std::move(companion), nullptr);
  std::ranges::sort(roots.column(0), {}, [](const schur::Complex& x) { return std::pair(x.real(), x.imag()); });
  return roots;
}

}  // namespace

Tensor polyval(const Tensor& x, const Tensor& c) {
  constexpr std::string_view operation = "poly.polyval";
  require_coefficients(operation, c);
  const DType dtype = result_type(operation, x, c);
  Tensor value = broadcast_to(c(-1), x.shape());
  if (c.size() == 1) return converted(operation, value, dtype);
  for (std::int64_t power = c.size() - 1; power > 0;) {
    Program program(operation, compute_type(dtype));
    const Program::Value point = program.input(x);
    Program::Value total = program.input(value);
    for (const std::int64_t last = std::max<std::int64_t>(power - steps_in_pass, 0); power > last; --power) {
      const Program::Value product = program.step(Function::multiply, {total, point});
      total = program.step(Function::add, {product, program.input(c(power - 1))});
    }
    value = program.run(total, power > 0 ? compute_type(dtype) : dtype);
  }
  return value;
}

Tensor polymul(const Tensor& a, const Tensor& b) {
  constexpr std::string_view operation = "poly.polymul";
  require_coefficients(operation, a);
  require_coefficients(operation, b);
  const DType dtype = result_type(operation, a, b);
  const Tensor longer = in_dtype(operation, a.size() < b.size() ? b : a, dtype);
  const Tensor shorter = in_dtype(operation, a.size() < b.size() ? a : b, dtype);
  const std::int64_t overhang = shorter.size() - 1;
  return matmul(sliding_window(pad(longer, {{overhang, overhang}}), shorter.size()), contiguous(flip(shorter)));
}

Tensor polyfromroots(const Tensor& roots) {
  constexpr std::string_view operation = "poly.polyfromroots";
  if (roots.rank() != 1) fail(ErrorKind::shape, "{}: takes a vector, and the shape is {}", operation, roots.shape());
  const DType dtype = inexact_type(roots.dtype());
  const Tensor r = in_dtype(operation, roots, compute_type(dtype));
  Tensor c = new_filled(operation, {1}, 1, r.dtype(), r.device());
  for (std::int64_t i = 0; i < r.size(); ++i) c = pad(c, {{1, 0}}) - pad(r(i) * c, {{0, 1}});
  return in_dtype(operation, c, dtype);
}

Tensor polyroots(const Tensor& c) {
  constexpr std::string_view operation = "poly.polyroots";
  require_coefficients(operation, c);
  require_untraced(operation);
  const std::vector<std::uint8_t> is_present = (c != 0).to_vector<std::uint8_t>();
  std::int64_t degree = c.size() - 1;
  while (degree > 0 && is_present[degree] == 0) --degree;
  const Tensor column = linalg::matrices(operation, linalg::as_column(c(slice(0, degree + 1))));
  const linalg::HostJob job{operation, {column}, {{{degree}, complex_type(column.dtype())}}};
  const auto work = []<class T>(const linalg::Member& member, T) { member.set(0, sorted_roots(member.input<T>(0))); };
  return linalg::on_host_by_type(job, work).front();
}

}  // namespace numcore::poly

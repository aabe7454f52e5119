// General eigenproblems, the roots of polynomials, and functions of matrices.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "support/plain_matrix.hpp"

namespace numcore::test {
namespace {

using Index = std::int64_t;
using Number = Plain::Number;

Plain jordan(Index order, Number value, Number coupling = 1) {
  return {order, order, [=](Index i, Index j) { return i == j ? value : i + 1 == j ? coupling : 0; }};
}

/// `h a h` for a fixed reflector.
Plain hidden(const Plain& a) {
  const Plain v = make_matrix(f64, a.rows(), 1);
  const Plain h = Plain::identity(a.rows()) - v.times(2 / (v.norm() * v.norm())) * v.adjoint();
  return h * a * h;
}

/// Each kind, and matrices on which plain shifts stall.
std::vector<Tensor> hard_matrices() {
  std::vector<Tensor> all;
  for (const DType dtype : linalg_dtypes()) {
    for (const Index order : {0, 1, 2, 3, 40}) all.push_back(make_matrix(dtype, order, order).as(dtype));
    for (const Kind kind : all_kinds) all.push_back(make_matrix(dtype, 11, 11, kind).as(dtype));
    for (const Index order : {2, 3, 4, 9}) {
      all.push_back(Plain(order, order, [=](Index i, Index j) { return i == (j + 1) % order ? 1 : 0; }).as(dtype));
      all.push_back(hidden(jordan(order, 0)).as(dtype));
      all.push_back(jordan(order, 2).adjoint().as(dtype));
    }
  }
  return all;
}

bool is_quasi_upper(const Tensor& t) {
  const Plain a = t;
  for (Index i = 2; i < a.rows(); ++i) {
    if (a(i, i - 1) != Number(0) && a(i - 1, i - 2) != Number(0)) return false;
  }
  return a.is_upper(is_complex(t.dtype()) ? 0 : 1);
}

/// By Taylor's series, after halving.
Plain exponential(const Plain& a) {
  if (a.norm() > 1) {
    const Plain root = exponential(a.times(0.5));
    return root * root;
  }
  Plain sum = Plain::identity(a.rows());
  for (int k = 24; k > 0; --k) sum = Plain::identity(a.rows()) + (a * sum).times(1.0L / k);
  return sum;
}

/// Normal, non-normal and defective, all with eigenvalues in the right half-plane.
std::vector<Tensor> tame_matrices() {
  std::vector<Tensor> all;
  for (const DType dtype : linalg_dtypes()) {
    all.push_back(make_definite(dtype, 9, Kind::clustered).as(dtype));
    all.push_back((make_matrix(dtype, 35, 35).times(0.2) + Plain::identity(35).times(2)).as(dtype));
    all.push_back(hidden(jordan(5, 2)).as(dtype));
    all.push_back(jordan(3, 0.5, 4).as(dtype));
  }
  return all;
}

}  // namespace

TEST_CASE("hessenberg, schur and rsf2csf are unitary similarities") {
  for (const Tensor& a : hard_matrices()) {
    INFO(a);
    const auto check = [&](const Plain& form, const Plain& q) {
      CHECK(error_ratio(q * form * q.adjoint(), a, a.dtype()) < ratio_limit);
      CHECK(unitary_ratio(q, a.dtype()) < ratio_limit);
    };
    const auto [h, q] = linalg::hessenberg(a);
    check(h, q);
    const auto [t, z] = linalg::schur(a);
    check(t, z);
    const auto [complex_t, complex_z] = linalg::rsf2csf(t, z);
    check(complex_t, complex_z);
    CHECK((Plain(h).is_upper(1) && is_quasi_upper(t) && Plain(complex_t).is_upper()));
  }
  CHECK_ERROR(value, "upper triangular", linalg::rsf2csf(ones({3, 3}), eye(3)));
}

TEST_CASE("eig gives vectors of length 1 with small residuals") {
  for (const Tensor& a : hard_matrices()) {
    INFO(a);
    const auto [w, v] = linalg::eig(a);
    const Plain residual = Plain(a) * v - Plain(v) * Plain::diagonal(w);
    CHECK(residual.norm() <= Plain(a).norm() * a.shape()[0] * ratio_limit * precision_of(a.dtype()));
    CHECK(all(abs(linalg::norm(v, {.axis = 0}) - 1) < 8 * precision_of(a.dtype())).item<bool>());
    CHECK(error_ratio(linalg::eigvals(a), w, a.dtype()) == 0);
  }
  CHECK(error_ratio(linalg::eigvals(jordan(6, 2).adjoint().as(f32)), full({6}, 2), f32) == 0);
  CHECK_ERROR(linalg, "matrix 1 of the batch is not finite", linalg::eig(stack({eye(2), eye(2) / 0})));
}

TEST_CASE("balancing keeps the eigenvalues of a badly scaled matrix") {
  const Plain a = make_definite(f32, 4, Kind::random);
  const Plain scaled(4, 4,
                     [&](Index i, Index j) { return a(i, j) * std::pow(1e10L, static_cast<long double>(i - j)); });
  CHECK(error_ratio(sort(real(linalg::eigvals(scaled.as(f32)))), tensor({1.25, 1.5, 1.75, 2.0}), f32) < ratio_limit);
}

TEST_CASE("qz takes any pair, and a singular b gives infinite eigenvalues") {
  for (const Tensor& a : hard_matrices()) {
    for (const Kind kind : {Kind::clustered, Kind::low_rank, Kind::zero}) {
      INFO(a, " and kind ", static_cast<int>(kind));
      const Tensor b = make_matrix(a.dtype(), a.shape()[0], a.shape()[0], kind).as(a.dtype());
      const auto [aa, bb, q, z] = linalg::qz(a, b);
      CHECK(error_ratio(Plain(q) * aa * Plain(z).adjoint(), a, a.dtype()) < ratio_limit);
      CHECK(error_ratio(Plain(q) * bb * Plain(z).adjoint(), b, a.dtype()) < ratio_limit);
      CHECK(std::max(unitary_ratio(q, a.dtype()), unitary_ratio(z, a.dtype())) < ratio_limit);
      CHECK((is_quasi_upper(aa) && Plain(bb).is_upper()));
    }
  }
  const Tensor w = sort(abs(linalg::generalized_eigvals(tensor({{2.0, 1}, {1, 4}}), tensor({{1.0, 0}, {0, 0}}))));
  CHECK(content(w) == Content{f32, {2}, {1.75, std::numeric_limits<double>::infinity()}});
  const Tensor turn = linalg::generalized_eigvals(tensor({{1, -3}, {3, 1}}), 2 * eye(2));
  CHECK(error_ratio(turn, Plain(2, 1, [](Index i, Index) { return Number(0.5, i == 0 ? 1.5 : -1.5); }), f32) < 1);
}

TEST_CASE("polyroots gives sorted roots, and drops trailing zeros") {
  CHECK(error_ratio(poly::polyroots(tensor({-6, 11, -6, 1, 0, 0})), tensor({1, 2, 3}), f32) < 1);
  const Plain pair(2, 1, [](Index i, Index) { return Number(0, i == 0 ? -2 : 2); });
  CHECK(error_ratio(poly::polyroots(tensor({4, 0, 1})), pair, f32) < 1);
  const Plain wide = poly::polyroots(tensor({1.0, -1e15, 1.0}));
  CHECK(std::abs(wide(0) * 1e15L - 1.0L) < 1e-6);
  CHECK(poly::polyroots(tensor({5})).shape() == Shape{0});
  CHECK_ERROR(shape, "one or more", poly::polyroots(ones({0})));
  CHECK_ERROR(linalg, "not finite", poly::polyroots(tensor({1, 0}) / 0));
}

TEST_CASE("functions of matrices hold for defective and non-normal ones") {
  for (const Tensor& a : tame_matrices()) {
    INFO(a);
    const DType dtype = a.dtype();
    const Plain want = exponential(a);
    CHECK(error_ratio(linalg::expm(a), want, dtype) < ratio_limit);
    CHECK(error_ratio(linalg::funm(a, [](std::complex<double> x) { return std::exp(x); }), want, dtype) < ratio_limit);
    const Plain logarithm = linalg::logm(a);
    CHECK(error_ratio(exponential(logarithm), a, dtype) < ratio_limit);
    CHECK(error_ratio(linalg::funm(a, [](std::complex<double> x) { return std::log(x); }), logarithm, dtype) <
          ratio_limit);
    const Plain root = linalg::sqrtm(a);
    CHECK(error_ratio(root * root, a, dtype) < ratio_limit);
    for (const double t : {-1.3, 0.25, 2.0, 2.75}) {
      CHECK(error_ratio(linalg::fractional_matrix_power(a, t), exponential(logarithm.times(t)), dtype) < ratio_limit);
    }
  }
  for (const Tensor& stiff : {tensor({{1.0, 1e30}, {0.0, 1.0}}), tensor({{1.0, 0.0}, {1.0, -1e8}})}) {
    CHECK(std::abs(linalg::expm(stiff)(0, 0).item<double>() / std::numbers::e - 1) < 4 * precision_of(f32));
  }
  const Tensor coupled = tensor({{0x1p-10, 1e6}, {0.0, 1.0}});
  const Tensor logarithm = linalg::funm(coupled, [](std::complex<double> x) { return std::log(x); });
  CHECK(error_ratio(logarithm, tensor({{-10.0, 1e7 / (1 - 0x1p-10)}, {0.0, 0.0}}) * std::numbers::ln2, f32) < 1);
}

TEST_CASE("signm separates the two half-planes") {
  const Plain t = tensor({{2, 1, 3}, {0, 2, 6}, {0, 0, -1}});
  const Plain sign = tensor({{3, 0, 2}, {0, 3, 12}, {0, 0, -3}});
  for (const DType dtype : linalg_dtypes()) {
    CHECK(error_ratio(linalg::signm(hidden(t).as(dtype)), hidden(sign.times(1.0L / 3)), dtype) < ratio_limit);
  }
  CHECK_ERROR(linalg, "imaginary axis", linalg::signm(tensor({{1, 5}, {-1, -1}})));
}

TEST_CASE("singular matrices have roots only where their zeros are not defective") {
  const Tensor semidefinite = make_definite(f32, 9, Kind::low_rank).as(f32);
  const Plain root = linalg::sqrtm(semidefinite);
  CHECK(error_ratio(root * root, semidefinite, f32) < ratio_limit);
  const Tensor projector = tensor({{0, 1, 2}, {0, 1, 2}, {0, 0, 0}});
  CHECK(error_ratio(linalg::fractional_matrix_power(projector, 0.3), projector, f32) < ratio_limit);
  const Tensor stochastic = broadcast_to(tensor({0.4375, 0.25, 0.1875, 0.125}), {4, 4});
  CHECK(error_ratio(linalg::sqrtm(stochastic), stochastic, f32) < 1);
  CHECK_ERROR(linalg, "singular", linalg::logm(tensor({{0, 1, 2}, {-1, 0, 3}, {-2, -3, 0}})));
  CHECK_ERROR(linalg, "singular", linalg::sqrtm(jordan(2, 0).as(f32)));
  CHECK_ERROR(linalg, "singular", linalg::logm(projector));
}

TEST_CASE("a real matrix with no real result says to cast it") {
  const Tensor a = tensor({{-4, 1}, {0, 9}});
  CHECK_ERROR(linalg, "cast it to a complex", linalg::sqrtm(a));
  CHECK_ERROR(linalg, "cast it to a complex", linalg::logm(a));
  CHECK_ERROR(linalg, "cast it to a complex", linalg::sqrtm(diag(tensor({1e8, -1.0}))));
  CHECK_ERROR(linalg, "cast it to a complex", linalg::funm(a, [](std::complex<double> x) { return std::sqrt(x); }));
  CHECK(Plain(linalg::sqrtm(astype(a, c64)))(0, 0) == Number(0, 2));
  CHECK_ERROR(linalg, "not analytic",
              linalg::funm(jordan(2, 0).as(c64), [](std::complex<double> x) { return std::sqrt(x); }));
}

}  // namespace numcore::test

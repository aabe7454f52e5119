// Solutions, inverses and the numbers that describe a matrix, and the gradients of linear algebra.

#include <cmath>
#include <limits>

#include "support/plain_matrix.hpp"

namespace numcore::test {
namespace {

using Index = std::int64_t;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The backward error of `x`, in epsilons and orders.
double residual_ratio(const Plain& a, const Plain& x, const Plain& b, DType dtype) {
  return static_cast<double>((a * x - b).norm() / (a.norm() * x.norm() * a.rows() * precision_of(dtype)));
}

bool is_near(const Tensor& x, double want) { return std::abs(x.item<double>() - want) <= 2e-6 * std::abs(want); }

}  // namespace

TEST_CASE("each solver of square matrices leaves a small residual") {
  for (const DType dtype : linalg_dtypes()) {
    for (const Index order : {1, 5, 33, 131}) {
      for (const Kind kind : {Kind::random, Kind::graded}) {
        INFO(dtype, " of order ", order);
        const Tensor a = make_matrix(dtype, order, order, kind).as(dtype);
        const Tensor b = make_matrix(dtype, order, order == 5 ? 40 : 3).as(dtype);
        const linalg::LuFactorization f = linalg::lu_factor(a);
        for (const Tensor& x : {linalg::solve(a, b), linalg::lu_solve(f, b), linalg::qr_solve(linalg::qr(a), b),
                                linalg::svd_solve(linalg::svd(a), b, {.rcond = 0})}) {
          CHECK(residual_ratio(a, x, b, dtype) < ratio_limit);
        }
        CHECK(residual_ratio(Plain(a).adjoint(), linalg::lu_solve(f, b, {.adjoint = true}), b, dtype) < ratio_limit);
        CHECK(residual_ratio(a, linalg::inv(a), Plain::identity(order), dtype) < ratio_limit);

        const Tensor definite = make_definite(dtype, order, kind).as(dtype);
        CHECK(residual_ratio(definite, linalg::cho_solve(linalg::cholesky(definite), b), b, dtype) < ratio_limit);
        CHECK(residual_ratio(triu(definite), linalg::solve_triangular(definite, b), b, dtype) < ratio_limit);
        const Tensor x = linalg::solve_triangular(definite, b, {.lower = true, .unit_diagonal = true});
        CHECK(residual_ratio(Plain(tril(definite, -1)) + Plain::identity(order), x, b, dtype) < ratio_limit);
      }
    }
  }
}

TEST_CASE("batches of matrices and of right-hand sides broadcast") {
  for (const Index order : {4, 35}) {
    const Tensor a = reshape(make_matrix(f32, 2 * order, order).as(f32), {2, 1, order, order});
    const Tensor b = reshape(make_matrix(f32, 3 * order, 2).as(f32), {3, order, 2});
    const Tensor x = linalg::solve(a, b);
    REQUIRE(x.shape() == Shape{2, 3, order, 2});
    CHECK(residual_ratio(a(1, 0), x(1, 2), b(2), f32) < ratio_limit);
    CHECK(residual_ratio(a(0, 0), linalg::solve(a(0, 0), b)(1), b(1), f32) < ratio_limit);
    CHECK(residual_ratio(a(1, 0), linalg::solve(a, b(0, slice(), 0))(1, 0), b(0, slice(), 0), f32) < ratio_limit);
  }
  CHECK(linalg::solve(ones({0, 3, 3}), ones({3})).shape() == Shape{0, 3});
  CHECK(linalg::inv(ones({0, 0})).shape() == Shape{0, 0});
  CHECK_ERROR(shape, "b must be a vector of 3", linalg::solve(eye(3), ones({2})));
}

TEST_CASE("a singular matrix is an error that names the member and the pivot") {
  for (const Index order : {4, 70}) {
    const Tensor a = broadcast_to(eye(order), {3, order, order}).clone();
    a(2, 3, 3).assign(0);
    constexpr std::string_view words = "matrix 2 of the batch is singular: pivot 3";
    CHECK_ERROR(linalg, words, linalg::solve(a, ones({order})));
    CHECK_ERROR(linalg, words, linalg::inv(a));
    CHECK_ERROR(linalg, words, linalg::solve_triangular(a, ones({order})));
    CHECK_ERROR(linalg, words, linalg::solve_banded(0, 0, expand_dims(sum(a, {.axis = 1}), 1), ones({order})));
    CHECK(content(linalg::det(a)) == Content{f32, {3}, {1, 1, 0}});
    CHECK(content(linalg::cond(a, {.p = 1})) == Content{f32, {3}, {1, 1, infinity}});
  }
}

TEST_CASE("solve_banded exchanges rows, and ignores the corners of ab") {
  for (const DType dtype : linalg_dtypes()) {
    for (const auto& [lower, upper] : {std::pair<Index, Index>{1, 1}, {3, 2}, {2, 14}}) {
      constexpr Index order = 12;
      const Plain full = make_matrix(dtype, order, order);
      const auto is_inside = [below = lower, above = upper](Index i, Index j) {
        return i - j <= below && j - i <= above && i + j > 0;
      };
      const Plain a = Plain(order, order, [&](Index i, Index j) { return is_inside(i, j) ? full(i, j) : 0; }).as(dtype);
      const Plain ab(lower + upper + 1, order, [&, top = upper](Index k, Index j) {
        const Index i = k + j - top;
        return i >= 0 && i < order ? a(i, j) : std::numeric_limits<long double>::quiet_NaN();
      });
      const Tensor b = make_matrix(dtype, order, 2).as(dtype);
      CHECK(residual_ratio(a, linalg::solve_banded(lower, upper, ab.as(dtype), b), b, dtype) < ratio_limit);
    }
  }
  CHECK_ERROR(shape, "a row for each", linalg::solve_banded(1, 1, ones({2, 4}), ones({4})));
  CHECK_ERROR(value, "cannot be negative", linalg::solve_banded(-1, 2, ones({2, 4}), ones({4})));
}

TEST_CASE("pinv meets Penrose's conditions, and lstsq agrees with it") {
  for (const DType dtype : linalg_dtypes()) {
    for (const auto& [rows, columns] : {std::pair{9, 6}, {36, 50}}) {
      const Tensor a = make_matrix(dtype, rows, columns, Kind::low_rank).as(dtype);
      const Plain p = linalg::pinv(a);
      CHECK(error_ratio(a * p * a, a, dtype) < ratio_limit);
      CHECK(error_ratio(p * a * p, p, dtype) < ratio_limit);
      for (const Plain& projector : {a * p, p * a})
        CHECK(error_ratio(projector.adjoint(), projector, dtype) < ratio_limit);
      const Tensor b = make_matrix(dtype, rows, 2).as(dtype);
      CHECK(error_ratio(linalg::lstsq(a, b), p * b, dtype) < ratio_limit);
      CHECK(linalg::matrix_rank(a).item<Index>() == std::min(rows, columns) / 3);
    }
  }
  CHECK_ERROR(value, "rcond", linalg::pinv(eye(2), {.rcond = -1}));
}

TEST_CASE("determinants and norms overflow only if their answers do") {
  const Tensor a = flip(diag(tensor({1e30, 1e30, -1e-30, 2e-30})), {0});
  CHECK(is_near(linalg::det(a), -2));
  CHECK(is_near(linalg::det(tensor({{1e23, 1e23}, {1e-23, 2e-23}})), 1));
  CHECK(is_near(linalg::det(tensor({{1e23, 1e-23}, {1e23, 2e-23}})), 1));
  const Tensor huge = tensor({{3e38, 3e38}, {3e38, -3e38}});
  CHECK(is_near(linalg::slogdet(huge).logabsdet, std::log(18e76)));
  CHECK(is_near(linalg::lstsq(huge, tensor({1e38, 1e38}))(0), 1.0 / 3));
  CHECK(is_near(log(linalg::norm(full({3}, 1e-30), {.ord = 0.01})), 100 * std::log(3.0) - 30 * std::log(10.0)));
  const auto [sign, size] = linalg::slogdet(eye(40) * -1e20);
  CHECK((sign.item<double>() == 1 && is_near(size, 800 * std::log(10.0))));
  for (const double scale : {1e-30, 1e30}) {
    const Tensor x = tensor({3, -4}) * scale;
    CHECK(is_near(linalg::norm(x), 5 * scale));
    CHECK(is_near(linalg::norm(x, {.ord = 3}), std::cbrt(91.0) * scale));
    CHECK(is_near(linalg::norm(x, {.ord = -2}), 2.4 * scale));
    CHECK(is_near(linalg::norm(diag(x), {.ord = linalg::MatrixNorm::nuclear}), 7 * scale));
    CHECK(is_near(linalg::cond(diag(x)), 4.0 / 3));
  }
  const Tensor m = tensor({{1, -2}, {3, 5}});
  CHECK((is_near(linalg::norm(m, {.ord = 1}), 7) && is_near(linalg::norm(m, {.ord = -infinity}), 3)));
  CHECK(content(linalg::trace(m)) == Content{i64, {}, {6}});
  CHECK(content(linalg::det(ones({0, 0}))) == Content{f32, {}, {1}});
}

TEST_CASE("the gradients of linear algebra agree with differences") {
  using Function = std::function<Tensor(const Tensor&)>;
  const auto adjoint = [](const Tensor& x) { return conj(swapaxes(x, -2, -1)); };
  const auto definite = [&](const Tensor& x) { return matmul(x, adjoint(x)) + eye(4); };
  // Vectors have no phase of their own, so each is used together with its conjugate or its partner.
  const std::vector<std::pair<const char*, Function>> of_squares{
      {"solve", [](const Tensor& x) { return linalg::solve(x, x * x); }},
      {"solve_triangular", [](const Tensor& x) { return linalg::solve_triangular(x, x * x, {.lower = true}); }},
      {"inv", linalg::inv},
      {"det", linalg::det},
      {"slogdet", [](const Tensor& x) { return linalg::slogdet(x).logabsdet + linalg::slogdet(x).sign; }},
      {"cholesky", [&](const Tensor& x) { return linalg::cholesky(definite(x)); }},
      {"eigvalsh", [&](const Tensor& x) { return linalg::eigvalsh(definite(x)); }},
      {"eigh", [&](const Tensor& x) { return square(abs(linalg::eigh(definite(x)).vectors)); }},
      {"expm", linalg::expm},
      {"matrix_power", [](const Tensor& x) { return linalg::matrix_power(x, -2); }}};
  const std::vector<std::pair<const char*, Function>> of_any{
      {"q", [](const Tensor& x) { return linalg::qr(x).q; }},
      {"r", [](const Tensor& x) { return linalg::qr(x).r; }},
      {"svdvals", linalg::svdvals},
      {"polar", [](const Tensor& x) { return linalg::polar(x).u; }},
      {"polar's p", [](const Tensor& x) { return linalg::polar(x).p; }},
      {"pinv", [](const Tensor& x) { return linalg::pinv(x); }},
      {"norm", [](const Tensor& x) { return linalg::norm(x) + linalg::norm(x, {.ord = 3, .axis = 0}); }}};
  for (const DType dtype : linalg_dtypes()) {
    if (precision_of(dtype) > 1e-10) continue;
    const auto check = [&](const char* name, const Function& f, Index rows, Index columns) {
      INFO(std::string(name), " in ", dtype, " with ", rows, " rows");
      CHECK(check_gradients(f, make_matrix(dtype, rows, columns, Kind::random).as(dtype)).passed);
    };
    for (const auto& [name, f] : of_squares) check(name, f, 4, 4);
    for (const auto& [name, f] : of_any) {
      for (const Index rows : {2, 3, 5}) check(name, f, rows, 3);
    }
  }
  const auto total = [](const Tensor& x) { return sum(abs(linalg::eigvals(x))); };
  CHECK_ERROR(unsupported, "linalg.eigvals", grad(total)(eye(2)));
  const auto turn = [](const Tensor& x) { return linalg::polar(x).u(0, 1); };
  CHECK(error_ratio(grad(turn)(eye(2)), tensor({{0.0, 0.5}, {-0.5, 0.0}}), f32) < 1);
  // The cofactors.
  CHECK(error_ratio(grad(linalg::det)(diag(tensor({1e8, 1.0, 0.0}))), diag(tensor({0.0, 0.0, 1e8})), f32) < 1);
  CHECK(error_ratio(grad(linalg::det)(eye(3) * 1e13), eye(3) * 1e26, f32) < 1);
  CHECK(error_ratio(grad(linalg::det)(tensor({{1.0, 2.0}, {2.0, 4.0}})), tensor({{4, -2}, {-2, 1}}), f32) <
        ratio_limit);
}

}  // namespace numcore::test

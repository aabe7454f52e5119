// The iterative sparse solvers and their preconditioners. Every residual is computed again in long double.

#include <array>
#include <cmath>

#include "support/plain_sparse.hpp"

namespace numcore::test::plain {
namespace {

using sparse::IterativeOptions;
using sparse::IterativeResult;
using sparse::LinearOperator;

struct Solver {
  std::string_view name;
  IterativeResult (*solve)(const LinearOperator&, const Tensor&, const IterativeOptions&);
  bool needs_hermitian = false;
};

template <auto Method>
IterativeResult restarted(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  return Method(a, b,
                {.x0 = options.x0,
                 .rtol = options.rtol,
                 .max_iterations = options.max_iterations,
                 .preconditioner = options.preconditioner,
                 .progress = options.progress,
                 .check_every = options.check_every,
                 .restart = 6});
}

constexpr std::array solvers{Solver{"cg", sparse::cg, true},
                             Solver{"minres", sparse::minres, true},
                             Solver{"bicgstab", sparse::bicgstab},
                             Solver{"cgs", sparse::cgs},
                             Solver{"qmr", sparse::qmr},
                             Solver{"gmres", restarted<sparse::gmres>},
                             Solver{"lgmres", restarted<sparse::lgmres>}};

/// A system with a random right-hand side.
struct System {
  System(Matrix matrix, DType dtype)
      : want(std::move(matrix)), a(sparse_of(want, dtype)), b(tensor_of(Dice(dtype).numbers(want.height), dtype)) {}

  [[nodiscard]] double residual_of(const Tensor& x) const { return error(times(want, numbers_of(x)), numbers_of(b)); }

  /// Checks that a result says what is true of its `x`, and returns its iterations.
  Index check(const IterativeResult& result, double rtol, bool converges = true) const {
    const double residual = residual_of(result.x);
    const double rounding = 4 * epsilon_of(b.dtype()) * (1 + 8 * length(numbers_of(result.x)) / length(numbers_of(b)));
    CHECK(result.x.dtype() == b.dtype());
    CHECK(result.converged == converges);
    CHECK(std::abs(result.residual - residual) <= 0.001 * residual + rounding);
    CHECK((result.residual <= rtol) == converges);
    return result.iterations;
  }

  Matrix want;
  sparse::Matrix a;
  Tensor b;
};

double tolerance_for(DType dtype) { return 200 * epsilon_of(dtype); }

/// A grid with no fixed boundary, whose rows sum to zero.
Matrix floating_grid(Index side, long double weight = 1) {
  Matrix a = grid(side);
  const Numbers sums = times(a, Numbers(a.width, 1));
  for (Index i = 0; i < a.height; ++i) a.entries[{i, i}] -= sums[i];
  for (auto& [at, value] : a.entries) value *= weight;
  return a;
}

TEST_CASE("sparse: each Krylov solver converges in each dtype, and sooner with a preconditioner") {
  for (const DType dtype : dtypes()) {
    const double rtol = tolerance_for(dtype);
    const Number twist = is_complex(dtype) ? Number(0, 0.25) : 0;
    for (const Solver& solver : solvers) {
      INFO(solver.name, " in ", dtype);
      const System system(solver.needs_hermitian ? grid(8, 1, twist) : grid(8, 1.0L + twist, 0.25), dtype);
      const LinearOperator factors = solver.needs_hermitian ? ic0(system.a) : ilu(system.a);
      const Index unaided = system.check(solver.solve(system.a, system.b, {.rtol = rtol}), rtol);
      const Index aided =
          system.check(solver.solve(system.a, system.b, {.rtol = rtol, .preconditioner = factors}), rtol);
      CHECK(3 * aided < 2 * unaided);
    }
  }
}

TEST_CASE("sparse: a Krylov solver takes as many iterations as the matrix has distinct eigenvalues") {
  Numbers values;
  for (int i = 0; i < 3000; ++i) values.emplace_back(1 + i % 4);
  const System system(diagonal(values), f32);
  for (const Solver& solver : solvers) {
    INFO(solver.name);
    CHECK(system.check(solver.solve(system.a, system.b, {.rtol = 1e-4}), 1e-4) == 4);
  }
}

TEST_CASE("sparse: how often a solver looks at its residual changes nothing") {
  const System system(grid(8, 1), f32);
  for (const Solver& solver : solvers) {
    INFO(solver.name);
    const IterativeResult often = solver.solve(system.a, system.b, {.rtol = 1e-4, .check_every = 1});
    const IterativeResult seldom = solver.solve(system.a, system.b, {.rtol = 1e-4, .check_every = 25});
    CHECK(often.iterations == seldom.iterations);
    CHECK(content(often.x) == content(seldom.x));
  }
}

TEST_CASE("sparse: a callback sees the residual fall, and can stop a solver") {
  const System system(grid(12), f32);
  for (const Solver& solver : solvers) {
    INFO(solver.name);
    std::vector<Index> seen;
    double estimate = 0;
    const auto watch = [&](const sparse::Progress& now) {
      seen.push_back(now.iterations);
      estimate = now.residual;
      return seen.size() < 3;
    };
    const IterativeResult result = solver.solve(system.a, system.b, {.progress = watch, .check_every = 2});
    CHECK(system.check(result, 1e-8, false) == 6);
    CHECK(seen == std::vector<Index>{2, 4, 6});
    CHECK(estimate == doctest::Approx(result.residual).epsilon(1e-3));
  }
}

TEST_CASE("sparse: guesses, zeros, limits and extreme scales") {
  const System system(grid(6, 1), f32);
  for (const Solver& solver : solvers) {
    INFO(solver.name);
    const Tensor b = system.b.clone();
    const IterativeResult solved = solver.solve(system.a, b, {.rtol = 1e-5});
    CHECK(system.check(solver.solve(system.a, b, {.x0 = solved.x, .rtol = 1e-5}), 1e-5) == 0);
    const Tensor guess = full({36}, 50.0);
    system.check(solver.solve(system.a, b, {.x0 = guess, .rtol = 1e-5}), 1e-5);
    CHECK(content(guess) == content(full({36}, 50.0)));
    CHECK(content(b) == content(system.b));

    const IterativeResult zero = solver.solve(system.a, zeros({36}), {.x0 = guess});
    CHECK((zero.converged && content(zero.x) == content(zeros({36}))));
    for (const Index most : {0, 3})
      CHECK(system.check(solver.solve(system.a, b, {.max_iterations = most}), 1e-8, false) == most);
    for (const double unit : {0x1p100, 0x1p-80}) {
      const IterativeResult scaled = solver.solve(system.a, b * unit, {.rtol = 1e-5});
      CHECK((scaled.converged && system.residual_of(scaled.x / unit) < 2e-5));
      const IterativeResult inverse = solver.solve(scale(system.a, unit), b, {.rtol = 1e-5});
      CHECK((inverse.converged && system.residual_of(inverse.x * unit) < 2e-5));
    }
    // The length of this overflows.
    const Tensor huge = full({4}, 0x1p127);
    const IterativeResult same = solver.solve(eye(4), huge, {.x0 = huge / 2});
    CHECK((same.converged && content(same.x) == content(huge)));
  }
}

TEST_CASE("sparse: what cannot be solved is never reported as converged") {
  const System singular(diagonal({1, 2, 0, 3}), f32);
  const System fine(grid(6), f32);
  for (const Solver& solver : solvers) {
    INFO(solver.name);
    const IterativeResult stuck = solver.solve(singular.a, singular.b, {.rtol = 1e-4, .max_iterations = 60});
    CHECK((!stuck.converged && all(isfinite(stuck.x)).item<bool>()));
    CHECK(stuck.residual == doctest::Approx(singular.residual_of(stuck.x)).epsilon(1e-3));
    CHECK_FALSE(solver.solve(scale(fine.a, NAN), fine.b, {}).converged);
    CHECK_FALSE(solver.solve(fine.a, fine.b * NAN, {}).converged);
    // A goal below the dtype's precision ends in a stall, long before the limit.
    CHECK(fine.check(solver.solve(fine.a, fine.b, {.rtol = 1e-12, .max_iterations = 5000}), 1e-12, false) < 2000);
  }
  // The first step of conjugate gradients divides by zero.
  const sparse::Matrix swap = sparse_of({2, 2, {{{0, 1}, 1}, {{1, 0}, 1}}}, f32);
  CHECK_FALSE(cg(swap, tensor({1.0, 0.0})).converged);
  CHECK(content(minres(swap, tensor({1.0, 0.0})).x) == Content{f32, {2}, {0, 1}});
}

TEST_CASE("sparse: a solver that does not converge gives the best that it has seen") {
  for (const DType dtype : dtypes()) {
    const sparse::Matrix a = sparse_of(floating_grid(10), dtype);
    const Tensor b = eye(100, {.dtype = dtype})(0);
    INFO(dtype);
    // No x takes the mean out of b.
    CHECK(minres(a, b, {.max_iterations = 100}).residual == doctest::Approx(0.1).epsilon(1e-3));
    for (const Index restart : {30, 100}) {
      CHECK(gmres(a, b, {.max_iterations = 200, .restart = restart}).residual == doctest::Approx(0.1).epsilon(1e-3));
    }
    CHECK(bicgstab(a, b, {.max_iterations = 100}).residual <= 1);
  }
  // The residual of conjugate gradients may grow while their error falls.
  const sparse::Matrix a = sparse_of(diagonal({1, 100}), f32);
  const IterativeResult first = cg(a, tensor({10.0, 1.0}), {.rtol = 0, .max_iterations = 1});
  CHECK(error(numbers_of(first.x), {5.05, 0.505}) < 1e-6);
  CHECK(first.residual == doctest::Approx(4.95));
}

TEST_CASE("sparse: a two-sided method that breaks down at once tries another shadow vector") {
  const sparse::Matrix swap = sparse_of({2, 2, {{{0, 1}, 1}, {{1, 0}, 1}}}, f32);
  for (const auto solve : {sparse::bicgstab, sparse::cgs, sparse::qmr}) {
    const IterativeResult result = solve(swap, tensor({1.0, 0.0}), {.rtol = 1e-6});
    CHECK((result.converged && error(numbers_of(result.x), {0, 1}) <= 1e-6));
  }
}

TEST_CASE("sparse: later changes to a matrix reach neither its operator nor the adjoint") {
  const Matrix want{2, 2, {{{0, 1}, 2}, {{1, 0}, 3}}};
  const auto check = [](const LinearOperator& a, const Tensor& values) {
    values.assign(0);
    CHECK(numbers_of(a(ones({2}))) == Numbers{2, 3});
    CHECK(numbers_of(a.adjoint()(ones({2}))) == Numbers{3, 2});
  };
  for (std::size_t format = 0; format < 4; ++format) {
    const sparse::Matrix a = each_format(want, f32)[format];
    check(a, a.values());
  }
  const Tensor dense = to_dense(sparse_of(want, f32));
  check(dense, dense);
}

TEST_CASE("sparse: the matrix may be a function or a dense tensor") {
  const System system(grid(6, 1), f32);
  const Tensor dense = to_dense(system.a);
  const auto function = [&](const Tensor& x) { return matmul(dense, x); };
  const auto identity = [](const Tensor& x) { return x; };
  system.check(sparse::cg(dense, system.b, {.rtol = 1e-5}), 1e-5);
  system.check(sparse::cg(function, system.b, {.rtol = 1e-5, .preconditioner = identity}), 1e-5);
  system.check(sparse::gmres(function, system.b, {.rtol = 1e-5, .preconditioner = identity}), 1e-5);
  system.check(qmr(LinearOperator(function, {.adjoint = function}), system.b, {.rtol = 1e-5}), 1e-5);
  CHECK_ERROR(value, "no adjoint", sparse::qmr(function, system.b));
  CHECK_ERROR(shape, "must give [36]", sparse::cg([](const Tensor& x) { return x(slice(1, {})); }, system.b));
  CHECK_ERROR(dtype, "gives c64", sparse::cg([](const Tensor& x) { return complex(x, x); }, system.b));
}

TEST_CASE("sparse: iterative solvers check their arguments, and have no gradient") {
  const System system(grid(2), f32);
  const auto& a = system.a;
  const Tensor& b = system.b;
  CHECK_ERROR(shape, "square", cg(sparse_of({3, 4}, f32), b));
  CHECK_ERROR(shape, "inner sizes differ", cg(a, ones({3})));
  CHECK_ERROR(shape, "takes a vector", cg(a, ones({4, 1})));
  CHECK_ERROR(shape, "x0", cg(a, b, {.x0 = ones({3})}));
  CHECK_ERROR(shape, "inner sizes differ", cg(a, b, {.preconditioner = eye(3)}));
  CHECK_ERROR(value, "rtol", cg(a, b, {.rtol = NAN}));
  CHECK_ERROR(value, "max_iterations", cg(a, b, {.max_iterations = -1}));
  CHECK_ERROR(value, "restart", gmres(a, b, {.restart = 0}));
  CHECK_ERROR(value, "omega", sor(a, b, 2));
  CHECK_ERROR(unsupported, "sparse.cg", grad([&](const Tensor& x) { return sum(cg(system.a, x).x); })(b));

  const sparse::Matrix hollow = sparse_of(diagonal({1, 1, 0, 1}), f32);
  CHECK_ERROR(linalg, "zero in row 2", jacobi(hollow, b));
  CHECK_ERROR(linalg, "zero in row 2", diagonal_preconditioner(hollow));
  CHECK_ERROR(linalg, "row 2 is zero", ilu(hollow));
  CHECK_ERROR(linalg, "in row 2", ic0(hollow));
  CHECK_ERROR(linalg, "zero in row 2", amg(hollow));
}

TEST_CASE("sparse: Jacobi and SOR make the sweeps of their definitions") {
  const System system(grid(5, 0, 0.25), f32);
  const Numbers b = numbers_of(system.b);
  const auto swept = [&](long double omega, bool in_place) {
    Numbers x(b.size());
    for (int sweep = 0; sweep < 3; ++sweep) {
      const Numbers before = x;
      for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] += omega / 4 * (b[i] - times(system.want, in_place ? x : before)[i]);
      }
    }
    return x;
  };
  CHECK(error(numbers_of(jacobi(system.a, system.b, {.max_iterations = 3}).x), swept(1, false)) < 1e-6);
  CHECK(error(numbers_of(sor(system.a, system.b, 1.25, {.max_iterations = 3}).x), swept(1.25, true)) < 1e-6);
  system.check(sor(system.a, system.b, 1.25, {.rtol = 1e-5}), 1e-5);
  const System diverging(grid(5, -3.5), f32);
  CHECK_FALSE(jacobi(diverging.a, diverging.b).converged);
}

TEST_CASE("sparse: adaptive restarts and kept corrections help where plain restarts crawl") {
  const System system(grid(30), f32);
  const Index fixed = system.check(gmres(system.a, system.b, {.rtol = 1e-4, .restart = 4}), 1e-4);
  CHECK(system.check(gmres(system.a, system.b, {.rtol = 1e-4, .restart = 4, .adaptive = true}), 1e-4) < fixed / 2);
  CHECK(system.check(lgmres(system.a, system.b, {.rtol = 1e-4, .restart = 4}), 1e-4) < fixed / 2);
}

TEST_CASE("sparse: the product of incomplete factors agrees with the matrix on its pattern") {
  const auto agreement = [](const Matrix& a, const LinearOperator& inverse) {
    Tensors columns;
    for (Index j = 0; j < a.width; ++j) columns.push_back(inverse(eye(a.width, {.dtype = c64})(j)));
    const Numbers product = numbers_of(linalg::inv(stack(columns, {.axis = 1})));
    long double worst = 0;
    for (const auto& [at, value] : a.entries) {
      worst = std::max(worst, std::abs(product[at.first * a.width + at.second] - value));
    }
    return worst;
  };
  const Matrix general = grid(4, Number(0, 1), 0.25);
  const Matrix hermitian = grid(4, 0, Number(0, 0.25));
  for (const int level : {0, 1}) CHECK(agreement(general, ilu(sparse_of(general, c64), {.level = level})) < 1e-5);
  CHECK(agreement(hermitian, ic0(sparse_of(hermitian, c64))) < 1e-5);

  // With every level of fill the factors are complete.
  const System system(general, c64);
  CHECK(system.residual_of(ilu(system.a, {.level = 16})(system.b)) < 1e-6);
  CHECK(system.residual_of(ilu(system.a)(system.b)) > 1e-2);
}

TEST_CASE("sparse: ic0 shifts a definite matrix whose incomplete factors do not exist") {
  // Kershaw's example (1978).
  const Tensor kershaw = tensor({3, -2, 0, 2, -2, 3, -2, 0, 0, -2, 3, -2, 2, 0, -2, 3}, {4, 4}, {.dtype = f32});
  const System system(matrix_of(sparse::from_dense(kershaw)), f32);
  system.check(cg(system.a, system.b, {.rtol = 1e-4, .preconditioner = ic0(system.a)}), 1e-4);
}

TEST_CASE("sparse: with multigrid the iterations hardly grow with the grid") {
  for (const Index side : {3, 25, 100}) {
    const System system(grid(side), f32);
    CHECK(system.check(cg(system.a, system.b, {.rtol = 1e-4, .preconditioner = amg(system.a)}), 1e-4) <= 8);
  }
  // Nothing is coupled, so there is no coarse level.
  const System loose(diagonal(Numbers(300, -2)), f32);
  CHECK(loose.check(cg(loose.a, loose.b, {.rtol = 1e-5, .preconditioner = amg(loose.a)}), 1e-5) == 1);
}

TEST_CASE("sparse: multigrid takes a matrix that is singular but for the rounding of its entries") {
  for (const Index side : {10, 30, 64}) {
    System system(floating_grid(side, 0.1L), f32);
    system.b -= mean(system.b);
    CHECK(system.check(cg(system.a, system.b, {.rtol = 1e-4, .preconditioner = amg(system.a)}), 1e-4) <= 8);
  }
}

TEST_CASE("sparse: the adjoint of each preconditioner is that") {
  const sparse::Matrix a = sparse_of(grid(14, Number(0.5, 0.25), 0.25), c64);
  Dice dice(c64);
  const Tensor x = tensor_of(dice.numbers(196), c64);
  const Tensor y = tensor_of(dice.numbers(196), c64);
  for (const LinearOperator& m : {diagonal_preconditioner(a), ilu(a), ic0(a), amg(a)}) {
    CHECK(error(numbers_of(sum(conj(y) * m(x))), numbers_of(sum(conj(m.adjoint()(y)) * x))) < 1e-4);
  }
}

}  // namespace
}  // namespace numcore::test::plain

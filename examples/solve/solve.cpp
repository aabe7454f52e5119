// Solves a sparse system by iteration, and shows the residual as it falls.
//
//   solve [DEVICE] [MATRIX.mtx | SIDE] [SOLVER] [PRECONDITIONER]
//
// A number stands for Poisson's equation on a square grid of that side. The right-hand side is all ones.
// The defaults are 512, cg and amg.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <numcore/numcore.hpp>
#include <optional>
#include <stdexcept>
#include <string>

namespace nc = numcore;
namespace sparse = nc::sparse;

namespace {

using Preconditioner = std::optional<sparse::LinearOperator>;

/// The five-point Laplacian. Each link between two neighbours is an entry, and so is its mirror image.
sparse::Matrix poisson(std::int64_t side) {
  const nc::Tensor grid = nc::reshape(nc::arange(side * side), {side, side});
  const auto flat = [](const nc::Tensor& x) { return nc::reshape(x, {x.size()}); };
  const nc::Slice but_last = nc::slice({}, -1);
  const nc::Slice but_first = nc::slice(1, {});
  const nc::Tensor from = nc::concat({flat(grid(but_last)), flat(grid(nc::slice(), but_last))});
  const nc::Tensor to = nc::concat({flat(grid(but_first)), flat(grid(nc::slice(), but_first))});
  const nc::Tensor rows = nc::concat({flat(grid), from, to});
  const nc::Tensor columns = nc::concat({flat(grid), to, from});
  return sparse::from_coo(rows, columns, nc::astype(nc::where(rows == columns, 4, -1), nc::f64),
                          {grid.size(), grid.size()});
}

/// Prints a line, with a bar that shrinks, for each halving of the residual and at least every 100 iterations.
sparse::ProgressCallback chart() {
  return [shown = sparse::Progress{.residual = INFINITY}](const sparse::Progress& now) mutable {
    if (now.residual > shown.residual / 2 && now.iterations < shown.iterations + 100) return true;
    const double bar = std::isnan(now.residual) ? 0 : std::clamp(50 + 5 * std::log10(now.residual), 0.0, 60.0);
    std::cout << std::setw(7) << now.iterations << "  " << std::scientific << std::setprecision(2) << now.residual
              << "  " << std::string(static_cast<std::size_t>(bar), '#') << std::endl;
    shown = now;
    return true;
  };
}

template <class Choice>
Choice choose(const std::string& name, const std::map<std::string, Choice>& choices) {
  if (choices.contains(name)) return choices.at(name);
  std::string message = "'" + name + "' is not one of:";
  for (const auto& choice : choices) message += ' ' + choice.first;
  throw std::invalid_argument(message);
}

using Solver = std::function<sparse::IterativeResult(const sparse::Matrix&, const nc::Tensor&, const Preconditioner&)>;

template <class Operator, class Options>
Solver charted(sparse::IterativeResult (*method)(const Operator&, const nc::Tensor&, const Options&)) {
  return [method](const sparse::Matrix& a, const nc::Tensor& b, const Preconditioner& preconditioner) {
    return method(a, b, {.preconditioner = preconditioner, .progress = chart()});
  };
}

Solver solver_named(const std::string& name) {
  return choose<Solver>(name, {{"cg", charted(sparse::cg)},
                               {"minres", charted(sparse::minres)},
                               {"bicgstab", charted(sparse::bicgstab)},
                               {"cgs", charted(sparse::cgs)},
                               {"qmr", charted(sparse::qmr)},
                               {"gmres", charted(sparse::gmres)},
                               {"lgmres", charted(sparse::lgmres)},
                               {"jacobi", charted(sparse::jacobi)}});
}

Preconditioner preconditioner_named(const std::string& name, const sparse::Matrix& a) {
  return choose<std::function<Preconditioner()>>(name,
                                                 {{"none", [] { return std::nullopt; }},
                                                  {"diagonal", [&] { return sparse::diagonal_preconditioner(a); }},
                                                  {"ilu", [&] { return sparse::ilu(a); }},
                                                  {"ic0", [&] { return sparse::ic0(a); }},
                                                  {"amg", [&] { return sparse::amg(a); }},
                                                  {"lu", [&] { return sparse::lu(a); }}})();
}

double seconds_now() {
  nc::synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 5 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: solve [DEVICE] [MATRIX.mtx | SIDE] [SOLVER] [PRECONDITIONER]\n";
    return 2;
  }
  const nc::DeviceScope on(argc > 1 ? nc::Device(argv[1]) : nc::current_device());
  const std::string problem = argc > 2 ? argv[2] : "512";
  const Solver solver = solver_named(argc > 3 ? argv[3] : "cg");

  const bool is_side = problem.find_first_not_of("0123456789") == std::string::npos;
  const sparse::Matrix a = is_side ? sparse::to_csr(poisson(std::stoi(problem))) : nc::io::load_sparse(problem);
  const nc::Tensor b = nc::ones({a.shape()[0]}, {.dtype = a.dtype()});
  std::cout << a.shape() << " with " << a.nnz() << " entries, on " << a.device() << std::endl;

  const double start = seconds_now();
  const Preconditioner preconditioner = preconditioner_named(argc > 4 ? argv[4] : "amg", a);
  const double prepared = seconds_now();
  const sparse::IterativeResult result = solver(a, b, preconditioner);
  const double solved = seconds_now();

  std::cout << (result.converged ? "Converged" : "NOT converged") << " after " << result.iterations
            << " iterations, with a true residual of " << std::defaultfloat << std::setprecision(3) << result.residual
            << ": " << prepared - start << " s to set up, and " << solved - prepared << " s to solve\n";
  return result.converged ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "solve: " << error.what() << '\n';
  return 1;
}

// Algebraic multigrid by smoothed aggregation (Vaněk, Mandel and Brezina, 1996). The CPU builds the levels in double
// precision, and a cycle is a few sparse products on the device, with the smoother's arithmetic fused into them.
//
// The smoother is Jacobi's iteration with the rows' 1-norms for the diagonal (Baker et al., 2011), which puts the
// spectrum below 1 with no estimate that could be wrong. Its weights make Chebyshev's polynomial of the fourth kind
// (Lottes, 2023).

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/log.hpp"
#include "numcore/index.hpp"
#include "numcore/linalg.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/random.hpp"
#include "numcore/shape.hpp"
#include "numcore/sparse/preconditioners.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/host/aggregation.hpp"
#include "ops/sparse/host/rows.hpp"
#include "ops/sparse/linear_operator.hpp"
#include "ops/sparse/product.hpp"

namespace numcore::sparse {
namespace {

constexpr std::string_view operation = "sparse.amg";
/// The most unknowns on the last level, whose inverse is dense.
constexpr std::int64_t coarsest_size = 128;
constexpr std::int64_t most_sweeps = 4;

struct Level {
  Rows a;
  Rows prolongation;
  Rows restriction;
  Tensors weights;  ///< For each sweep.
};

struct Hierarchy {
  std::vector<Level> levels;
  Tensor coarsest_inverse;

  [[nodiscard]] Tensor cycle(const Tensor& b, std::size_t depth = 0) const {
    if (depth == levels.size()) return matmul(coarsest_inverse, b);
    const Level& level = levels[depth];
    const Rows a = level.a.as(b.dtype());
    Tensor x = level.weights.front() * b;
    const auto smooth = [&](std::span<const Tensor> sweeps) {
      for (const Tensor& sweep : sweeps) {
        const Tensor weights = in_dtype(operation, sweep, b.dtype());
        x = times(a, x, {.minuend = &b, .weights = &weights, .addend = &x});
      }
    };
    smooth(std::span(level.weights).subspan(1));
    const Tensor coarse = cycle(times(level.restriction.as(b.dtype()), times(a, x, {.minuend = &b})), depth + 1);
    x = times(level.prolongation.as(b.dtype()), coarse, {.addend = &x});
    smooth(level.weights);
    return x;
  }

  [[nodiscard]] Hierarchy adjoint() const {
    Hierarchy turned{levels, conj(transpose(coarsest_inverse))};
    for (Level& level : turned.levels) {
      level.a = level.a.adjoint();
      for (Tensor& sweep : level.weights) sweep = conj(sweep);
    }
    return turned;
  }
};

/// The inverse of each row's 1-norm, turned as the diagonal is so that a negative definite matrix is smoothed too.
Tensor inverse_row_sizes(const Matrix& a) {
  const Tensor pivots = diagonal(a);
  return where(pivots != 0, abs(pivots) / pivots / norm(a, {.ord = 1, .axis = 1}), 0);
}

/// Of `weights * a`, by the power method. An error makes the coarse space a little worse, and does no other harm.
double spectral_radius(const Rows& a, const Tensor& weights) {
  constexpr int steps = 10;
  const random::UniformOptions noise{.low = -1, .high = 1, .device = Device()};
  Tensor x = astype(random::uniform(random::Generator(0), weights.shape(), noise), weights.dtype());
  for (int step = 0; step < steps; ++step) x = times(a, x, {.weights = &weights});
  const double growth = (linalg::norm(times(a, x, {.weights = &weights})) / linalg::norm(x)).item<double>();
  return growth > 0.25 ? std::min(growth, 1.0) : 0.25;
}

/// One step of damped Jacobi on the functions that are constant on each aggregate.
Rows prolongation_for(const Rows& a, const Tensor& weights, double strength) {
  const auto [strong, membership] = aggregate(a, strength);
  const Pattern& pattern = *strong.pattern;
  const Tensor damping = weights * (4 / (3 * spectral_radius(strong, weights)));
  const Tensor step = (pattern.rows() == pattern.columns()) - take(damping, pattern.rows()) * strong.values;
  return times({strong.pattern, step}, membership);
}

/// A pseudo-inverse, since a problem with no fixed boundary is singular. Each row is what cancellation has left of
/// entries whose magnitudes add up to its element of `sizes`, so their rounding is measured against that.
Tensor coarsest_inverse_of(const Matrix& a, const Tensor& sizes, DType dtype) {
  const double rounding = std::max(epsilon_of(dtype), 64 * epsilon_of(f64));
  const Tensor scales = where(sizes > 0, 1 / sqrt(sizes), 0);
  const Tensor both = outer(scales, scales);
  const auto [u, s, vh] = linalg::svd(both * to_dense(a));
  return both * conj(transpose(matmul(u * where(s > rounding, 1 / s, 0), vh)));
}

Hierarchy hierarchy_for(const Matrix& matrix, const AmgOptions& options) {
  const auto on_device = [&](const Tensor& x) { return in_dtype(operation, x, matrix.dtype()).to(matrix.device()); };
  const auto rows_on_device = [&](const Rows& rows) {
    return Rows{rows.pattern->compressed_on(matrix.device()), on_device(rows.values)};
  };

  Hierarchy hierarchy;
  Matrix a = in_double_on_host(operation, matrix);
  static_cast<void>(nonzero_diagonal(operation, a));
  Tensor sizes = norm(a, {.ord = 1, .axis = 1});
  while (a.shape()[0] > coarsest_size) {
    log(LogLevel::debug, "{}: level {} has {} rows and {} entries", operation, hierarchy.levels.size(), a.shape()[0],
        a.nnz());
    const Tensor weights = inverse_row_sizes(a);
    const Rows prolongation = prolongation_for(rows_of(a), weights, options.strength);
    const Rows restriction = prolongation.adjoint();
    Level level{rows_on_device(rows_of(a)), rows_on_device(prolongation), rows_on_device(restriction), {}};
    for (std::int64_t sweep = options.sweeps; sweep > 0; --sweep) {
      const double sine = std::sin(std::numbers::pi * static_cast<double>(sweep) / double(2 * options.sweeps + 1));
      level.weights.push_back(on_device(weights / (sine * sine)));
    }
    hierarchy.levels.push_back(std::move(level));
    sizes = times({restriction.pattern, abs(restriction.values)}, sizes);
    a = new_matrix({.stored = times(restriction, times(rows_of(a), prolongation))});
  }
  hierarchy.coarsest_inverse = on_device(coarsest_inverse_of(a, sizes, matrix.dtype()));
  return hierarchy;
}

LinearOperator cycle_of(Hierarchy hierarchy, const Matrix& a) {
  const auto shared = std::make_shared<const Hierarchy>(std::move(hierarchy));
  const auto multiply = [shared, values = a.values()](const Tensor& x) {
    const Tensor b = contiguous(in_dtype(operation, x, promote_types(values.dtype(), x.dtype())));
    return without_gradient(operation, std::array{values, b}, [&] { return Tensors{shared->cycle(b)}; }).front();
  };
  return new_operator({.multiply = multiply,
                       .adjoint = [shared, a] { return cycle_of(shared->adjoint(), a); },
                       .shape = a.shape(),
                       .dtype = a.dtype(),
                       .device = a.device(),
                       .origin = a.values()});
}

}  // namespace

LinearOperator amg(const Matrix& a, const AmgOptions& options) {
  require_square(operation, a.shape());
  if (!(options.strength >= 0 && options.strength <= 1)) {
    fail(ErrorKind::value, "{}: strength must be from 0 to 1, not {}", operation, options.strength);
  }
  if (options.sweeps < 1 || options.sweeps > most_sweeps) {
    fail(ErrorKind::value, "{}: sweeps must be from 1 to {}, not {}", operation, most_sweeps, options.sweeps);
  }
  const HostStep step(operation, a);
  return cycle_of(hierarchy_for(a, options), a);
}

}  // namespace numcore::sparse

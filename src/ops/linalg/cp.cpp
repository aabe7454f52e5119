// The canonical polyadic form, by alternating least squares.
//
// That only finds a local minimum. So it starts from the algebraic solution of Leurgans, Ross and Abel (1993), which is
// exact for a tensor of that rank in which two factors have independent columns.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "numcore/index.hpp"
#include "numcore/random.hpp"
#include "numcore/sort.hpp"
#include "ops/linalg/unfolding.hpp"

namespace numcore::linalg {
namespace {

constexpr std::string_view operation = "linalg.cp";

/// The Khatri-Rao product of all the factors but one, whose rows go with the columns of that axis's unfolding.
Tensor product_of_others(const Tensors& factors, std::size_t skipped) {
  Tensor product;
  for (std::size_t axis = 0; axis < factors.size(); ++axis) {
    if (axis != skipped) product = product.defined() ? khatri_rao(product, factors[axis]) : factors[axis];
  }
  return product;
}

struct Fit {
  CpResult form;
  double error = std::numeric_limits<double>::infinity();
};

class Search {
 public:
  /// `x` has a norm of 1.
  Search(Tensor x, Index rank, const CpOptions& options)
      : x_(std::move(x)), rank_(rank), options_(options), generator_(options.seed) {}

  [[nodiscard]] CpResult best() const {
    Fit best = refined(first_start());
    for (Index tried = 0; tried < options_.restarts && best.error > std::sqrt(epsilon_of(x_.dtype())); ++tried) {
      Fit other = refined(random_start());
      if (other.error < best.error) best = std::move(other);
    }
    return best.form;
  }

 private:
  [[nodiscard]] Tensor noise(const Shape& shape) const {
    const auto draw = [&] {
      return random::normal(generator_, shape, {.dtype = part_type(x_.dtype()), .device = x_.device()});
    };
    const Tensor real_part = draw();
    return is_complex(x_.dtype()) ? complex(real_part, draw()) : real_part;
  }

  [[nodiscard]] Tensors random_start() const {
    Tensors factors;
    for (const Index extent : x_.shape()) {
      const Tensor factor = noise({extent, rank_});
      factors.push_back(factor / norm(factor, {.axis = 0}));
    }
    return factors;
  }

  [[nodiscard]] Tensors first_start() const {
    std::vector<int> axes(x_.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return x_.shape()[axis]; });
    if (axes.size() > 2 && x_.shape()[axes[1]] >= rank_ && x_.shape()[axes[2]] > 1) {
      return factors_beside(algebraic_factor(axes[0], axes[1]), axes[0]);
    }
    Tensors factors = random_start();
    for (int axis = 0; axis < x_.rank(); ++axis) {
      const Index count = std::min(rank_, x_.shape()[axis]);
      first_columns(factors[axis], count).assign(leading_vectors(unfolded(x_, axis), count));
    }
    return factors;
  }

  /// Two mixtures of the slices are `A D B^T` and `A E B^T`, so A has the eigenvectors of their quotient.
  [[nodiscard]] Tensor algebraic_factor(int axis, int partner) const {
    const Tensor basis = leading_vectors(unfolded(x_, axis), rank_);
    const Tensor partner_basis = leading_vectors(unfolded(x_, partner), rank_);
    const Tensor small = mode_product(mode_product(x_, adjoint(basis), axis), adjoint(partner_basis), partner);
    const Tensor slices = reshape(moveaxis(small, {axis, partner}, {-2, -1}), {-1, rank_, rank_});
    const Tensor mixtures = tensordot(noise({2, slices.shape()[0]}), slices, 1);
    const Tensor vectors = eig(matmul(mixtures(0), pinv(mixtures(1)))).vectors;
    // Noise can join two real eigenvalues in a complex pair, whose vectors' parts then span the same plane.
    return matmul(basis, is_complex(x_.dtype()) ? vectors : real(vectors) + imag(vectors));
  }

  /// With one factor divided out, each term is a tensor of rank one.
  [[nodiscard]] Tensors factors_beside(const Tensor& known, int known_axis) const {
    const Tensor terms = mode_product(x_, pinv(known), known_axis);
    Tensors factors;
    for (int axis = 0; axis < x_.rank(); ++axis) {
      if (axis == known_axis) {
        factors.push_back(known);
        continue;
      }
      const Tensor unfoldings = reshape(moveaxis(terms, {known_axis, axis}, {0, 1}), {rank_, x_.shape()[axis], -1});
      factors.push_back(transposed(squeeze(leading_vectors(unfoldings, 1), -1)));
    }
    return factors;
  }

  /// Solves for one factor with the others fixed, and returns the weights that leave its columns of length 1.
  [[nodiscard]] Tensor update(Tensors& factors, std::size_t axis) const {
    Tensor gram = ones({rank_, rank_}, {.dtype = x_.dtype(), .device = x_.device()});
    for (std::size_t other = 0; other < factors.size(); ++other) {
      if (other != axis) gram = gram * matmul(transposed(factors[other]), conjugated(factors[other]));
    }
    const Tensor overlaps = matmul(unfolded(x_, static_cast<int>(axis)), conjugated(product_of_others(factors, axis)));
    const Tensor factor = matmul(overlaps, pinv(gram));
    Tensor weights = norm(factor, {.axis = 0});
    factors[axis] = where(weights > 0, factor / weights, factors[axis]);
    return weights;
  }

  [[nodiscard]] Fit refined(Tensors factors) const {
    Fit fit{{Tensor(), std::move(factors)}};
    for (Index round = 0; round < options_.max_iterations; ++round) {
      for (std::size_t axis = 0; axis < fit.form.factors.size(); ++axis)
        fit.form.weights = update(fit.form.factors, axis);
      const double before = std::exchange(fit.error, value_of(norm(reconstruct(fit.form) - x_)));
      if (!(fit.error < before * (1 - options_.tol)) || fit.error < 4 * epsilon_of(x_.dtype())) break;
    }
    return fit;
  }

  Tensor x_;
  Index rank_;
  CpOptions options_;
  random::Generator generator_;
};

}  // namespace

CpResult cp(const Tensor& x, Int rank, const CpOptions& options) {
  const Tensor values = decomposable(operation, x, 2);
  require_at_least(operation, "rank", static_cast<double>(rank), 1);
  require_at_least(operation, "max_iterations", static_cast<double>(options.max_iterations), 1);
  require_at_least(operation, "tol", options.tol, 0);
  require_at_least(operation, "restarts", static_cast<double>(options.restarts), 0);
  require_untraced(operation);

  const Tensors parts = without_gradient(operation, std::span(&values, 1), [&] {
    const double size = value_of(norm(values));
    if (!std::isfinite(size)) fail(ErrorKind::linalg, "{}: the tensor is not finite", operation);
    const CpResult form = Search(size > 0 ? values / size : values, rank, options).best();
    const Tensor order = argsort(form.weights, {.descending = true});
    Tensors sorted{take(form.weights, order) * size};
    for (const Tensor& factor : form.factors) sorted.push_back(take(factor, order, {.axis = 1}));
    return sorted;
  });
  return {parts.front(), {parts.begin() + 1, parts.end()}};
}

Tensor reconstruct(const CpResult& form) {
  Shape shape;
  for (const Tensor& factor : form.factors) {
    if (factor.rank() != 2 || form.weights.shape() != Shape{columns_of(factor)}) {
      fail(ErrorKind::shape, "linalg.reconstruct: factor {} must have a column for each weight: {} and {}",
           shape.size(), factor.shape(), form.weights.shape());
    }
    shape.push_back(rows_of(factor));
  }
  if (shape.size() < 2) fail(ErrorKind::shape, "linalg.reconstruct: a CP form needs two factors or more");
  return reshape(matmul(form.factors[0] * form.weights, transposed(product_of_others(form.factors, 0))), shape);
}

}  // namespace numcore::linalg
